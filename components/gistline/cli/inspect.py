"""`gistline inspect`."""

from gistline.cli.arguments import AsJson, Data
from gistline.cli.printing import excerpt, print_json, print_table, say
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed

_MOST_LABELS = 30


@reads_data
def inspect(data: Data, reading: ReadOptions, as_json: AsJson = False) -> None:
    """Show how the data is read: its format, columns, labels and first rows."""
    from gistline.data.describe import describe

    facts = describe(data, reading)
    if as_json:
        print_json(facts)
        return
    lengths = facts["lengths"]
    lines = {
        "Format": facts["format"],
        "Encoding": facts["encoding"],
        "Columns": listed(facts["columns"], 40),
        "Text": " + ".join(facts["text_columns"]),
        "Label": (facts["label_column"] or "none") + " (multi-label)" * facts["multilabel"],
        "Rows": f"{facts['rows']:,}, of which {facts['unlabelled']:,} have no label",
        "Characters": f"{lengths['min']:,} to {lengths['max']:,}, median {lengths['median']:,.0f}",
        "Repeats": f"{facts['repeats']:,}",
        "Test rows": facts["test_rows"],
    }
    for name, value in lines.items():
        if value:
            say(f"{name:<12}{value}")
    if counts := sorted(facts["labels"].items(), key=lambda pair: -pair[1]):
        say()
        rows = [(excerpt(label, 60), f"{n:,}", f"{n / facts['rows']:.1%}") for label, n in counts]
        print_table(["Label", "Rows", "Share"], rows[:_MOST_LABELS])
    if rarer := counts[_MOST_LABELS:]:
        say(f"--json lists {counted(len(rarer), 'rarer label')}.")
    say()
    first = facts["first_rows"]
    rows = [(row["row"], listed(row["labels"] or ()), excerpt(row["text"])) for row in first]
    print_table(["Row", "Label", "Text"], rows)
    if facts["notes"]:
        say("\n".join(["", *facts["notes"]]))
