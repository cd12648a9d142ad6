"""Compares two classifiers on the same texts: their scores, their answers, speed and size."""

import json
import logging
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from gistline.classify.intervals import paired_difference_interval
from gistline.data.atomic import PathLike
from gistline.data.dataset import Dataset
from gistline.data.fingerprint import was_trained_on
from gistline.data.inputs import Paths, path_list
from gistline.data.labels import merge_spellings
from gistline.data.options import ReadOptions
from gistline.data.outputs import check_output
from gistline.data.phrases import counted, log_notes
from gistline.data.read import read_dataset
from gistline.data.write import write_table
from gistline.errors import GistlineError
from gistline.runtime.evaluation import Evaluation, answer_labels
from gistline.runtime.model import Model
from gistline.runtime.prediction import Prediction
from gistline.workflow.evaluate import check_labels, read_test_rows
from gistline.workflow.storage import AnyModel, as_model, find_folder, load, reading_for

logger = logging.getLogger("gistline")

_WINNERS = {(True, True): "both", (True, False): "A", (False, True): "B", (False, False): "neither"}
_SCORES_IN_JSON = ("accuracy", "accuracy_interval", "macro_f1", "micro_f1", "ratings")


class Contender(NamedTuple):
    """How one of the two models did."""

    prediction: Prediction
    scores: Evaluation | None
    """None if no text has a label."""
    texts_per_second: float
    bytes: int | None
    """The size of its saved files. None for a model that was not given as a folder or a name."""
    saw_the_texts: bool
    """Whether it was trained on many of the texts."""

    def to_json(self) -> dict[str, Any]:
        """Its headline scores, speed and size."""
        scores = self.scores.to_json(misclassified=False) if self.scores else {}
        values = {key: scores[key] for key in _SCORES_IN_JSON if key in scores}
        return values | {key: getattr(self, key) for key in self._fields[2:]}


class LabelChange(NamedTuple):
    """One label's F1 under each model."""

    label: str
    texts: int
    f1_a: float
    f1_b: float


class ChangedRow(NamedTuple):
    """A row that the two models answer differently."""

    row: int | str
    text: str
    label: list[str] | None
    predicted_a: list[str]
    confidence_a: float
    predicted_b: list[str]
    confidence_b: float
    right: str | None
    """Whose answer is right: "A", "B", "both" or "neither". None for an unlabelled row."""


@dataclass(frozen=True)
class Comparison:
    """Model B against model A. Without labels there is no difference, and `labels` is empty."""

    texts: int
    a: Contender
    b: Contender
    agreement: float
    """The share of all the texts to which both give the same answer."""
    changed: list[ChangedRow]
    difference: float | None = None
    """B's accuracy less A's."""
    difference_interval: tuple[float, float] | None = None
    """Its 95% interval, which takes into account that both answered the same texts."""
    only_a_right: int | None = None
    only_b_right: int | None = None
    labels: Sequence[LabelChange] = ()
    """From the largest gain to the largest loss."""

    @property
    def verdict(self) -> str:
        """One sentence on whether B is really better."""
        if self.difference is None or self.difference_interval is None:
            texts = f"{self.agreement:.1%} of {counted(self.texts, 'text')}"
            return f"A and B agree on {texts}; it takes labels to tell which is better."
        if seen := [name for name, side in (("A", self.a), ("B", self.b)) if side.saw_the_texts]:
            return (
                f"{' and '.join(seen)} learned from many of these texts, so it takes other texts "
                "to tell which is better."
            )
        if not self.changed:
            return "B is no better or worse than A here: their answers are all the same."
        low, high = self.difference_interval
        size = f"{100 * self.difference:+.1f} points of accuracy"
        size += f" (95% interval {100 * low:+.1f} to {100 * high:+.1f})"
        if low > 0 or high < 0:
            return f"B is really {'better' if low > 0 else 'worse'} than A: {size}."
        return f"B is not clearly better or worse than A: {size} may be chance."

    def to_json(self) -> dict[str, Any]:
        """Everything but the changed rows, which are only counted."""
        return vars(self) | {
            "a": self.a.to_json(),
            "b": self.b.to_json(),
            "changed": len(self.changed),
            "difference_interval": self.difference_interval and list(self.difference_interval),
            "labels": [change._asdict() for change in self.labels],
            "verdict": self.verdict,
        }


class _Entrant(NamedTuple):
    model: Model
    bytes: int | None


def compare(
    a: AnyModel | PathLike,
    b: AnyModel | PathLike,
    texts: Iterable[Any],
    labels: Iterable[Any] | None = None,
) -> Comparison:
    """Compare two models, or the folders of two, on texts that neither was trained on."""
    first, second = _enter(a, "A"), _enter(b, "B")
    dataset = Dataset.from_values(texts, labels, any_values=True)
    return _compare(first, second, dataset, dataset.texts)


def compare_files(
    a: PathLike, b: PathLike, paths: Paths, reading: ReadOptions, output: PathLike | None = None
) -> Comparison:
    """As `compare`, on files whose labels are read by A's rules. `output` gets changed rows."""
    inputs = path_list(paths)
    if output:
        check_output(output, inputs)
    first, second = _enter(a, "A"), _enter(b, "B")
    dataset = read_test_rows(first.model, inputs, reading)
    found = dataset.label_counts().keys()
    if found and not reading.label and found.isdisjoint(first.model.labels + second.model.labels):
        logger.warning("Neither model knows those labels, so the texts count as unlabelled.")
        dataset = replace(dataset, labels=[None] * len(dataset))
    texts_of_b, columns = dataset.texts, second.model.record.text_columns
    if columns not in ((), first.model.record.text_columns) and "-" not in map(str, inputs):
        other = read_dataset(inputs, reading_for(second.model, replace(reading, label="none")))
        by_row = dict(zip(other.rows, other.texts, strict=True))
        if other.text_columns != dataset.text_columns:
            logger.info('B reads "%s", as it did in training.', " + ".join(other.text_columns))
            texts_of_b = [by_row.get(row, "") for row in dataset.rows]
    comparison = _compare(first, second, dataset, texts_of_b)
    if output:
        _write_changes(comparison, output, inputs)
    return comparison


