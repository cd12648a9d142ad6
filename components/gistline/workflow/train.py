"""Trains a pipeline on texts and labels, or on files with some rows held out to score it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.data.inputs import Paths, path_list
from gistline.data.labels import merge_spellings
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted, listed
from gistline.data.read import read_dataset, read_splits
from gistline.data.split import split
from gistline.errors import GistlineError
from gistline.fitting import fit
from gistline.models.neural.spec import NetworkSpec
from gistline.pipeline.assembly import to_pipeline
from gistline.runtime.evaluation import Evaluation
from gistline.runtime.model import Model
from gistline.runtime.spec import Components, Spec, make_spec
from gistline.workflow.correct import Rows, compare_batches, correct, warn_of_conflicts
from gistline.workflow.cross_validation import (
    can_be_scored,
    cross_validate,
    score_earlier,
    wants_cross_validation,
)
from gistline.workflow.evaluate import evaluate_dataset
from gistline.workflow.storage import check_destination, save_pipeline

logger = logging.getLogger("gistline")

_TEST_NEEDS_LABELS = "--test needs labels on both sides. Choose their column with --label."


def train(
    texts: Iterable[Any],
    labels: Iterable[Any] | None = None,
    lang: str | None = None,
    topics: int | str | None = None,
    tune: bool = True,
    seed: int = 0,
    *,
    model: str | None = None,
    classes: str | Mapping[str, str] | Sequence[str] | None = None,
    corrections: Any = None,
    topic_model: str = "lda",
    components: Components | None = None,
) -> Language:
    """Train a pipeline.

    labels: One label a text, a list a text for multi-label data, or None for topics alone.
        A text whose label is missing still feeds the topics.
    lang: A spaCy language code. By default it is detected.
    topics: How many: a number, "auto", or 0 for no tagger. By default 10, or fewer if the
        corpus is small.
    tune: Whether to choose features and regularization by cross-validation.
    model: "ngrams", the default, or "vectors", "bilstm", "encoder" or "transformer".
    classes: Their names, or a dict from names to descriptions. These need no labels, and imply
        the encoder.
    corrections: A batch of labels, or a list of batches with the latest last. A batch is a
        filled-in sheet, a dict from texts to labels, or what `gistline.suggest` gave.
    topic_model: "lda", or "clusters" of an encoder's vectors, which suit short texts.
    components: Config for each component by name, as in a `spacy train` config. For example
        `{"stopword_filter": {"add": ["movie"]}}`.
    """
    spec = make_spec(
        model,
        lang,
        topics,
        tune,
        seed,
        components,
        topic_model=topic_model,
        classes=_listed(classes),
    )
    dataset = Dataset.from_values(texts, labels)
    dataset.log_notes()
    dataset.labels = merge_spellings(dataset.labels, [], _class_names(spec))
    rows = correct(Rows(dataset), corrections, ReadOptions(), _class_names(spec))
    if (
        labels is not None
        and len(dataset)
        and not (rows.train.label_counts() or _class_names(spec))
    ):
        raise GistlineError("Every label is missing. For topics alone, pass labels=None.")
    if rows.earlier:
        return to_pipeline(_fit_and_score(rows, [], ReadOptions(seed=seed), spec, None)[0])
    return to_pipeline(fit(dataset, spec))


def train_files(
    paths: Paths,
    output: Path,
    reading: ReadOptions,
    spec: Spec,
    *,
    test_paths: Sequence[Path] = (),
    test_share: float | None = None,
    unlabelled_paths: Sequence[Path] = (),
    corrections: Sequence[Path] = (),
) -> tuple[Model, Evaluation | None]:
    """Train on `paths` and save to `output`. Gives the model and its held-out scores.

    The test rows are `test_paths`, or those that the input sets apart, or else `test_share` of it.
    Only in the last case does the model go on to learn from them, if it is cheap to refit.
    By default the share is a fifth, and a small dataset is cross-validated instead.
    """
    inputs = [*map(Path, path_list(paths)), *test_paths, *unlabelled_paths, *corrections]
    check_destination(output, inputs)
    if isinstance(spec.classifier, NetworkSpec) and not spec.classifier.work_dir:
        spec = replace(spec, classifier=spec.classifier.but(work_dir=f"{output}.checkpoints"))
    classes = _class_names(spec)
    dataset, test = _read_training_files(paths, reading, classes)
    if test_paths:
        test = _read_test_files(dataset, test_paths, reading, classes)
    rows = correct(Rows(dataset, test), corrections, reading, classes)
    warn_of_conflicts(rows.train)
    if test_paths and not (rows.train.label_counts() or classes):
        raise GistlineError(_TEST_NEEDS_LABELS)
    extra = _read_unlabelled(dataset, unlabelled_paths, reading)
    model, held_out = _fit_and_score(rows, extra, reading, spec, test_share)
    save_pipeline(model, output, inputs)
    if isinstance(spec.classifier, NetworkSpec):
        spec.classifier.discard_checkpoints()
    return model, held_out


def _fit_and_score(
    given: Rows, extra: list[str], reading: ReadOptions, spec: Spec, test_share: float | None
) -> tuple[Model, Evaluation | None]:
    """The model, with its scores in its record. `extra` has more texts without labels."""
    dataset, test, earlier = given
    rows, refits = dataset, False
    by_folds = test is None and test_share is None and wants_cross_validation(dataset, spec)
    if test is None and any(dataset.labels) and can_be_scored(dataset, spec) and not by_folds:
        rows, test = split(dataset, 0.2 if test_share is None else test_share, reading.seed)
        rows.log_notes()
        refits = bool(test and spec.refits)
    model = fit(
        rows.with_unlabelled(extra), replace(spec, topics=None) if refits else spec, reading
    )
    held_out = None
    if by_folds:
        held_out = cross_validate(model, dataset, reading.seed, briefly=earlier is not None)
    elif test and any(test.labels) and model.classifier:
        held_out = evaluate_dataset(model, test)
    if refits:
        logger.info("Refitting on all %s, the held-out ones too", counted(len(dataset), "row"))
        spec = replace(spec, lang=model.lang)
        model = fit(dataset.with_unlabelled(extra), spec, reading, previous=model.classifier)
    if held_out:
        scores = held_out.to_json(misclassified=False) | {"refitted": refits or by_folds}
        model.record = model.record.but(held_out=scores)
    elif model.classifier and not can_be_scored(dataset, spec):
        logger.info(
            "There is no score, for want of labelled rows that were drawn at random. "
            "gistline suggest chooses rows to label."
        )
    if (
        held_out
        and earlier
        and spec.refits
        and (before := score_earlier(model, earlier, dataset, test, reading.seed))
    ):
        model.record = model.record.but(last_batch=compare_batches(before, held_out))
    return model, held_out


def _class_names(spec: Spec) -> tuple[str, ...]:
    return spec.classifier.class_names if spec.classifier else ()


def _listed(classes: Any) -> Any:
    """A NumPy array or a pandas column cannot say whether it is empty, as a list can."""
    return classes if classes is None or isinstance(classes, str | Mapping) else list(classes)


def _read_training_files(
    paths: Paths, reading: ReadOptions, classes: Sequence[str]
) -> tuple[Dataset, Dataset | None]:
    """A column that was only guessed to hold labels is ignored if it has none of the `classes`."""
    dataset, test = read_splits(paths, replace(reading, known_labels=tuple(classes)))
    found = dataset.label_counts()
    if len(classes) > 1 and found and found.keys().isdisjoint(classes) and not reading.label:
        dataset.notes.append(
            f'The labels in "{dataset.label_column}" ({listed(found, 3)}) are not among --classes, '
            "so they are ignored. To learn from them, give --label, and --map to rename them."
        )
        dataset = Dataset(
            dataset.texts,
            [None] * len(dataset),
            rows=dataset.rows,
            notes=dataset.notes,
            text_columns=dataset.text_columns,
        )
        test = None
    dataset.log_notes()
    return dataset, test


def _read_test_files(
    dataset: Dataset, paths: Sequence[Path], reading: ReadOptions, classes: Sequence[str]
) -> Dataset:
    known = (*classes, *dataset.label_counts())
    test = read_dataset(
        paths, replace(dataset.reading_alike(reading), known_labels=known, ignore_labels=False)
    )
    test.log_notes()
    if not test.label_counts():
        raise GistlineError(_TEST_NEEDS_LABELS)
    if shared := sum(map(set(dataset.texts).__contains__, test.texts)):
        logger.warning("The training data also has %s of --test.", counted(shared, "text"))
    return test


def _read_unlabelled(dataset: Dataset, paths: Sequence[Path], reading: ReadOptions) -> list[str]:
    if not paths:
        return []
    options = ReadOptions(encoding=reading.encoding, ignore_labels=True)
    extra = read_dataset(paths, dataset.reading_alike(options))
    extra.log_notes()
    return extra.texts
