"""The saved form of every component: one zip file of JSON and NumPy arrays, with no pickle.

A state is JSON data in which arrays may stand for values. A checksum shows accidents and edits,
but anyone can recompute it, and kernels do not check bounds. So whoever rebuilds an object from
a state checks its shapes and indexes with `require`.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from gistline.data.limits import check_expansion
from gistline.errors import GistlineError, MissingPart, brief_cause

FORMAT = 2
"""Format 2 added `View.placeholders`, the rules of `Normalization`, and topics' key terms."""
_LARGE = 32 << 20
"""Members of this size are network weights, which take seconds to compress and barely shrink."""

Loaded = TypeVar("Loaded")

STATE_FILE = "state.zip"
_STATE, _CHECKSUM = "state.json", "sha256"


def pack(state: dict[str, Any]) -> bytes:
    """The same state always gives the same bytes."""
    members: dict[str, bytes] = {}
    halves: set[str] = set()  # 16-bit floats barely shrink, and inflating them slows each load.

    def add_array(array: np.ndarray) -> dict[str, str]:
        name, content = f"{len(members)}.npy", io.BytesIO()
        np.save(content, array, allow_pickle=False)
        members[name] = content.getvalue()
        if array.dtype == np.float16:
            halves.add(name)
        return {"$array": name}

    members[_STATE] = json.dumps({"format": FORMAT, "state": state}, default=add_array).encode()
    members[_CHECKSUM] = _checksum(members)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            is_stored = len(content) >= _LARGE or name in halves
            method = zipfile.ZIP_STORED if is_stored else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return buffer.getvalue()


def read_state(folder: Path) -> bytes:
    """The packed state in a component's folder."""
    if not (folder / STATE_FILE).is_file():
        raise GistlineError(
            f"{folder / STATE_FILE} is missing. Copy the pipeline again, or retrain it."
        )
    return (folder / STATE_FILE).read_bytes()


def unpack(
    content: bytes,
    rebuild: Callable[[dict[str, Any]], Loaded],
    owner: str,
    upgrade: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> Loaded:
    """Give the packed state to `rebuild`, after `upgrade` if it is of format 1.

    Damage of any kind is reported in the name of `owner`.
    """
    try:
        members = _members(content)
        # Every format states its number here, whatever else it changes.
        format = json.loads(members[_STATE])["format"]
        if format <= FORMAT:
            return rebuild(upgrade(_state(members)) if format == 1 else _state(members))
    except (ImportError, MemoryError, MissingPart):  # The file is not at fault.
        raise
    except Exception as error:  # zipfile and NumPy raise nearly anything for bad bytes.
        cause = brief_cause(error)
        raise GistlineError(
            f"The saved {owner} is damaged ({cause}). Copy the pipeline again, or retrain it."
        ) from error
    raise GistlineError(
        f"The saved {owner} has format {format}, and the Gistline in this process reads "
        f"formats up to {FORMAT}. Install a newer Gistline (pip install --upgrade with the path "
        "or URL of its source). It then serves the pipeline wheels of older releases too."
    )


def require(condition: bool | np.bool, part: str) -> None:
    """Check one part of a loaded state. `unpack` reports a failure as damage."""
    if not condition:
        raise ValueError(f"invalid {part}")


def _members(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_expansion("it", len(content), sum(entry.file_size for entry in archive.filelist))
        return {name: archive.read(name) for name in archive.namelist()}


def _state(members: dict[str, bytes]) -> dict[str, Any]:
    def read_array(value: dict[str, Any]) -> Any:
        if list(value) != ["$array"]:
            return value
        return np.lib.format.read_array(io.BytesIO(members[value["$array"]]), allow_pickle=False)

    require(members.pop(_CHECKSUM, None) == _checksum(members), "checksum")
    return json.loads(members[_STATE], object_hook=read_array)["state"]


def _checksum(members: Mapping[str, bytes]) -> bytes:
    """As `sha256sum` lists files."""
    lines = (f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members))
    return "".join(lines).encode()
