"""`gistline report`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from gistline.cli.arguments import Data, GpuId, Model, choose_device
from gistline.cli.printing import say
from gistline.cli.reading import reads_data
from gistline.cli.topics import By, DateOrder, Over
from gistline.data.options import ReadOptions


@reads_data
def report(
    model: Model,
    data: Data,
    reading: ReadOptions,
    output: Annotated[Path, Option("--output", "-o", help="The page to write.")] = Path(
        "report.html"
    ),
    tuning: Annotated[Path | None, Option(help="The CSV file of a tuning run, to chart.")] = None,
    charts: Annotated[
        Path | None, Option(help="Also save each chart in this folder, as a PNG file.")
    ] = None,
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    by: By = None,
    over: Over = None,
    date_order: DateOrder = None,
    gpu_id: GpuId = -1,
) -> None:
    """Write one HTML page on a pipeline's scores, reasons, mistakes and topics."""
    from gistline.report import write_report
    from gistline.workflow.evaluate import read_test_rows
    from gistline.workflow.storage import load

    choose_device(gpu_id)
    nlp = load(model)
    dataset = read_test_rows(nlp, data, replace(reading, keep=tuple(filter(None, [by, over]))))
    name = Path(model).absolute().name
    findings = write_report(
        nlp,
        dataset,
        output,
        tuning=tuning,
        charts=charts,
        title=title,
        model_name=name,
        inputs=data,
        by=by,
        over=over,
        date_order=date_order,
    )
    for finding in findings:
        say(f"{finding.headline} {finding.detail}".replace("“", '"').replace("”", '"'))
    say(f"\nWrote {output}" + (f", and its charts in {charts}" if charts else ""))
