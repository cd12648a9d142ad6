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
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.ship.cluster.workers import SavedModel
from gistline.workflow.predict import predict_files

logger = logging.getLogger("gistline")


@dataclass(frozen=True)
class Job:
    """A model and the options of `gistline predict`."""

    model: SavedModel
    reading: ReadOptions
    min_confidence: float | None
    scores: bool

    def score_texts(self, texts: list[str]) -> dict[str, list]:
        """The columns to add to these texts' rows."""
        return self.model.load().predict(texts, self.min_confidence).columns(self.scores)

    def score_file(self, source: Path, target: Path) -> int:
        """Write every row of `source` with its results, and count them."""
        return predict_files(
            self.model.load(),
            source,
            target,
            self.reading,
            min_confidence=self.min_confidence,
            scores=self.scores,
        )

    def key(self, partition: object) -> str:
        """A name for the results of `partition`, which changes with anything that could alter them.

        So a resumed job finds its own partitions and no others, with no manifest to keep in step.
        """
        options = [__version__, self.model.digest, vars(self.reading), self.min_confidence]
        described = json.dumps([options, self.scores, partition], default=dict)
        return hashlib.sha256(described.encode()).hexdigest()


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
