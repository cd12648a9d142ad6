"""What the user asks of the BiLSTM. Each option is described in docs/models.md."""

from typing import Any, ClassVar, Literal

from pydantic import Field, PositiveInt

from gistline.models.neural.spec import NetworkSpec, Schedule
from gistline.models.spec import EMPTY
from gistline.models.vectors.spec import VectorSpec
from gistline.options import Options

ARCHITECTURE = "gistline.BiLSTM.v1"
_SHAPE: Any = {"width": 64, "top_width": None, "pooling": "max", "dropout": 0.3}


class BiLstmShape(Options):
    """The layers. In a config, it is a block of the registered architecture."""

    width: PositiveInt
    top_width: PositiveInt | None
    pooling: Literal["last", "max"]
    dropout: float = Field(ge=0, lt=1)

    @classmethod
    def parse(cls, values: Any) -> "BiLstmShape":
        given = {name: value for name, value in values.items() if name != "@architectures"}
        return super().parse(_SHAPE | given)

    def to_json(self) -> dict[str, Any]:
        return {"@architectures": ARCHITECTURE} | dict(self)


class BiLstmSettings(Schedule):
    """The schedule, and how many of a text's last words are read."""

    max_length: PositiveInt | None = None


class BiLstmSpec(NetworkSpec, VectorSpec):
    """A network over the word vectors that `VectorSpec` describes."""

    component: ClassVar[str] = "bilstm_textcat"
    implementation: ClassVar[str] = "gistline.models.bilstm.model:BiLstmClassifier"

    model: BiLstmShape = _SHAPE | {"@architectures": ARCHITECTURE}
    settings: BiLstmSettings = EMPTY
