"""What the user asks of a pretrained transformer. Each option is described in docs/models.md."""

import re
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from gistline.data.classes import parse_classes
from gistline.models.neural.spec import NetworkSpec, Precision, Schedule
from gistline.models.spec import EMPTY, ClassifierSpec
from gistline.options import Options


class EncoderSettings(Options):
    """How a text is read, and which texts are."""

    window: int = Field(default=256, ge=8)
    max_pieces: PositiveInt | None = None
    training_pieces: int = Field(default=900_000, ge=1_000)
    cascade: bool = True
    short_text: NonNegativeInt = 250
    prefix: str | None = None
    precision: Precision = "auto"


class TransformerSettings(Schedule):
    """How a text is read, and the schedule of fine-tuning."""

    decay: Literal["plateau", "linear"] = "linear"
    weight_decay: NonNegativeFloat = 0.01
    window: int = Field(512, ge=8)
    training_windows: PositiveInt = 4
    prefix: str | None = None
    precision: Precision = "auto"


def portable_base_model(name: str | None) -> dict[str, Any]:
    """The option that a saved config has in place of a base model's local path, if it is one."""
    is_local = name and (Path(name).exists() or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name))
    return {"base_model": Path(str(name)).name} if is_local else {}


class PretrainedSpec(ClassifierSpec):
    """A classifier that starts from a base model."""

    base_model: str | None = None
    """A name on the Hugging Face hub, or a folder. By default the language decides."""

    def portable_options(self) -> dict[str, Any]:
        return super().portable_options() | portable_base_model(self.base_model)


class EncoderSpec(PretrainedSpec):
    """The frozen encoder."""

    component: ClassVar[str] = "encoder_textcat"
    implementation: ClassVar[str] = "gistline.models.encoder.model:EncoderClassifier"

    classes: list[list[str]] = []  # noqa: RUF012  (pydantic copies a default)
    """Each class's name and description, for training with few labels or none."""
    settings: EncoderSettings = EMPTY

    @property
    def class_names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.classes)

    @field_validator("classes", mode="before")
    @classmethod
    def _parse_classes(cls, classes: Any) -> list[list[str]]:
        return parse_classes(classes)


class TransformerSpec(NetworkSpec, PretrainedSpec):
    """The fine-tuned transformer."""

    component: ClassVar[str] = "transformer_textcat"
    implementation: ClassVar[str] = "gistline.models.encoder.model:TransformerClassifier"
    needs_torch: ClassVar[bool] = False  # Most need torch only to train.

    settings: TransformerSettings = EMPTY
