"""Trains the encoder's classifier from class names, unlabelled texts and any labels so far."""

import logging
import math
import re
from dataclasses import replace
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.calibration import USUAL_SLOPE, probabilities
from gistline.classify.classifier import Task
from gistline.classify.decision import Decision
from gistline.classify.folds import Folds
from gistline.classify.head import LinearHead
from gistline.classify.readout import FEWEST_TO_CALIBRATE, Readout
from gistline.classify.targets import Targets
from gistline.data.phrases import listed
from gistline.errors import GistlineError
from gistline.models.encoder.base_models import default_models, load_features
from gistline.models.encoder.centres import READABLE
from gistline.models.encoder.features import Features
from gistline.models.encoder.fitting import Memory, sample_rows, with_centres, within_budget
from gistline.models.encoder.mixture import fit_mixture, nearest_names
from gistline.models.encoder.model import EncoderClassifier
from gistline.models.encoder.sentiment import sentiment_descriptions
from gistline.models.encoder.spec import EncoderSpec
from gistline.models.encoder.tuning import Choice, fit_heads
from gistline.text.corpus import Corpus

logger = logging.getLogger("gistline")

# From this many labels, with this many for every class, the names have nothing to add.
_MANY_LABELS, _MANY_OF_A_CLASS = 500, 10
_FEWEST_TEXTS = 3
_POOL_TEXTS_A_CLASS, _SMALLEST_POOL, _LARGEST_POOL = 100, 2_000, 5_000
_GUESSED_TEXTS, _ENOUGH_HELD_OUT = 2_000, 1_000
_NAME_WEIGHT = 3.0
"""A class with no example has its name as one, which counts for this many."""


def needs_names(task: Task, spec: EncoderSpec) -> bool:
    """Whether the labels are too few to do without the classes' names."""
    if memory := getattr(task.previous, "memory", None):
        return bool(memory.pool)
    sizes = task.targets.matrix.doc_freq()
    if spec.classes and task.targets.multilabel and not sizes.all():
        missing = listed(np.array(task.targets.labels)[sizes == 0])
        raise GistlineError(
            "Some texts have several labels, so every class needs an example. "
            f"There is none of {missing}."
        )
    are_many = len(task.targets) >= _MANY_LABELS and sizes.min() >= _MANY_OF_A_CLASS
    return bool(spec.classes) and not (are_many or task.targets.multilabel)


def fit_named(task: Task, spec: EncoderSpec) -> EncoderClassifier:
    """A refit, or a fold of cross-validation, draws on the same unlabelled texts as the first."""
    previous: Any = task.previous
    memory = getattr(previous, "memory", None) or _first_memory(task, spec)
    rows = _rows_to_encode(task, memory.features, spec)
    labelled, targets = [task.corpus.texts[row] for row in rows], task.targets.take(rows)
    texts = [*labelled, *filterfalse(set(labelled).__contains__, memory.pool)]
    blocks = memory.encode(texts)
    name_blocks = _name_blocks(memory.features, targets.labels, dict(spec.classes))
    features = replace(memory.features, centres=blocks.mean(axis=0))
    names = replace(features, centres=name_blocks.mean(axis=0)).vectors(name_blocks)
    problem = _Problem(features.vectors(blocks), names, nearest_names(blocks, name_blocks), targets)
    memory.choice = Choice(tuple(range(features.shape[0])), problem.c)
    head = problem.solve(np.arange(len(targets)))
    if previous and targets.is_softmax:  # One temperature changes no answer, and is slow to find.
        readout = (
            previous.readout
            if previous.readout.decision.labels == targets.labels
            else _plain(targets)
        )
    else:
        readout = _calibrated(problem, labelled, spec.seed)
    classifier = EncoderClassifier(features, head, readout, memory=memory)
    scores = probabilities(head.margins(problem.vectors), multilabel=False)
    return with_centres(classifier, texts, blocks, scores.argmax(axis=1), spec.seed)


class _Problem(NamedTuple):
    """The vectors of the labelled texts and then of the others, and those of the names."""

    vectors: np.ndarray
    names: np.ndarray
    first_guess: np.ndarray
    targets: Targets

    @property
    def c(self) -> float:
        """The strength of logistic regression."""
        return min(1.5 * len(self.names), 30.0)

    def solve(self, rows: np.ndarray) -> LinearHead:
        """The head that knows the labels of `rows` alone.

        The mixture answers alone at first. As labels come, it gives way to a head that learns from
        them, and from the best guess for each unlabelled text at a small weight.
        """
        classes, known = len(self.names), self.targets.take(rows)
        examples = np.zeros_like(self.first_guess)
        examples[rows] = known.dense()
        mixture = fit_mixture(self.vectors, self.names, self.first_guess, examples)
        logits = mixture.margins(self.vectors)
        if self.targets.is_binary:
            mixture = LinearHead(np.diff(mixture.weights), np.diff(mixture.biases))
        if not len(rows):
            return mixture
        share = _mixture_share(known)
        others = np.delete(np.arange(len(self.vectors)), rows)[-_GUESSED_TEXTS:]
        guesses = self._guesses(rows, others, logits[others], share)
        has_example = examples.any(axis=0)
        weights = [
            np.ones(len(rows)),
            guesses.max(axis=1) * min((3 * classes + 75) / max(len(others), 1), 0.5),
            np.full(classes, _NAME_WEIGHT)[~has_example],
        ]
        answers = examples[rows].argmax(1), guesses.argmax(1), np.flatnonzero(~has_example)
        taught = Targets.exclusive(known.labels, np.concatenate(answers), np.concatenate(weights))
        vectors = np.concatenate(
            [self.vectors[rows], self.vectors[others], self.names[~has_example]]
        )
        (head,) = fit_heads(vectors, taught, [self.c])
        return LinearHead(
            share * mixture.weights + (1 - share) * head.weights,
            share * mixture.biases + (1 - share) * head.biases,
        )

    def _guesses(
        self, rows: np.ndarray, others: np.ndarray, logits: np.ndarray, share: float
    ) -> np.ndarray:
        """`others` × classes. A class with no example keeps what the mixture's `logits` give it."""
        known, guesses = self.targets.take(rows), probabilities(logits, multilabel=False)
        has_example = known.dense().any(axis=0)
        if has_example.sum() > 1:
            (head,) = fit_heads(self.vectors[rows], known, [self.c])
            margins = head.margins(self.vectors[others])
            margins = np.hstack([0 * margins, margins]) if known.is_binary else margins
            blended = ((0.5 + share) * logits + (1 - share) * margins)[:, has_example]
            left = guesses[:, has_example].sum(axis=1, keepdims=True)
            guesses[:, has_example] = left * probabilities(blended, multilabel=False)
        return guesses


