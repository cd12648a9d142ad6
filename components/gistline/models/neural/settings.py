"""The options of the neural models. Each is described in docs/models.md."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from gistline.options import Options

Precision = Literal["auto", "float32", "bfloat16"]


class Schedule(Options):
    """How a network is trained. None means that the model and the corpus decide."""

    epochs: PositiveInt | None = None
    batch_size: PositiveInt | None = None
    learn_rate: PositiveFloat | None = None
    decay: Literal["plateau", "linear"] = "plateau"
    weight_decay: NonNegativeFloat = 0.0
    patience: PositiveInt = 5
    held_out: float = Field(0.1, gt=0, le=0.5)


class BiLstmSettings(Schedule):
    max_length: PositiveInt | None = None


class BiLstmShape(Options):
    width: PositiveInt
    top_width: PositiveInt | None
    pooling: Literal["last", "max"]
    dropout: float = Field(ge=0, lt=1)


class EncoderSettings(Options):
    window: int = Field(256, ge=8)
    precision: Precision = "auto"


class TransformerSettings(Schedule):
    decay: Literal["plateau", "linear"] = "linear"
    weight_decay: NonNegativeFloat = 0.01
    window: int = Field(512, ge=8)
    training_windows: PositiveInt = 4
    precision: Precision = "auto"
