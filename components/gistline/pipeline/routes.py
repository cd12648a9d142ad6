"""Decides whether texts can skip being Docs. Both routes end in the same code and results."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from gistline.pipeline.component import Component
from gistline.pipeline.docs import DocBatch
from gistline.pipeline.extensions import has_gistline_tokens
from gistline.pipeline.tokenizer import Tokenizer
from gistline.text.corpus import Corpus


def needs_docs(nlp: Language, components: Iterable[Any]) -> bool:
    """Whether another tokenizer, or any of `components`, may change the tokens that models see."""
    return not isinstance(nlp.tokenizer, Tokenizer) or any(map(_shapes_docs, components))


def corpus_before(
    component: Component, texts: Sequence[str], docs: Iterable[Doc] | None = None
) -> Corpus:
    """The texts as `component` will meet them. `docs` gives them already tokenized.

    Upstream components are run here, because `spacy train` and `fit` would not run them.
    """
    nlp = component.nlp
    upstream = [other for other in component.upstream() if _shapes_docs(other)]
    if docs is None and not needs_docs(nlp, upstream):
        return Corpus(texts)
    stream = map(nlp.tokenizer, texts) if docs is None else docs
    if docs is not None and upstream:
        stream = (doc.copy() for doc in docs)
    for other in upstream:
        stream = other.pipe(stream) if hasattr(other, "pipe") else map(other, stream)
    made = list(stream)
    has_pos_lemmas = any(isinstance(other, Component) for other in upstream)
    if all(map(has_gistline_tokens, made)) and not has_pos_lemmas:
        return Corpus(texts)
    return Corpus(texts, made, DocBatch)


def _shapes_docs(component: Any) -> bool:
    return not isinstance(component, Component) or component.reads_docs
