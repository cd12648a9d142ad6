"""`gistline predict`."""

import logging
from typing import Annotated

from typer import Option

from gistline.cli.arguments import (
    AllScores,
    Data,
    GpuId,
    MinConfidence,
    Model,
    Precision,
    choose_device,
)
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.errors import GistlineError

logger = logging.getLogger("gistline")


@reads_data
def predict(
    model: Model,
    data: Data,
    reading: ReadOptions,
    output: Annotated[
        str, Option("--output", "-o", help="The file to write; - is standard output.")
    ] = "-",
    format: Annotated[
        str | None, Option(help="csv, tsv, xlsx, jsonl or parquet. By default, as -o ends.")
    ] = None,
    min_confidence: MinConfidence = None,
    precision: Precision = None,
    scores: AllScores = False,
    gpu_id: GpuId = -1,
    scheduler: Annotated[
        str | None, Option(help='Run on Dask: a scheduler\'s address, or "local".')
    ] = None,
) -> None:
    """Write every row with its predicted label, confidence, doubt and topic."""
    from gistline.runtime.doubt import log_doubts
    from gistline.workflow.predict import Request, predict_files
    from gistline.workflow.storage import load

    request = Request(min_confidence, precision, scores)
    if scheduler:
        if format or gpu_id >= 0:
            raise GistlineError("--scheduler takes neither --format nor --gpu-id. Leave them out.")
        from gistline.ship.cluster.files import predict_on_cluster

        predict_on_cluster(model, data, output, reading, scheduler, request)
        return
    choose_device(gpu_id)
    loaded = load(model)
    request.announce(loaded)
    rows, doubts = predict_files(loaded, data, output, reading, request, format)
    if output != "-":
        logger.info("Wrote %s to %s", counted(rows, "row"), output)
    log_doubts(doubts)
