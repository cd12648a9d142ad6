"""Streams rows from files through a pipeline into a file, in bounded memory."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from spacy.language import Language

from gistline.data.atomic import PathLike
from gistline.data.inputs import Paths
from gistline.data.options import ReadOptions
from gistline.data.stream import Inputs, RowBatch
from gistline.data.write import ResultWriter, write_results
from gistline.workflow.inputs import log_notes, reading_for
from gistline.workflow.predict import Prediction, predict

Columns = dict[str, list[Any]]

_DECIMALS = 6
_MOST_ROWS = 10_000
# With hundreds of labels, a batch's scores outweigh its texts.
_MOST_RESULT_CELLS = 2_000_000


def result_columns(prediction: Prediction, scores: bool = False) -> Columns:
    """The columns to add to the input, as far as the pipeline has a classifier and topics.

    scores: Also "score:LABEL" for each label and "topic:NAME" for each topic's share.
    """
    columns: Columns = {}
    if prediction.labels:
        columns["predicted"] = prediction.predicted
        columns["confidence"] = _rounded(prediction.confidence)
    if prediction.topic_names:
        columns["topic"] = prediction.topic
    if scores:
        names = [f"score:{label}" for label in prediction.labels]
        names += [f"topic:{name}" for name in prediction.topic_names]
        values = np.hstack([prediction.scores, prediction.topics])
        columns.update(zip(names, _rounded(values.T), strict=True))
    return columns


def score_files(
    nlp: Language,
    paths: Paths,
    output: PathLike | None,
    reading: ReadOptions,
    *,
    format: str | None = None,
    min_confidence: float | None = None,
    scores: bool = False,
) -> int:
    """Write every row with its results, and count them. With no `output`, to standard output."""

    def score(texts: list[str]) -> Columns:
        return result_columns(predict(nlp, texts, min_confidence), scores)

    inputs = Inputs(paths, reading_for(nlp, reading))
    batches = inputs.batches(rows_at_a_time(nlp))
    with write_results(output, inputs, list(score([""])), format) as writer:
        rows = _stream(batches, score, writer)
    log_notes([*inputs.notes, *writer.notes])
    return rows


def rows_at_a_time(nlp: Language) -> int:
    width = sum(len(getattr(pipe, "labels", ())) for _, pipe in nlp.pipeline)
    return min(_MOST_ROWS, _MOST_RESULT_CELLS // max(width, 1))


def _stream(
    batches: Iterator[RowBatch], score: Callable[[list[str]], Columns], writer: ResultWriter
) -> int:
    """The kernels free the GIL, so threads read the next batch and write the last meanwhile."""
    rows = 0
    with ThreadPoolExecutor(2) as files:
        batch, writing = next(batches, None), None
        while batch:
            reading = files.submit(next, batches, None)
            results = score(batch.texts)
            if writing:
                writing.result()
            writing = files.submit(writer.write, batch, list(results.values()))
            rows += len(batch)
            batch = reading.result()
        if writing:
            writing.result()
    return rows


def _rounded(values: np.ndarray) -> list[Any]:
    return values.astype(np.float64).round(_DECIMALS).tolist()
