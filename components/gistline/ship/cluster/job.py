"""A scoring job as its workers see it, and where its finished partitions wait."""

import hashlib
import json
import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gistline import __version__
from gistline.data.atomic import atomic_file
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.runtime.doubt import Doubts
from gistline.ship.cluster.workers import SavedModel
from gistline.workflow.predict import Request, predict_files

logger = logging.getLogger("gistline")

_DOUBTS_FILE = "doubts.json"


@dataclass(frozen=True)
class Job:
    """A model and the options of `gistline predict`."""

    model: SavedModel
    reading: ReadOptions
    request: Request

    def score_texts(self, texts: list[str]) -> dict[str, list]:
        """The columns to add to these texts' rows."""
        return self.request.columns(self.model.load(), texts)

    def score_file(self, source: Path, target: Path) -> None:
        """Write every row of `source` with its results, and the counts of their doubts."""
        _, doubts = predict_files(self.model.load(), source, target, self.reading, self.request)
        with atomic_file(target.with_name(_DOUBTS_FILE)) as draft:
            draft.write_text(json.dumps(list(doubts.items())), encoding="utf-8")

    def key(self, partition: object) -> str:
        """A name for the results of `partition`, which changes with anything that could alter them.

        So a resumed job finds its own partitions and no others, with no manifest to keep in step.
        """
        options = [__version__, self.model.digest, vars(self.reading), self.request]
        described = json.dumps([options, partition], default=dict)
        return hashlib.sha256(described.encode()).hexdigest()


def saved_doubts(result: Path) -> Doubts:
    """The counts that `Job.score_file` left beside `result`."""
    return Doubts(dict(json.loads(result.with_name(_DOUBTS_FILE).read_bytes())))


def is_finished(result: Path) -> bool:
    """Whether `Job.score_file` wrote both `result` and its counts."""
    return result.exists() and result.with_name(_DOUBTS_FILE).exists()


@contextmanager
def unfinished(output: Path | None) -> Iterator[Path]:
    """The folder of finished partitions. It outlives a job that fails, if that has an `output`."""
    if output is None:
        with tempfile.TemporaryDirectory(prefix="gistline-") as temporary:
            yield Path(temporary)
        return
    output = output.resolve()
    folder = output.with_name(f".{output.name}.unfinished")
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


def log_resumed(partitions: int) -> None:
    if partitions:
        logger.info("Kept %s from an earlier run", counted(partitions, "finished partition"))
