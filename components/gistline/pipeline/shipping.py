"""Keeps the words of training texts, and this machine's paths, out of a saved pipeline."""

import copy
from pathlib import Path

from spacy.language import Language
from spacy.vocab import Vocab

from gistline.pipeline.component import Component
from gistline.pipeline.dense.vocab import has_shared_vectors


def for_saving(nlp: Language) -> Language:
    """A view of `nlp` whose vocabulary holds only labels and the vectors' words.

    spaCy saves every string that it has seen, which in training means every word of the corpus.
    """
    forget_local_paths(nlp)
    labels = [label for _, pipe in nlp.components for label in getattr(pipe, "labels", ())]
    saved, vectors = copy.copy(nlp), nlp.vocab.vectors
    saved.vocab = Vocab(strings=labels, lookups=nlp.vocab.lookups)
    if not has_shared_vectors(nlp):
        for key in filter(nlp.vocab.strings.__contains__, vectors.key2row):
            saved.vocab.strings.add(nlp.vocab.strings[key])
        # A vocabulary takes in all the strings of the vectors that it is given.
        vectors.strings = saved.vocab.strings
        saved.vocab.vectors = vectors
        vectors.strings = nlp.vocab.strings
    return saved


def forget_local_paths(nlp: Language) -> None:
    """Leave only a file's name where the config has its path. What it held is saved by then."""
    for name, component in nlp.components:
        if isinstance(component, Component):
            nlp.get_pipe_config(name).update(component.spec.portable_options())
    paths = nlp.config.get("paths", {})
    for name in [name for name, path in paths.items() if isinstance(path, str)]:
        paths[name] = None if name in ("train", "dev") else Path(paths[name]).name
