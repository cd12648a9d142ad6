"""Keeps the words of training texts out of a saved pipeline's string store."""

import copy

from spacy.language import Language
from spacy.vocab import Vocab


def without_text_strings(nlp: Language) -> Language:
    """A view of `nlp` for saving, whose vocabulary holds only labels and the vectors' words.

    spaCy saves every string that it has seen, which in training means every word of the corpus.
    """
    vectors = nlp.vocab.vectors
    needed = [nlp.vocab.strings[key] for key in vectors.key2row if key in nlp.vocab.strings]
    labels = [label for _, pipe in nlp.components for label in getattr(pipe, "labels", ())]
    saved = copy.copy(nlp)
    saved.vocab = Vocab(strings=needed + labels, lookups=nlp.vocab.lookups)
    # A vocabulary takes in all the strings of the vectors that it is given.
    vectors.strings = saved.vocab.strings
    saved.vocab.vectors = vectors
    vectors.strings = nlp.vocab.strings
    return saved
