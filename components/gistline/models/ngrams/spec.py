"""What the user asks of the n-gram classifier."""

from typing import Any, ClassVar, Self

from pydantic import model_validator

from gistline.models.ngrams.candidates import combine
from gistline.models.ngrams.settings import Settings
from gistline.models.spec import EMPTY, ClassifierSpec


class NgramSpec(ClassifierSpec):
    """Each option is described in docs/tuning.md."""

    component: ClassVar[str] = "ngram_textcat"
    implementation: ClassVar[str] = "gistline.models.ngrams.model:NgramClassifier"
    batch_size: ClassVar[int] = 128

    settings: dict[str, Any] | list[dict[str, Any]] = EMPTY
    """Options that override the built-in choices, or a list that spells out a whole blend."""
    tune: bool = True
    calibrate: bool = True
    multilabel: bool | None = None

    @property
    def tunes(self) -> bool:
        """Whether anything is left to choose by cross-validation."""
        return self.tune and not self.pinned

    @property
    def given(self) -> dict[str, Any]:
        """The options that every candidate must have."""
        return self.settings if isinstance(self.settings, dict) else {}

    @property
    def pinned(self) -> list[Settings]:
        """The blend that was spelled out, if one was."""
        return [] if isinstance(self.settings, dict) else list(map(Settings.parse, self.settings))

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        combine({}, self.given)  # Refuses options that no candidate could take.
        if isinstance(self.settings, list) and not self.pinned:
            raise ValueError("settings = [] is not possible. List at least one model.")
        if self.tunes and not self.calibrate:
            raise ValueError("calibrate = false needs tune = false: tuning blends by calibrating.")
        return self
