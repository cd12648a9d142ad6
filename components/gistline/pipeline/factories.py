"""Everything that spaCy finds through entry points.

Every `Language()` in the environment imports this module. So each function imports its class
only when it is called, and installing Gistline costs other pipelines nothing.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry

from gistline.pipeline.extensions import register_extensions

register_extensions()


@Language.factory(
    "gistline_lemma_normalizer", assigns=["token.lemma"], default_config={"mode": "dictionary"}
)
def make_lemma_normalizer(nlp: Language, name: str, mode: str) -> Any:
    from gistline.pipeline.lemma_normalizer import LemmaNormalizer

    return LemmaNormalizer(nlp, name, mode)


@Language.factory(
    "gistline_stopword_filter",
    assigns=["token._.is_filtered"],
    default_config={"base": "language", "add": [], "keep": []},
)
def make_stopword_filter(
    nlp: Language, name: str, base: str, add: list[str], keep: list[str]
) -> Any:
    from gistline.pipeline.stopword_filter import StopwordFilter

    return StopwordFilter(nlp, name, base, add, keep)


@Language.factory(
    "gistline_ngram_textcat",
    assigns=["doc.cats"],
    default_config={"settings": {}, "tune": True, "calibrate": True, "multilabel": None, "seed": 0},
    default_score_weights={"cats_score": 1.0, "cats_macro_f": 0.0, "cats_f_per_type": None},
)
def make_ngram_textcat(
    nlp: Language,
    name: str,
    settings: dict[str, Any] | list[dict[str, Any]],
    tune: bool,
    calibrate: bool,
    multilabel: bool | None,
    seed: int,
) -> Any:
    from gistline.models.ngrams.spec import Plan
    from gistline.pipeline.ngram_textcat import NgramTextcat

    return NgramTextcat(nlp, name, Plan(settings, tune, calibrate, seed), multilabel)


@Language.factory(
    "gistline_topic_tagger",
    assigns=["doc._.topics", "doc._.topic"],
    default_config={"topics": None, "seed_words": {}, "settings": {}, "seed": 0},
    default_score_weights={"topics_npmi": 0.0},
)
def make_topic_tagger(
    nlp: Language,
    name: str,
    topics: int | str | None,
    seed_words: dict[str, list[str]],
    settings: dict[str, Any],
    seed: int,
) -> Any:
    from gistline.models.topics.settings import TopicSettings
    from gistline.pipeline.topic_tagger import TopicTagger

    values = {"topics": topics, "seed_words": seed_words} | settings
    return TopicTagger(nlp, name, TopicSettings.parse(values), seed)


@registry.tokenizers("gistline.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Any]:
    from gistline.pipeline.tokenizer import Tokenizer

    return Tokenizer


@registry.readers("gistline.Corpus.v1")
def make_corpus(path: str | Path | None, options: dict[str, Any] | None = None) -> Any:
    from gistline.pipeline.corpus import FileCorpus

    return FileCorpus(path, options or {})


@registry.callbacks("gistline.forget_strings.v1")
def make_string_forgetter() -> Callable[[Language], Language]:
    from gistline.pipeline.strings import without_text_strings

    return without_text_strings
