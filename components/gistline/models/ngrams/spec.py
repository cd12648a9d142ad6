"""What the user asks of the classifier's training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gistline.errors import GistlineError
from gistline.models.ngrams.candidates import check_given
from gistline.models.ngrams.settings import Settings


@dataclass(frozen=True)
class Plan:
    """An impossible plan is refused as it is made."""

    settings: Mapping[str, Any] | Sequence[Mapping[str, Any]] = field(default_factory=dict)
    """Options that override the built-in choices, or a list that spells out a whole blend."""
    tune: bool = True
    calibrate: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        check_given(self.given)
        if not (isinstance(self.settings, Mapping) or self.pinned):
            raise GistlineError("settings = [] is not possible. List at least one model.")
        if self.tunes and not self.calibrate:
            raise GistlineError(
                "calibrate = false needs tune = false: tuning blends by calibrating."
            )

    @property
    def tunes(self) -> bool:
        return self.tune and not self.pinned

    @property
    def given(self) -> Mapping[str, Any]:
        return self.settings if isinstance(self.settings, Mapping) else {}

    @property
    def pinned(self) -> list[Settings]:
        blend = [] if isinstance(self.settings, Mapping) else self.settings
        return [Settings.parse(member) for member in blend]
