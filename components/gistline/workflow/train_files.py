"""Files to a saved pipeline: hold some rows out, train, score, refit and save."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from gistline.data.dataset import Dataset
from gistline.data.inputs import Paths, path_list
from gistline.data.options import ReadOptions
from gistline.data.phrases import counted
from gistline.data.read import read_dataset, read_splits
from gistline.data.split import split
from gistline.errors import GistlineError
from gistline.pipeline.assembly import assemble
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.scoring import under_spacys_names
from gistline.pipeline.summary import record_label_rules, summary_of
from gistline.text.language import choose_language
from gistline.workflow.evaluate import Evaluation, evaluate_dataset
from gistline.workflow.fitting import Configs
from gistline.workflow.inputs import log_notes
from gistline.workflow.parts import need
from gistline.workflow.storage import check_destination, save_pipeline
from gistline.workflow.train import train_dataset

logger = logging.getLogger("gistline")


@dataclass(frozen=True)
class Training:
    """What to train. See `gistline.train` and `train_neural` for each option."""

    model: str = "ngrams"
    lang: str | None = None
    topics: int | str | None = None
    tune: bool = True
    seed: int = 0
    components: Configs = field(default_factory=dict)
    gpu_id: int = -1
    vectors: Path | None = None
    base_model: str | None = None
    epochs: int | None = None
    resume: bool = False

    def __post_init__(self) -> None:
        neural = {
            "--vectors": self.vectors,
            "--base-model": self.base_model,
            "--epochs": self.epochs,
            "--resume": self.resume,
        }
        if self.model == "ngrams" and (given := [name for name in neural if neural[name]]):
            raise GistlineError(f"The n-gram model has no use for {given[0]}. Choose a --model.")


class Trained(NamedTuple):
    nlp: Language
    held_out: Evaluation | None


def train_files(
    paths: Paths,
    output: Path,
    reading: ReadOptions,
    training: Training,
    *,
    test_paths: Sequence[Path] = (),
    test_share: float = 0.2,
    unlabelled_paths: Sequence[Path] = (),
) -> Trained:
    """Train on `paths` and save to `output`.

    The test rows are `test_paths`, or those that the input sets apart, or else `test_share` of it.
    Only in the last case does the n-gram model go on to learn from them.
    """
    inputs = [*map(Path, path_list(paths)), *test_paths, *unlabelled_paths]
    check_destination(output, inputs)
    dataset, test = read_splits(paths, reading)
    log_notes(dataset.notes)
    dataset.notes = []
    if test_paths:
        test = _read_beside(dataset, test_paths, reading)
    extra = _read_unlabelled(dataset, unlabelled_paths, reading)
    training = replace(training, lang=choose_language(training.lang, dataset.texts))
    train, refits = dataset, False
    if not dataset.label_counts():
        logger.info("There are no labels, so only topics are trained")
        test = None
    elif test is None:
        train, test = split(dataset, test_share, training.seed)
        log_notes(train.notes)
        refits = len(test) > 0 and training.model == "ngrams"

    if refits:
        nlp = _fit_classifier(train, training)
    else:
        nlp = _fit(_with_unlabelled(train, extra), training, output)
    held_out = evaluate_dataset(nlp, test) if test else None
    if refits:
        logger.info("Refitting on all %s, the held-out ones too", counted(len(dataset), "row"))
        nlp = _fit(_with_unlabelled(dataset, extra), _pinned(training, nlp), output)
    if held_out:
        _record_scores(nlp, held_out, refits)
    record_label_rules(nlp, reading)
    save_pipeline(nlp, output, inputs)
    if training.model != "ngrams":
        from gistline.pipeline.dense.runs import discard_checkpoints

        discard_checkpoints(_work_dir(output))
    return Trained(nlp, held_out)


def _read_beside(dataset: Dataset, paths: Sequence[Path], reading: ReadOptions) -> Dataset:
    """The test files, read as the training files were."""
    alike = replace(
        reading,
        balance=False,
        preferred_text=dataset.text_columns,
        preferred_label=dataset.label_column,
        known_labels=tuple(dataset.label_counts()),
    )
    test = read_dataset(paths, alike)
    log_notes(test.notes)
    if not (test.label_counts() and dataset.label_counts()):
        raise GistlineError("--test needs labels on both sides. Choose their column with --label.")
    if shared := sum(map(set(dataset.texts).__contains__, test.texts)):
        logger.warning("The training data also has %s of --test.", counted(shared, "text"))
    return test


def _read_unlabelled(dataset: Dataset, paths: Sequence[Path], reading: ReadOptions) -> list[str]:
    if not paths:
        return []
    options = ReadOptions(
        encoding=reading.encoding, ignore_labels=True, preferred_text=dataset.text_columns
    )
    extra = read_dataset(paths, options)
    log_notes(extra.notes)
    return extra.texts


def _with_unlabelled(dataset: Dataset, texts: list[str]) -> Dataset:
    labels = dataset.labels + [None] * len(texts)
    return replace(dataset, texts=dataset.texts + texts, labels=labels, rows=[], columns={})


def _fit_classifier(train: Dataset, training: Training) -> Language:
    """The held-out run, which has no use for topics."""
    components = dict(training.components)
    # A mistaken topic setting should be refused now, and not after this run.
    tagger = {"topics": training.topics or None, **components.pop("topic_tagger", {})}
    assemble(str(training.lang), {"topic_tagger": tagger})
    return train_dataset(
        train, training.lang, 0, training.tune, training.seed, components=components
    )


def _pinned(training: Training, tuned: Language) -> Training:
    """`training`, with the blend that the held-out run chose."""
    chosen = need(tuned, NgramTextcat).chosen
    textcat = {**training.components.get("ngram_textcat", {}), "settings": chosen}
    return replace(training, components={**training.components, "ngram_textcat": textcat})


def _fit(dataset: Dataset, training: Training, output: Path) -> Language:
    if training.model == "ngrams":
        return train_dataset(
            dataset,
            training.lang,
            training.topics,
            training.tune,
            training.seed,
            components=training.components,
        )
    from gistline.workflow.neural import train_neural

    return train_neural(
        dataset,
        training.model,
        lang=training.lang,
        topics=training.topics,
        seed=training.seed,
        gpu_id=training.gpu_id,
        vectors=training.vectors,
        base_model=training.base_model,
        epochs=training.epochs,
        resume=training.resume,
        work_dir=_work_dir(output),
        components=training.components,
    )


def _work_dir(output: Path) -> Path:
    return Path(f"{output}.checkpoints")


def _record_scores(nlp: Language, held_out: Evaluation, refitted: bool) -> None:
    scores = held_out.to_json(misclassified=False) | {"refitted": refitted}
    nlp.meta["gistline"] = summary_of(nlp) | {"held_out": scores}
    nlp.meta["performance"] = under_spacys_names(scores, held_out.multilabel)
