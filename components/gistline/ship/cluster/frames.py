"""Scores the partitions of a Dask DataFrame."""

from pathlib import Path
from typing import Any

from gistline.data.phrases import listed
from gistline.data.table import unused_names
from gistline.errors import GistlineError
from gistline.ship.cluster.workers import SavedModel, dask
from gistline.workflow.predict import Request
from gistline.workflow.storage import AnyModel, as_model


def predict_dask(
    frame: Any,
    model: str | Path | AnyModel,
    text: str = "text",
    min_confidence: float | None = None,
    scores: bool = False,
    precision: float | None = None,
) -> Any:
    """`frame` with the columns that `gistline predict` adds. Nothing runs until it is computed.

    model: A pipeline's folder or name, which each worker opens once, or a pipeline to send them.
    text: The column of texts.
    """
    text_column(frame, text)
    source = SavedModel.at(model) if isinstance(model, str | Path) else model
    shared = source if isinstance(source, SavedModel) else dask.delayed(source, traverse=False)
    options = text, Request(min_confidence, precision, scores)
    empty = dask.dataframe.utils.make_meta(frame)
    return frame.map_partitions(
        _with_results, shared, *options, meta=_with_results(empty, source, *options)
    )


def text_column(frame: Any, name: str) -> Any:
    """The column of a Dask DataFrame, with plain errors."""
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


def _with_results(part: Any, source: SavedModel | AnyModel, text: str, request: Request) -> Any:
    import pandas
    import pyarrow

    model = source.load() if isinstance(source, SavedModel) else as_model(source)
    # Stated, so that an empty partition or one of abstentions has the types of all the others.
    types = dict.fromkeys(("predicted", "suggested", "doubt", "topic"), "string")
    if model.decision and model.decision.multilabel:
        types["predicted"] = types["suggested"] = pandas.ArrowDtype(pyarrow.list_(pyarrow.string()))
    columns = request.columns(model, part[text])
    names = unused_names(columns, list(map(str, part.columns)))
    arrays = (pandas.array(values, types.get(name, "float64")) for name, values in columns.items())
    return part.assign(**dict(zip(names, arrays, strict=True)))
