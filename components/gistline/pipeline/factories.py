"""Everything that spaCy finds through entry points.

Every `Language()` in the environment imports this module. So each function imports its class
only when it is called, and installing Gistline costs other pipelines almost nothing.
"""

import pkgutil
from collections.abc import Callable
from functools import partial
from inspect import Parameter, Signature
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry

import gistline.pipeline.dense.factories  # noqa: F401  (registers the BiLSTM's architecture)
from gistline.models.registry import CLASSIFIERS
from gistline.models.spec import ComponentSpec
from gistline.models.topics.spec import TopicSpec
from gistline.pipeline.extensions import register_extensions
from gistline.runtime.spec import LemmaSpec, StopWordSpec


def _register(
    spec: type[ComponentSpec], adapter: str, assigns: list[str], **score_weights: float | None
) -> None:
    """Register a factory whose options and defaults are the fields of `spec`."""

    def make(nlp: Language, name: str, **options: Any) -> Any:
        return pkgutil.resolve_name(f"gistline.pipeline.{adapter}")(nlp, name, spec.parse(options))

    defaults = {name: field.default for name, field in spec.model_fields.items()}
    # spaCy refuses an option that the factory's signature lacks.
    names = ["nlp", "name", *defaults]
    vars(make)["__signature__"] = Signature([Parameter(n, Parameter.KEYWORD_ONLY) for n in names])
    Language.factory(
        f"gistline_{spec.component}",
        assigns=assigns,
        default_config=defaults,
        default_score_weights=score_weights,
        func=make,
    )


register_extensions()
_register(LemmaSpec, "lemma_normalizer:LemmaNormalizer", ["token.lemma"])
_register(StopWordSpec, "stopword_filter:StopwordFilter", ["token._.is_filtered"])
_register(TopicSpec, "topic_tagger:TopicTagger", ["doc._.topics", "doc._.topic"], topics_npmi=0.0)
for _spec in CLASSIFIERS.values():
    _weights = {"cats_score": 1.0, "cats_macro_f": 0.0, "cats_f_per_type": None}
    _register(_spec, "textcat:Textcat", ["doc.cats"], **_weights)


@registry.tokenizers("gistline.Tokenizer.v1")
def make_tokenizer(whole_words: bool = False) -> Callable[[Language], Any]:
    """The tokenizer of every language."""
    tokenizer = pkgutil.resolve_name("gistline.pipeline.tokenizer:Tokenizer")
    return partial(tokenizer, whole_words=whole_words)


@registry.readers("gistline.Corpus.v1")
def make_corpus(path: str | Path | None, options: dict[str, Any] | None = None) -> Any:
    """A corpus of any file that Gistline reads."""
    return pkgutil.resolve_name("gistline.pipeline.corpus:FileCorpus")(path, options or {})


@registry.callbacks("gistline.forget_strings.v1")
def make_string_forgetter() -> Callable[[Language], Language]:
    """For `before_to_disk`: keeps the corpus's words and local paths out of what is saved."""
    return pkgutil.resolve_name("gistline.pipeline.shipping:for_saving")
