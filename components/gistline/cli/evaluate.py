"""`gistline evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gistline.cli.arguments import AsJson, Data, GpuId, Model, choose_device
from gistline.cli.printing import print_json, say
from gistline.cli.reading import reads_data
from gistline.cli.scores import print_confusion, print_groups, print_mistakes, print_scores
from gistline.data.options import ReadOptions


@reads_data
def evaluate(
    model: Model,
    data: Data,
    reading: ReadOptions,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also save the scores as JSON.")
    ] = None,
    mistakes: Annotated[
        Path | None, Option(help="Save every misclassified row as a table, such as wrong.xlsx.")
    ] = None,
    by: Annotated[str | None, Option(help="Also score each value of this column.")] = None,
    show: Annotated[int, Option(min=0, help="How many misclassified rows to print.")] = 10,
    if_labelled: Annotated[
        bool, Option("--if-labelled", help="Succeed, with no scores, if there is no classifier.")
    ] = False,
    as_json: AsJson = False,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline on labelled texts."""
    from gistline.workflow.evaluate import evaluate_files
    from gistline.workflow.storage import load

    choose_device(gpu_id)
    scores = evaluate_files(
        load(model), data, reading, output, mistakes, by=by, if_labelled=if_labelled
    )
    if as_json:
        print_json(scores.to_json() if scores else {})
    elif scores:
        print_scores(scores)
        say(f"Calibration error: {scores.calibration_error:.1%}")
        if scores.confusion:
            say()
            print_confusion(scores)
        if by:
            say()
            print_groups(scores, by)
        if scores.misclassified and show:
            say()
            print_mistakes(scores, show)
