"""The settings of one linear model, and those that self-tuning starts from."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from gistline.features.settings import FeatureSettings

WEIGHTING_OPTIONS = ("idf", "label_weighting", "label_power", "scale_columns", "scale_rows")


class Settings(FeatureSettings):
    """Each option is described in docs/tuning.md."""

    learner: Literal["svm", "logistic", "naive_bayes"] = "svm"
    C: float = Field(default=1.0, gt=0, le=1e6)
    share: PositiveFloat = 1.0
    """This model's part in a blend."""

    @model_validator(mode="after")
    def _check_learner(self) -> Self:
        if self.learner != "naive_bayes":
            return self
        if weighted := [name for name in WEIGHTING_OPTIONS if name in self.to_json()]:
            raise ValueError(
                f'learner = "naive_bayes" weighs terms by itself. Leave out {", ".join(weighted)}.'
            )
        return self

    def describe(self) -> str:
        """Such as "svm (C = 1) on lemma 1-2-grams, presence × idf; 60% of the blend"."""
        unit = {"characters": "character"}.get(self.tokens, "lemma" if self.lemmas else "word")
        factors = [{"log": "log count"}.get(self.tf, self.tf)]
        factors += ["idf"] * (self.idf != "none")
        factors += [f"{self.label_weighting} weight"] * (self.label_weighting != "none")
        return (
            self.learner
            + f" (C = {self.C:g})" * (self.learner != "naive_bayes")
            + f" on {unit} {self.ngrams[0]}-{self.ngrams[1]}-grams"
            + " without stop words" * self.drop_stop_words
            + f", {' × '.join(factors)}"
            + f"; {self.share:.0%} of the blend" * (self.share != 1)
        )
