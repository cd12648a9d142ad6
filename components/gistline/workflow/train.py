"""Trains a pipeline on texts and labels, or on files with some rows held out to score it."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.data.inputs import Paths, path_list
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.data.read import read_dataset, read_splits
from gistline.data.split import split
from gistline.errors import GistlineError
from gistline.fitting import fit
from gistline.models.neural.spec import NetworkSpec
from gistline.models.registry import DEFAULT
from gistline.pipeline.assembly import to_pipeline
from gistline.runtime.evaluation import Evaluation
from gistline.runtime.model import Model
from gistline.runtime.spec import Components, Spec, make_spec
from gistline.workflow.cross_validation import cross_validate, wants_cross_validation
from gistline.workflow.evaluate import evaluate_dataset
from gistline.workflow.storage import check_destination, save_pipeline

logger = logging.getLogger("gistline")


def train(
    texts: Iterable[Any],
    labels: Iterable[Any] | None = None,
    lang: str | None = None,
    topics: int | str | None = None,
    tune: bool = True,
    seed: int = 0,
    *,
    model: str = DEFAULT,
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
    model: "ngrams", "vectors", "bilstm", "encoder" or "transformer".
    topic_model: "lda", or "clusters" of an encoder's vectors, which suit short texts.
    components: Config for each component by name, as in a `spacy train` config. For example
        `{"stopword_filter": {"add": ["movie"]}}`.
    """
    spec = make_spec(model, lang, topics, tune, seed, components, topic_model=topic_model)
    dataset = Dataset.from_values(texts, labels)
    dataset.log_notes()
    if labels is not None and len(dataset) and not dataset.label_counts():
        raise GistlineError("Every label is missing. For topics alone, pass labels=None.")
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
) -> tuple[Model, Evaluation | None]:
    """Train on `paths` and save to `output`. Gives the model and its held-out scores.

    The test rows are `test_paths`, or those that the input sets apart, or else `test_share` of it.
    Only in the last case does the model go on to learn from them, if it is cheap to refit.
    By default the share is a fifth, and a small dataset is cross-validated instead.
    """
    inputs = [*map(Path, path_list(paths)), *test_paths, *unlabelled_paths]
    check_destination(output, inputs)
    if isinstance(spec.classifier, NetworkSpec) and not spec.classifier.work_dir:
        spec = replace(spec, classifier=spec.classifier.but(work_dir=f"{output}.checkpoints"))
    dataset, test = read_splits(paths, reading)
    dataset.log_notes()
    if test_paths:
        test = _read_test_files(dataset, test_paths, reading)
    extra = _read_unlabelled(dataset, unlabelled_paths, reading)
    rows, refits = dataset, False
    by_folds = test is None and test_share is None and wants_cross_validation(dataset, spec)
    if test is None and any(dataset.labels) and not by_folds:
        rows, test = split(dataset, 0.2 if test_share is None else test_share, reading.seed)
        rows.log_notes()
        refits = bool(test and spec.classifier and spec.classifier.refits)
    model = fit(
        rows.with_unlabelled(extra), replace(spec, topics=None) if refits else spec, reading
    )
    held_out = evaluate_dataset(model, test) if test and model.classifier else None
    if by_folds:
        held_out = cross_validate(model, dataset, reading.seed)
    if refits:
        logger.info("Refitting on all %s, the held-out ones too", counted(len(dataset), "row"))
        spec = replace(spec, lang=model.lang)
        model = fit(dataset.with_unlabelled(extra), spec, reading, previous=model.classifier)
    if held_out:
        scores = held_out.to_json(misclassified=False) | {"refitted": refits or by_folds}
        model.record = model.record.but(held_out=scores)
    save_pipeline(model, output, inputs)
    if isinstance(spec.classifier, NetworkSpec):
        spec.classifier.discard_checkpoints()
    return model, held_out


def _read_test_files(dataset: Dataset, paths: Sequence[Path], reading: ReadOptions) -> Dataset:
    test = read_dataset(paths, dataset.reading_alike(reading))
    test.log_notes()
    if not (test.label_counts() and dataset.label_counts()):
        raise GistlineError("--test needs labels on both sides. Choose their column with --label.")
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
