"""The options of the route from texts to a weighted matrix. The defaults are plain word counts."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from gistline.options import Options

LONGEST_NGRAM = 8

TermFrequency = Literal["count", "presence", "log"]


class FeatureSettings(Options):
    """Each option is described in docs/tuning.md."""

    tokens: Literal["words", "characters", "sklearn", "nltk"] = "words"
    ngrams: tuple[PositiveInt, PositiveInt] = (1, 1)
    lemmas: bool = False
    drop_stop_words: bool = False
    collocations: NonNegativeInt = 0
    unknown_count: bool = False

    min_docs: PositiveInt = 2
    max_doc_share: float = Field(default=1.0, gt=0, le=1)
    max_terms: PositiveInt | None = None
    select: PositiveInt | None = None

    tf: TermFrequency = "count"
    idf: Literal["none", "ratio", "log", "smooth"] = "none"
    label_weighting: Literal["none", "naive_bayes", "information"] = "none"
    label_power: float = Field(default=1.0, gt=0, le=4)
    scale_columns: bool = False
    scale_rows: bool = False

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        shortest, longest = self.ngrams
        if not shortest <= longest <= LONGEST_NGRAM:
            raise ValueError(
                f"ngrams = {list(self.ngrams)} is not possible. Give the shortest length and then "
                f"the longest, up to {LONGEST_NGRAM}."
            )
        if self.collocations and (longest != 2 or self.tokens == "characters"):
            raise ValueError("collocations chooses among word pairs. Set ngrams = [1, 2].")
        if self.unknown_count and shortest > 1:
            raise ValueError("unknown_count needs single words. Start ngrams at 1.")
        if self.tokens == "characters" and (self.lemmas or self.drop_stop_words):
            raise ValueError('lemmas and drop_stop_words do not apply to tokens = "characters".')
        return self
