"""Scores texts in memory, or streams rows from files through a model into a file."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from gistline.data.atomic import PathLike
from gistline.data.inputs import Paths
from gistline.data.options import ReadOptions
from gistline.data.phrases import log_notes
from gistline.data.stream import Inputs
from gistline.data.write import write_results
from gistline.runtime.doubt import Doubts, warn_of_drift
from gistline.runtime.model import Model
from gistline.runtime.prediction import Prediction
from gistline.workflow.storage import AnyModel, as_model, reading_for

logger = logging.getLogger("gistline")

_MOST_ROWS = 10_000
# With hundreds of labels, a batch's scores outweigh its texts.
_MOST_RESULT_CELLS = 2_000_000


def predict(
    nlp: AnyModel,
    texts: Iterable[Any],
    min_confidence: float | None = None,
    precision: float | None = None,
) -> Prediction:
    """Labels, doubts and topics for `texts`, in order. A missing value counts as an empty text.

    A text with no known word gets no label. Nor does one that scores below `min_confidence`.

    precision: The share of the labels that should be right. It sets the cut-off from held-out
        scores, and unfamiliar texts get no label either.
    """
    prediction = as_model(nlp).predict(texts, min_confidence, precision)
    warn_of_drift(Doubts(prediction.doubt))
    return prediction


class Request(NamedTuple):
    """The options of `gistline predict` that decide the added columns."""

    min_confidence: float | None = None
    precision: float | None = None
    scores: bool = False

    def predict(self, model: Model, texts: Iterable[Any]) -> Prediction:
        """The prediction with these options."""
        return model.predict(texts, self.min_confidence, self.precision)

    def columns(self, model: Model, texts: Iterable[Any]) -> dict[str, list[Any]]:
        """The columns to add to these texts' rows."""
        return self.predict(model, texts).columns(self.scores)

    def announce(self, model: Model) -> None:
        """Say what the scores and the cut-off are worth, or refuse what cannot be done."""
        self.columns(model, [])
        if model.classifier and not model.classifier.readout.validation:
            logger.warning("This model is not calibrated, so confidence only ranks the rows.")
        if self.precision and (cut_off := model.cut_off(self.precision)):
            logger.info(
                "Labels need a score of %.3f. That kept %.0f%% of the held-out texts, and %.1f%% "
                "of their labels were right",
                cut_off.score,
                100 * cut_off.kept,
                100 * cut_off.precision,
            )


def predict_files(
    model: Model,
    paths: Paths,
    output: PathLike | None,
    reading: ReadOptions,
    request: Request = Request(),  # noqa: B008  (a tuple is immutable)
    format: str | None = None,
) -> tuple[int, Doubts]:
    """Write every row with its results, and count the rows and their doubts.

    With no `output`, they go to standard output.
    """
    inputs = Inputs(paths, reading_for(model, reading))
    added, batches = list(request.columns(model, [])), inputs.batches(rows_at_a_time(model))
    rows, doubts = 0, Doubts()
    # The kernels free the GIL, so threads read the next batch and write the last meanwhile.
    with write_results(output, inputs, added, format) as writer, ThreadPoolExecutor(2) as files:
        batch, writing = next(batches, None), None
        while batch:
            upcoming = files.submit(next, batches, None)
            results = request.columns(model, batch.texts)
            if writing:
                writing.result()
            writing = files.submit(writer.write, batch, list(results.values()))
            rows += len(batch)
            doubts.update(results.get("doubt", ()))
            batch = upcoming.result()
        if writing:
            writing.result()
    log_notes([*inputs.notes, *writer.notes])
    return rows, doubts


def rows_at_a_time(model: Model) -> int:
    """How many rows to score at once, so that memory stays bounded."""
    return min(_MOST_ROWS, _MOST_RESULT_CELLS // max(len(model.labels + model.topic_names), 1))
