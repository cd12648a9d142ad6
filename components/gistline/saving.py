"""The saved form of every component: one zip file of JSON and NumPy arrays, with no pickle.

A state is JSON data in which arrays may stand for values. Kernels do not check bounds, so
whoever rebuilds an object from a state checks its shapes and indexes with `require`.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from gistline.errors import GistlineError

FORMAT = 1

Loaded = TypeVar("Loaded")


def pack(state: dict[str, Any]) -> bytes:
    """The same state always gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def write(name: str, content: bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)

        def write_array(array: np.ndarray) -> dict[str, str]:
            name, content = f"{len(archive.filelist)}.npy", io.BytesIO()
            np.save(content, array, allow_pickle=False)
            write(name, content.getvalue())
            return {"$array": name}

        text = json.dumps({"format": FORMAT, "state": state}, default=write_array)
        write("state.json", text.encode())
    return buffer.getvalue()


def unpack(content: bytes, rebuild: Callable[[dict[str, Any]], Loaded], owner: str) -> Loaded:
    """Give the packed state to `rebuild`. Damage of any kind is reported in the name of `owner`."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:

            def read_array(value: dict[str, Any]) -> Any:
                if list(value) != ["$array"]:
                    return value
                return np.load(io.BytesIO(archive.read(value["$array"])), allow_pickle=False)

            saved = json.loads(archive.read("state.json"), object_hook=read_array)
        if saved["format"] <= FORMAT:
            return rebuild(saved["state"])
    except (zipfile.BadZipFile, zlib.error, *_MISREADINGS) as error:
        raise GistlineError(
            f"The saved {owner} is damaged ({error}). Copy the pipeline again, or retrain it."
        ) from error
    raise GistlineError(
        f"The saved {owner} has format {saved['format']}, and the Gistline in this process reads "
        f"formats up to {FORMAT}. Install a newer Gistline (pip install --upgrade with the path "
        "or URL of its source). It then serves the pipeline wheels of older releases too."
    )


def require(condition: bool | np.bool, part: str) -> None:
    if not condition:
        raise ValueError(f"invalid {part}")


_MISREADINGS = (AttributeError, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError)
