"""Brings a component's state of format 1 up to date.

Two things cannot be worked out from the state alone, and are left to the spaCy components: whose
tokens the model reads, and its word vectors, which format 1 kept in the pipeline's vocabulary.
"""

from typing import Any

_PLAIN_READOUT = {
    "slope": 1.0,
    "shift": 0.0,
    "tail": (0.0, 0.0),
    "least_familiar": 0.0,
    "precisions": None,
}


def upgrade(state: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept the readout's fields in three places, under other names."""
    if not (classifier := state.get("classifier")):
        return state
    if "members" in classifier:
        readout = classifier | {"enough_known": classifier["enough_share"]}
    else:
        readout = classifier.get("head", classifier)["readout"]
        readout = readout | {"validation": {"loss": readout["loss"]}}
    return state | {"classifier": classifier | {"readout": _PLAIN_READOUT | readout}}
