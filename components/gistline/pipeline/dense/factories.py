"""Registers the BiLSTM's architecture. Wheels of format 1 import this module by its name."""

from typing import Any

from spacy.util import registry

from gistline.models.bilstm.spec import ARCHITECTURE


@registry.architectures(ARCHITECTURE)
def make_bilstm(width: int, top_width: int | None, pooling: str, dropout: float) -> dict[str, Any]:
    """Only the shape: the network's other sizes wait for the vectors and the labels."""
    return {"width": width, "top_width": top_width, "pooling": pooling, "dropout": dropout}
