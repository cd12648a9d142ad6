"""`gistline compare`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gistline.cli.arguments import AsJson, Data, GpuId, choose_device
from gistline.cli.printing import excerpt, print_json, print_table, say
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted

if TYPE_CHECKING:
    from gistline.workflow.compare import Comparison, Contender

logger = logging.getLogger("gistline")
_LABELS_EACH_WAY = 8


@reads_data
def compare(
    a: Annotated[str, Argument(help="The pipeline to beat.", show_default=False)],
    b: Annotated[str, Argument(help="The other pipeline.", show_default=False)],
    data: Data,
    reading: ReadOptions,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Save the rows whose answers changed.")
    ] = None,
    as_json: AsJson = False,
    gpu_id: GpuId = -1,
) -> None:
    """Compare two pipelines on the same texts, and say whether B is really better than A."""
    from gistline.workflow.compare import compare_files

    choose_device(gpu_id)
    comparison = compare_files(a, b, data, reading, output)
    if str(output) == "-":
        return
    if as_json:
        print_json(comparison.to_json())
    else:
        _print_comparison(comparison)
    if output:
        logger.info("Saved %s in %s", counted(len(comparison.changed), "changed row"), output)


def _print_comparison(comparison: "Comparison") -> None:
    by_a, by_b = _figures(comparison.a), _figures(comparison.b)
    texts = comparison.a.scores.texts if comparison.a.scores else comparison.texts
    rows = [(name, by_a[name], by_b[name]) for name in by_a if name in by_b]
    print_table([f"On {counted(texts, 'text')}", "A", "B"], rows)
    say(f"\nTheir answers differ on {counted(len(comparison.changed), 'text')}.")
    if comparison.difference is not None:
        say(
            f"Only A is right on {comparison.only_a_right:,}, "
            f"and only B on {comparison.only_b_right:,}."
        )
    gained = [change for change in comparison.labels if change.f1_b > change.f1_a]
    lost = [change for change in reversed(comparison.labels) if change.f1_b < change.f1_a]
    for title, changes in (("Gained", gained), ("Lost", lost)):
        if changes:
            say()
            print_table(
                [
                    f"{title}: {counted(len(changes), 'label')}",
                    "A's F1",
                    "B's F1",
                    "Points",
                    "Texts",
                ],
                [
                    (
                        excerpt(label, 60),
                        f"{a:.1%}",
                        f"{b:.1%}",
                        f"{100 * (b - a):+.1f}",
                        f"{size:,}",
                    )
                    for label, size, a, b in changes[:_LABELS_EACH_WAY]
                ],
            )
    say(f"\n{comparison.verdict}")


def _figures(side: "Contender") -> dict[str, str]:
    figures = {}
    if scores := side.scores:
        figures["Accuracy"] = f"{scores.accuracy:.1%}"
        figures["Macro F1"] = f"{scores.macro_f1:.1%}"
        if scores.multilabel:
            figures["Micro F1"] = f"{scores.micro_f1:.1%}"
        if scores.ratings:
            figures["Mean error"] = f"{scores.ratings.mean_error:.2f}"
    figures["Texts a second"] = f"{side.texts_per_second:,.0f}"
    figures["Size in MB"] = f"{(side.bytes or 0) / 1e6:,.2f}"
    return figures