def _enter(given: AnyModel | PathLike, name: str) -> _Entrant:
    if isinstance(given, str | os.PathLike):
        entrant = _Entrant(load(str(given)), _saved_size(find_folder(str(given))))
    else:
        entrant = _Entrant(as_model(given), None)
    if entrant.model.decision is None:
        raise GistlineError(f"Model {name} has no classifier to compare. Train it on labels.")
    return entrant


def _saved_size(folder: Path) -> int:
    """The bytes of the pipeline's own files, without any that the user keeps beside them."""
    components = json.loads((folder / "meta.json").read_bytes()).get("components", [])
    parts = [
        folder / name for name in ("config.cfg", "meta.json", "tokenizer", "vocab", *components)
    ]
    paths = (path for part in parts for path in (part, *part.rglob("*")))
    return sum(path.stat().st_size for path in paths if path.is_file())


def _compare(
    first: _Entrant, second: _Entrant, dataset: Dataset, texts_of_b: list[str]
) -> Comparison:
    if not len(dataset):
        raise GistlineError("There are no texts to compare the models on. Give at least one.")
    known = second.model.labels + first.model.labels
    dataset.labels = merge_spellings(dataset.labels, dataset.notes, known)
    dataset.log_notes()
    a = _run(first, dataset, first.model.labels)
    b = _run(second, replace(dataset, texts=texts_of_b), first.model.labels)
    answers_a, answers_b = (map(answer_labels, side.prediction.predicted) for side in (a, b))
    winners: dict[int, str] = {}
    if a.scores and b.scores:
        rows = (row for row, labels in enumerate(dataset.labels) if labels is not None)
        outcomes = zip(rows, a.scores.outcomes.is_right, b.scores.outcomes.is_right, strict=True)
        winners = {row: _WINNERS[bool(by_a), bool(by_b)] for row, by_a, by_b in outcomes}
    changed = [
        ChangedRow(
            dataset.rows[row],
            dataset.texts[row],
            None if (labels := dataset.labels[row]) is None else list(labels),
            by_a,
            round(float(a.prediction.confidence[row]), 6),
            by_b,
            round(float(b.prediction.confidence[row]), 6),
            winners.get(row),
        )
        for row, (by_a, by_b) in enumerate(zip(answers_a, answers_b, strict=True))
        if set(by_a) != set(by_b)
    ]
    comparison = Comparison(len(dataset), a, b, 1 - len(changed) / len(dataset), changed)
    if not (a.scores and b.scores):
        return comparison
    only_a, only_b = (list(winners.values()).count(name) for name in "AB")
    return replace(
        comparison,
        difference=(only_b - only_a) / len(winners),
        difference_interval=paired_difference_interval(only_b, only_a, len(winners)),
        only_a_right=only_a,
        only_b_right=only_b,
        labels=_label_changes(a.scores, b.scores),
    )


def _run(entrant: _Entrant, dataset: Dataset, spellings: list[str]) -> Contender:
    """Predict and score. A label that differs from one of `spellings` only in form takes it."""
    model, is_labelled = entrant.model, any(dataset.labels)
    assert model.decision
    alike = merge_spellings([(label,) for label in model.labels], [], spellings)
    names = {label: row[0] for label, row in zip(model.labels, alike, strict=True) if row}
    if is_labelled:
        check_labels(list(names.values()), dataset)
    model.warm_up()
    start = time.perf_counter()
    prediction = model.predict(dataset.texts)
    speed = len(dataset) / (time.perf_counter() - start)
    predicted = [
        [names[label] for label in answer] if isinstance(answer, list) else names.get(answer)
        for answer in prediction.predicted
    ]
    prediction = replace(prediction, labels=list(names.values()), predicted=predicted)
    scores = Evaluation.of(dataset, prediction, model.decision) if is_labelled else None
    saw_the_texts = was_trained_on(dataset.texts, model.record.fingerprint)
    return Contender(prediction, scores, speed, entrant.bytes, saw_the_texts)


def _label_changes(a: Evaluation, b: Evaluation) -> list[LabelChange]:
    changes = [
        LabelChange(label, int(row["support"]), row["f1"], b.per_label[label]["f1"])
        for label, row in a.per_label.items()
        if row["support"]
    ]
    return sorted(changes, key=lambda change: change.f1_a - change.f1_b)


def _write_changes(comparison: Comparison, path: PathLike, inputs: Iterable[PathLike]) -> None:
    skipped = () if comparison.a.scores else ("label", "right")
    columns = [name for name in ChangedRow._fields if name not in skipped]
    cells = ([getattr(row, name) for name in columns] for row in comparison.changed)
    notes: list[str] = []
    with write_table(path, columns, inputs=inputs, notes=notes) as write:
        write(
            [["|".join(cell) if isinstance(cell, list) else cell for cell in row] for row in cells]
        )
    log_notes(notes)
