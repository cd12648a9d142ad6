"""Checks for an optional part of the install, and says how to get it."""

from collections.abc import Sequence
from importlib.util import find_spec

from gistline.errors import MissingPart

_MODULES = {
    "vectors": ("gensim",),
    "neural": ("torch", "spacy_transformers"),
    "serve": ("fastapi", "uvicorn"),
    "dask": ("dask", "distributed"),
}


def require_extra(extra: str, purpose: str, only: Sequence[str] = ()) -> None:
    """`purpose` opens the message, as in "The BiLSTM". It may need `only` some of the modules."""
    if missing := [name for name in only or _MODULES[extra] if find_spec(name) is None]:
        # By name alone, pip would look on the public index, where the name is not Gistline's.
        raise MissingPart(
            f"{purpose} needs {missing[0]}, which is not installed. In Gistline's source folder, "
            f'run pip install ".[{extra}]"; elsewhere, pip install "gistline[{extra}] @ git+URL".'
        )
