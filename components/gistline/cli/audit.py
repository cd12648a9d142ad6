"""`gistline audit`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gistline.cli.arguments import Data, Seed
from gistline.cli.printing import excerpt, print_table, say
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.models.registry import DEFAULT

_ROWS_PRINTED = 10


@reads_data
def audit(
    data: Data,
    reading: ReadOptions,
    output: Annotated[
        Path, Option("--output", "-o", help="The table to review: CSV, Excel and so on.")
    ] = Path("audit.csv"),
    test: Annotated[str | None, Option(help="Test data, to look for in the training data.")] = None,
    top: Annotated[
        int | None,
        Option(min=1, help="List this many doubtful rows, not all that the model disputes."),
    ] = None,
    lang: Annotated[str | None, Option(help="A language code. By default, detected.")] = None,
    seed: Seed = 0,
    model: Annotated[str, Option(help="The judge: ngrams or encoder.")] = DEFAULT,
    base_model: Annotated[str | None, Option(help="The encoder's name or folder.")] = None,
) -> None:
    """Find probably mislabelled rows, conflicting repeats, and overlap with the test data."""
    from gistline.workflow.audit import audit_file

    found = audit_file(
        data,
        output,
        reading,
        test=test,
        lang=lang,
        top=top,
        seed=seed,
        model=model,
        base_model=base_model,
    )
    if str(output) == "-":
        return
    if not found.can_judge:
        say(
            "A model of this data is no better than guessing, or barely, so it cannot judge labels."
        )
    if found.can_judge or found.mislabelled:
        say(f"Doubtful labels: {len(found.mislabelled):,} of {counted(found.texts, 'row')}")
    say(f"Repeats with conflicting labels: {counted(len(found.conflicts), 'row')}")
    overlap = counted(len(found.overlap), "row") if found.has_test else "not checked; give --test"
    say(f"Test texts that are also in training: {overlap}")
    if found.mislabelled:
        say()
        rows = [
            (row, label, suggested, f"{score:.1%}", excerpt(text, 70))
            for _, row, label, suggested, score, _, text in found.mislabelled[:_ROWS_PRINTED]
        ]
        print_table(("Row", "Label", "Suggested", "Label's score", "Text"), rows)
    advice = " Start at the top: further down, more of the labels are right."
    say(f"\nWrote {output}.{advice if found.mislabelled else ''}")
