"""Scores texts in memory, or streams rows from files through a model into a file."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gistline.data.atomic import PathLike
from gistline.data.inputs import Paths
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, log_notes
from gistline.data.stream import Inputs
from gistline.data.write import write_results
from gistline.runtime.model import Model
from gistline.runtime.prediction import Prediction
from gistline.workflow.storage import AnyModel, as_model, reading_for

logger = logging.getLogger("gistline")

_MOST_ROWS = 10_000
# With hundreds of labels, a batch's scores outweigh its texts.
_MOST_RESULT_CELLS = 2_000_000


def predict(nlp: AnyModel, texts: Iterable[Any], min_confidence: float | None = None) -> Prediction:
    """Labels and topics for `texts`, in order. A missing value counts as an empty text.

    A text with no known word gets no label. Nor does one that scores below `min_confidence`.
    """
    return as_model(nlp).predict(texts, min_confidence)


def predict_files(
    model: Model,
    paths: Paths,
    output: PathLike | None,
    reading: ReadOptions,
    *,
    format: str | None = None,
    min_confidence: float | None = None,
    scores: bool = False,
) -> int:
    """Write every row with its results, and count them. With no `output`, to standard output."""
    inputs = Inputs(paths, reading_for(model, reading))
    added, batches = list(model.predict([]).columns(scores)), inputs.batches(rows_at_a_time(model))
    rows = unknown = 0
    # The kernels free the GIL, so threads read the next batch and write the last meanwhile.
    with write_results(output, inputs, added, format) as writer, ThreadPoolExecutor(2) as files:
        batch, writing = next(batches, None), None
        while batch:
            upcoming = files.submit(next, batches, None)
            results = model.predict(batch.texts, min_confidence).columns(scores)
            if writing:
                writing.result()
            writing = files.submit(writer.write, batch, list(results.values()))
            rows, unknown = rows + len(batch), unknown + count_unknown(results)
            batch = upcoming.result()
        if writing:
            writing.result()
    log_notes([*inputs.notes, *writer.notes])
    log_unknown(unknown)
    return rows


def rows_at_a_time(model: Model) -> int:
    """How many rows to score at once, so that memory stays bounded."""
    return min(_MOST_ROWS, _MOST_RESULT_CELLS // max(len(model.labels + model.topic_names), 1))


def count_unknown(columns: dict[str, list[Any]]) -> int:
    """How many rows of `Prediction.columns` have no known word."""
    return columns.get("confidence", []).count(0)


def log_unknown(rows: int) -> None:
    """Tell the user how many rows were given no label for lack of a known word."""
    if rows:
        logger.warning("No label for %s: blank, or with no known word.", counted(rows, "row"))
