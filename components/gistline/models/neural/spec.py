"""The options of training a network. Each is described in docs/models.md."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from gistline.errors import GistlineError
from gistline.models.spec import EMPTY, ClassifierSpec
from gistline.options import Options

CHECKPOINT_FILE, VECTORS_FILE = "checkpoint.safetensors", "vectors.zip"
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


class NetworkSpec(ClassifierSpec):
    """A classifier that torch trains, epoch by epoch."""

    needs_torch: ClassVar[bool] = True
    refits: ClassVar[bool] = False

    epochs: PositiveInt | None = None
    settings: Schedule = EMPTY
    work_dir: str | None = None
    """Where the network is saved after each epoch, and where `resume` finds it."""
    resume: bool = False

    def portable_options(self) -> dict[str, Any]:
        return super().portable_options() | {"work_dir": None, "resume": False}

    def check_checkpoint(self) -> None:
        """Refuse to resume a run that left nothing. Call it before any slow step."""
        if self.resume and not (self.work_dir and Path(self.work_dir, CHECKPOINT_FILE).is_file()):
            place = f"in {self.work_dir}" if self.work_dir else "without a work_dir"
            raise GistlineError(f"There is no checkpoint {place}. Train without resuming.")

    def discard_checkpoints(self) -> None:
        """Delete them by name, in case the user keeps anything else in `work_dir`."""
        if self.work_dir:
            for name in (CHECKPOINT_FILE, VECTORS_FILE):
                Path(self.work_dir, name).unlink(missing_ok=True)
            if not any(Path(self.work_dir).iterdir()):
                Path(self.work_dir).rmdir()
