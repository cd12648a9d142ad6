"""Scores a model on labelled texts or files, and saves the scores and the misclassified rows."""

import json
import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from gistline.classify.groups import score_groups
from gistline.data.atomic import PathLike
from gistline.data.dataset import Dataset
from gistline.data.fingerprint import was_trained_on
from gistline.data.inputs import Paths, path_list
from gistline.data.labels import merge_spellings
from gistline.data.options import ReadOptions
from gistline.data.outputs import check_output, output_file
from gistline.data.phrases import listed, log_notes
from gistline.data.read import read_splits
from gistline.data.write import write_table
from gistline.errors import GistlineError
from gistline.runtime.evaluation import Evaluation
from gistline.runtime.model import Model
from gistline.workflow.storage import AnyModel, as_model, reading_for

logger = logging.getLogger("gistline")

_NO_GROUP = "(blank)"


def evaluate(
    nlp: AnyModel, texts: Iterable[Any], labels: Iterable[Any], by: Iterable[Any] | None = None
) -> Evaluation:
    """Score `nlp` on texts that it was not trained on. A label that it lacks is always an error.

    by: A value for each text, such as its country. Each value's texts are also scored alone.
    """
    model, dataset = as_model(nlp), Dataset.from_values(texts, labels, any_values=True)
    dataset.labels = merge_spellings(dataset.labels, dataset.notes, model.labels)
    dataset.log_notes()
    return evaluate_dataset(model, dataset, by)


def evaluate_dataset(model: Model, dataset: Dataset, by: Iterable[Any] | None = None) -> Evaluation:
    """As `evaluate`, for data that has been read already."""
    if model.decision is None:
        raise GistlineError("This pipeline has no classifier to score. Train it on labelled texts.")
    check_labels(model.labels, dataset)
    groups = None if by is None else _groups_of_labelled_rows(dataset, by)
    scores = Evaluation.of(dataset, model.predict(dataset.texts), model.decision)
    if groups is None:
        return scores
    return replace(scores, groups=score_groups(groups, scores.outcomes.is_right))


def check_labels(known: list[str], dataset: Dataset) -> None:
    """Refuse data that has none of a model's `known` labels, and warn of any others in it."""
    if not (found := dataset.label_counts()):
        raise GistlineError("No text has a label to score against. Choose a column with --label.")
    unknown = sorted(found.keys() - known)
    if len(unknown) == len(found):
        raise GistlineError(
            f"The data's labels are {listed(found)}, but the pipeline's are "
            f"{listed(known)}. Choose another --label, or rename them with --map."
        )
    if unknown:
        logger.warning("Unknown to the pipeline, so always an error: %s.", listed(unknown))


def _groups_of_labelled_rows(dataset: Dataset, by: Iterable[Any]) -> list[tuple[str, ...]]:
    groups = Dataset.from_values(dataset.texts, by, any_values=True).labels
    rows = zip(groups, dataset.labels, strict=True)
    return [names or (_NO_GROUP,) for names, labels in rows if labels is not None]


def evaluate_files(
    model: Model,
    paths: Paths,
    reading: ReadOptions,
    output: PathLike | None = None,
    mistakes: PathLike | None = None,
    *,
    by: str | None = None,
    if_labelled: bool = False,
) -> Evaluation | None:
    """As `evaluate`, on files, of which `by` names a column. Saves the scores and the mistakes.

    With `if_labelled`, a pipeline of topics alone has no scores, and that is not an error.
    """
    scores, inputs = None, path_list(paths)
    for path in filter(None, (output, mistakes)):
        check_output(path, inputs)
    if if_labelled and model.decision is None:
        logger.info("The pipeline has topics alone, so there are no labels to score")
    else:
        dataset = read_test_rows(model, inputs, replace(reading, keep=(by,) if by else ()))
        scores = evaluate_dataset(model, dataset, dataset.columns[by] if by else None)
        if was_trained_on(dataset.texts, model.record.fingerprint):
            logger.warning("Many of these texts were trained on, so the scores are too high.")
    if scores and mistakes:
        write_mistakes(scores, mistakes, inputs)
    if output:
        values = scores.to_json(misclassified=False) if scores else {}
        with output_file(output, inputs) as draft:
            draft.write_text(json.dumps(values, indent=2) + "\n", encoding="utf-8")
    return scores


def read_test_rows(model: Model, paths: Paths, reading: ReadOptions) -> Dataset:
    """The rows that the input sets apart for testing, or else all of them."""
    rows, test = read_splits(paths, reading_for(model, reading))
    rows.log_notes()
    return test or rows


def write_mistakes(scores: Evaluation, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Save every misclassified row as a table."""
    columns = ["row", "text", "label", "predicted", "confidence"]
    rows = [
        [row, text, "|".join(labels), "|".join(predicted), round(float(confidence), 6)]
        for row, text, labels, predicted, confidence in scores.misclassified
    ]
    notes: list[str] = []
    with write_table(path, columns, inputs=inputs, notes=notes) as write:
        write(rows)
    log_notes(notes)
