"""Finds Gistline's components in a pipeline, whatever they are named."""

from typing import TypeVar

from spacy.language import Language

from gistline.errors import GistlineError
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.topic_tagger import TopicTagger

Part = TypeVar("Part")

_HOW_TO_GET: dict[type, str] = {
    NgramTextcat: "ngram_textcat, the n-gram classifier. Train it on labelled texts.",
    TopicTagger: "topic_tagger. Train it with topics above 0.",
}


def find(nlp: Language, kind: type[Part]) -> Part | None:
    """The last enabled component of this kind."""
    if not isinstance(nlp, Language):
        raise GistlineError(
            f"Expected a pipeline, not {type(nlp).__name__}. Open a saved one with spacy.load."
        )
    return next((pipe for _, pipe in reversed(nlp.pipeline) if isinstance(pipe, kind)), None)


def need(nlp: Language, kind: type[Part]) -> Part:
    part = find(nlp, kind)
    if part is None:
        raise GistlineError(f"This pipeline has no {_HOW_TO_GET[kind]}")
    return part
