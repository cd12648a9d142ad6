"""Prints a recipe's figures as they come, beside the known ones, and saves them as JSON."""

import json
from pathlib import Path

from gistline.data.outputs import check_output, output_file

Value = float | int | str


class Figures:
    """The figures of one recipe's run."""

    def __init__(self, output: Path, known_for: str) -> None:
        """`known_for` names the corpus on which the known figures were found."""
        output.mkdir(parents=True, exist_ok=True)
        self._path = output / "figures.json"
        check_output(self._path)
        self._figures: dict[str, dict[str, Value | None]] = {}
        print(f"The known figures are for {known_for}.")

    def add(self, name: str, value: Value, known: Value | None = None) -> None:
        """Print one figure and save them all."""
        beside = "" if known is None else f"  (known: {_format(known, 'g')})"
        print(f"{name:<52} {_format(value, '.3f')}{beside}", flush=True)
        self._figures[name] = {"value": value, "known": known}
        with output_file(self._path) as staged:
            staged.write_text(json.dumps(self._figures, indent=2) + "\n", encoding="utf-8")


def _format(value: Value, fraction: str) -> str:
    if isinstance(value, str):
        return value
    return format(value, "," if isinstance(value, int) else fraction)