def _mixture_share(known: Targets) -> float:
    """From 1 with no labels toward 0. It is a half at twenty labels more than there are classes."""
    return 1 / (1 + (len(known) / (len(known.labels) + 20)) ** 2)


def _first_memory(task: Task, spec: EncoderSpec) -> Memory:
    """The base models, and a sample of the distinct texts that is small enough to encode."""
    lang, labels = task.normalization.lang, task.targets.labels
    texts = [text for text in dict.fromkeys(task.all_texts.texts) if text.strip()]
    if len(texts) < _FEWEST_TEXTS:
        raise GistlineError("Classes are learned from texts, and there are too few. Give hundreds.")
    models = [spec.base_model] if spec.base_model else default_models(lang)
    if sentiment_descriptions(labels):
        models = models[:1]  # The second is better on subjects, and blurs opinions.
    features = load_features(models, lang, texts, spec.settings)
    size = int(np.clip(_POOL_TEXTS_A_CLASS * len(labels), _SMALLEST_POOL, _LARGEST_POOL))
    order = np.random.default_rng(spec.seed).permutation(len(texts))[:size]
    rows = within_budget(texts, features, order, spec.settings.training_pieces // 4)
    if len(rows) < len(texts):
        logger.info("The classes are learned from a sample of %s texts", f"{len(rows):,}")
    return Memory(features, pool=[texts[row] for row in rows])


def _name_blocks(
    features: Features, labels: tuple[str, ...], described: dict[str, str]
) -> np.ndarray:
    """Classes × blocks × width. A label that was not among the classes has only its name."""
    ready_made = [] if any(described.values()) else sentiment_descriptions(labels)
    wordings = ready_made or [
        (": ".join(filter(None, [_as_words(label), described.get(label)])),) for label in labels
    ]
    blocks = features.blocks(features.split([text for texts in wordings for text in texts]))
    return blocks.reshape(len(labels), -1, *features.shape).mean(axis=1)


def _as_words(label: str) -> str:
    """Give "lost card" for lost_card and for LostCard."""
    return re.sub(r"_+|(?<=[a-z])(?=[A-Z][a-z])", " ", label).strip().lower() or label


def _rows_to_encode(task: Task, features: Features, spec: EncoderSpec) -> np.ndarray:
    """All the labelled rows or, of a large corpus, a sample that has some of each class."""
    if not len(task.targets):
        return np.arange(0)
    return sample_rows(task, features, np.arange(0), spec)[0]


def _plain(targets: Targets) -> Readout:
    """A readout that claims nothing, for want of held-out labels."""
    base = np.zeros(len(targets.outputs), np.float32)
    # Among many classes, the mixture is far surer than it is right.
    slope = 1 - _mixture_share(targets) * (1 - 1 / math.log2(len(targets.labels)))
    return Readout(Decision(targets.labels, False), base, {}, READABLE, slope)


def _calibrated(problem: _Problem, texts: list[str], seed: int) -> Readout:
    """Calibrate on the labelled texts that were drawn at random, each held out in turn."""
    targets = problem.targets
    is_fair = ~targets.is_picked
    if is_fair.sum() < FEWEST_TO_CALIBRATE:
        return _plain(targets)
    folds = Folds(Corpus(texts), targets, seed)
    parts = folds.validation_parts(_ENOUGH_HELD_OUT / is_fair.mean())
    parts = [part[is_fair[part]] for part in parts if is_fair[part].any()]

    def margins(train: np.ndarray, unseen: np.ndarray) -> np.ndarray:
        # Picked rows are never scored, so every fold may learn from them.
        head = problem.solve(np.union1d(train, np.flatnonzero(~is_fair)))
        return head.margins(problem.vectors[unseen])

    logits = np.concatenate(folds.out_of_fold([margins], parts)[0])
    held_out = targets.take(np.concatenate(parts))
    readout = Readout.learn(logits / USUAL_SLOPE, held_out, targets, READABLE)
    return replace(readout, slope=readout.slope / USUAL_SLOPE)
