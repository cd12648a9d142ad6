"""`gistline serve`."""

from typing import Annotated

from typer import Option

from gistline.cli.arguments import AllScores, GpuId, MinConfidence, Model, Precision, choose_device


def serve(
    model: Model,
    host: Annotated[
        str, Option(help="The address to listen on. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    min_confidence: MinConfidence = None,
    precision: Precision = None,
    scores: AllScores = False,
    gpu_id: GpuId = -1,
) -> None:
    """Answer HTTP requests with labels, doubts, topics and evidence."""
    from gistline.ship.service import running

    choose_device(gpu_id)
    running.serve(
        model, host, port, min_confidence=min_confidence, precision=precision, scores=scores
    )
