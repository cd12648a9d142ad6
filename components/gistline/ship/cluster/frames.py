"""Scores the partitions of a Dask DataFrame."""

from pathlib import Path
from typing import Any

from spacy.language import Language

from gistline.data.phrases import listed
from gistline.data.table import unused_name
from gistline.errors import GistlineError
from gistline.ship.cluster.workers import SavedModel, dask
from gistline.workflow.predict import decision_of, predict
from gistline.workflow.score_files import result_columns


def predict_dask(
    frame: Any,
    model: str | Path | Language,
    text: str = "text",
    min_confidence: float | None = None,
    scores: bool = False,
) -> Any:
    """`frame` with the columns that `gistline predict` adds. Nothing runs until it is computed.

    model: A pipeline's folder or name, which each worker opens once, or a pipeline to send them.
    text: The column of texts.
    """
    text_column(frame, text)
    if isinstance(model, Language):
        nlp, shared = model, dask.delayed(model, traverse=False)
    else:
        shared = SavedModel.at(model)
        nlp = shared.load()
    options = text, min_confidence, scores
    empty = dask.dataframe.utils.make_meta(frame)
    return frame.map_partitions(
        _with_results, shared, *options, meta=_with_results(empty, nlp, *options)
    )


def text_column(frame: Any, name: str) -> Any:
    if not isinstance(frame, dask.dataframe.DataFrame):
        raise GistlineError(
            f"Expected a Dask DataFrame, not {type(frame).__module__.partition('.')[0]}."
            f"{type(frame).__name__}. Make one with dask.dataframe.read_parquet or from_pandas."
        )
    if name not in frame.columns:
        raise GistlineError(
            f'The DataFrame has no column "{name}". Its columns are '
            f"{listed(map(str, frame.columns), 30)}. Choose one with text=."
        )
    return frame[name]


def _with_results(
    part: Any, model: SavedModel | Language, text: str, min_confidence: float | None, scores: bool
) -> Any:
    import pandas
    import pyarrow

    nlp = model if isinstance(model, Language) else model.load()
    decision = decision_of(nlp)
    # Stated, so that an empty partition or one of abstentions has the types of all the others.
    types = {"predicted": "string", "topic": "string"}
    if decision and decision.multilabel:
        types["predicted"] = pandas.ArrowDtype(pyarrow.list_(pyarrow.string()))
    added: dict[str, Any] = {}
    for name, values in result_columns(predict(nlp, part[text], min_confidence), scores).items():
        free_name = unused_name(name, [*map(str, part.columns), *added])
        added[free_name] = pandas.array(values, types.get(name, "float64"))
    return part.assign(**added)
