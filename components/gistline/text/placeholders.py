"""Puts one placeholder in the place of each link, e-mail address, @handle and long number.

The stream keeps its length. The first token of a contact detail becomes the placeholder, and its
other tokens become empty, which every view drops.
"""

from collections.abc import Callable

import numpy as np

from gistline.native.compiling import kernel

PLACEHOLDERS = ("[link]", "[email]", "[handle]", "[number]")
"""By the kinds of `contacts.py`."""
MASKED = "masked "
"""Before the name of a stream, it names the same stream with placeholders."""

# Keys are hashes, so any large numbers will do. They are even, as odd keys mean plain words.
_EMPTY_KEY = 0x5EC2E7C0DE000000
_SPELLINGS = {_EMPTY_KEY + 2 * place: word for place, word in enumerate(("", *PLACEHOLDERS))}

Spell = Callable[[np.ndarray], list[str]]


@kernel
def mask_keys(keys: np.ndarray, starts: np.ndarray, ends: np.ndarray, contacts: np.ndarray) -> None:
    """Overwrite the keys of the tokens that overlap a row of `find_contacts`."""
    for row in range(len(contacts)):
        token, above = 0, len(ends)
        while token < above:  # A binary search for the first token that ends after the start.
            middle = (token + above) // 2
            if ends[middle] <= contacts[row, 0]:
                token = middle + 1
            else:
                above = middle
        key = _EMPTY_KEY + 2 * (contacts[row, 2] + 1)
        while token < len(keys) and starts[token] < contacts[row, 1]:
            keys[token], key = key, _EMPTY_KEY
            token += 1


def masked_spelling(keys: np.ndarray, spell: Spell) -> Spell:
    """`spell`, for `keys` that `mask_keys` has changed."""

    def spell_masked(positions: np.ndarray) -> list[str]:
        return list(map(_SPELLINGS.get, keys[positions].tolist(), spell(positions)))

    return spell_masked


def masked_ends(keys: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Where each token ends, if a placeholder reaches over the empty tokens after it."""
    kept, ends = np.flatnonzero(keys != _EMPTY_KEY), ends.copy()
    ends[kept] = ends[np.append(kept, len(keys))[1:] - 1]
    return ends
