"""Trains the frozen encoder's classifier: n-grams, a head on a bounded sample, their cascade."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gistline.classify.calibration import USUAL_SLOPE, probabilities
from gistline.classify.classifier import Task
from gistline.classify.folds import FOLDS, Folds
from gistline.classify.readout import Readout
from gistline.classify.targets import Targets, rows_by_label
from gistline.data.copies import first_copies
from gistline.models.encoder.base_models import USUAL_PIECES, default_models, load_features
from gistline.models.encoder.cascade import Cascade, learn_blend, learn_cut
from gistline.models.encoder.centres import READABLE, Centres, last_layers
from gistline.models.encoder.features import Features, Source
from gistline.models.encoder.model import EncoderClassifier
from gistline.models.encoder.spec import EncoderSpec
from gistline.models.encoder.tuning import Choice, Trial, choose_head, fit_heads
from gistline.models.ngrams.fitting import HeldOut, NoTerms, fit_blend
from gistline.models.ngrams.model import NgramClassifier
from gistline.models.ngrams.spec import NgramSpec
from gistline.text.corpus import Corpus

logger = logging.getLogger("gistline")

_INNER_DEPTHS = (0.5, 0.75)
_MANY_PIECES = 3 * USUAL_PIECES
_MOST_TEXTS = 20_000
_TEXTS_OF_EACH_LABEL = 10
_ENOUGH_HELD_OUT, _ENOUGH_MARGINS = 3_000, 300_000
_ENOUGH_FAMILIARITIES = 1_000
_PIECES_A_REPORT = 50_000
_SMALLEST_SCORE = 1e-6


@dataclass
class Memory:
    """What a fit leaves to a refit on more rows: its choice, and the texts that it encoded."""

    features: Features
    """All the blocks that there were to choose from."""
    blocks: dict[str, np.ndarray] = field(default_factory=dict)
    choice: Choice | None = None
    pool: list[str] = field(default_factory=list)
    """The sample of all texts that class names were learned from, if they were."""

    def encode(self, texts: list[str]) -> np.ndarray:
        """Texts × blocks × width. No text is encoded twice."""
        new = [text for text in dict.fromkeys(texts) if text not in self.blocks]
        sequences = self.features.split(new)
        steps = np.cumsum([len(ids) for ids in sequences[0]]) // _PIECES_A_REPORT
        for rows in filter(len, np.split(np.arange(len(new)), np.flatnonzero(np.diff(steps)) + 1)):
            blocks = self.features.blocks([[ids[row] for row in rows] for ids in sequences])
            self.blocks.update(zip((new[row] for row in rows), blocks, strict=True))
            logger.info("Encoded %s of %s texts", f"{rows[-1] + 1:,}", f"{len(new):,}")
        return np.stack([self.blocks[text] for text in texts])


def fit_frozen(task: Task, spec: EncoderSpec) -> EncoderClassifier:
    """A refit keeps the layers, the strength, the cascade and the readout that were chosen."""
    previous: Any = task.previous
    memory = getattr(previous, "memory", None) or Memory(_candidates(task, spec))
    ngrams, unseen = _fit_ngrams(task, spec.seed)
    keeps_choices = memory.choice and previous.readout.decision.labels == task.targets.labels
    was_encoded = np.flatnonzero([text in memory.blocks for text in task.corpus.texts])
    preferred = was_encoded if keeps_choices else unseen.rows
    rows, drawn = sample_rows(task, memory.features, preferred, spec)
    texts, targets = [task.corpus.texts[row] for row in rows], task.targets.take(rows)
    blocks = memory.encode(texts)
    if keeps_choices:
        cascade, readout = previous.cascade, previous.readout
    else:
        # Only texts drawn at random are a fair test, and the n-grams must have held them out.
        places = np.full(len(task.targets), -1)
        places[unseen.rows] = np.arange(len(unseen.rows))
        folds = Folds(Corpus(texts), targets, spec.seed)
        parts = _validation_parts(folds, np.isin(rows, drawn) & (places[rows] >= 0), targets)
        trial = _choose(memory.features, blocks, targets, folds, parts)
        held_out = rows[np.concatenate(parts)]
        logits = unseen.logits[places[held_out]]
        cascade, readout = _combine(logits, trial, held_out, task, spec)
        memory = replace(memory, choice=trial.choice)
    assert memory.choice
    blocks = blocks[:, memory.choice.blocks]
    features = memory.features.only(memory.choice.blocks, blocks.mean(axis=0))
    logger.info("Encoder: %s, with C = %g", features.describe(), memory.choice.c)
    (head,) = fit_heads(features.vectors(blocks), targets, [memory.choice.c])
    classifier = EncoderClassifier(features, head, readout, ngrams, cascade, memory=memory)
    return with_centres(classifier, texts, blocks, targets.strata(), spec.seed)


def with_centres(
    classifier: EncoderClassifier,
    texts: Sequence[str],
    blocks: np.ndarray,
    groups: np.ndarray,
    seed: int,
) -> EncoderClassifier:
    """Add the centres of `texts`, and the familiarity that each had when it was held out."""
    rows = np.array([row for row in first_copies(texts) if texts[row].strip()], int)
    layers, groups = last_layers(classifier.features, blocks[rows]), groups[rows]
    folds, held_out = np.random.default_rng(seed).permutation(len(rows)) % FOLDS, np.zeros(0)
    for fold in range(FOLDS):
        if len(held_out) < _ENOUGH_FAMILIARITIES and (
            others := Centres.learn(layers[folds != fold], groups[folds != fold], seed)
        ):
            held_out = np.append(held_out, others.familiarity(layers[folds == fold]))
    readout = classifier.readout.familiar_with(held_out)
    return replace(classifier, readout=readout, centres=Centres.learn(layers, groups, seed))


def out_of_fold_scores(task: Task, spec: EncoderSpec) -> np.ndarray:
    """Texts × labels, from the blend. Every text is encoded."""
    texts, targets = list(task.corpus.texts), task.targets
    memory, folds = Memory(_candidates(task, spec)), Folds(Corpus(texts), targets, spec.seed)
    parts = folds.all_parts()
    trial = _choose(memory.features, memory.encode(texts), targets, folds, parts)
    head_margins = trial.margins[np.argsort(np.concatenate(parts))]
    scores = NgramClassifier.out_of_fold_scores(task, NgramSpec(seed=spec.seed))
    scores = scores[:, targets.outputs].clip(_SMALLEST_SCORE, 1 - _SMALLEST_SCORE)
    logits = np.log(scores if targets.is_softmax else scores / (1 - scores))
    blended = learn_blend(logits, head_margins, targets).blend(logits, head_margins)
    return probabilities(blended, targets.multilabel)


def _fit_ngrams(task: Task, seed: int) -> tuple[NgramClassifier | None, HeldOut]:
    """A handful of texts may share no term. The encoder then works alone."""
    try:
        members, readout, unseen = fit_blend(task, NgramSpec(seed=seed))
    except NoTerms:
        shape = len(task.targets), len(task.targets.outputs)
        return None, HeldOut(np.arange(len(task.targets)), np.zeros(shape, np.float32))
    return NgramClassifier(members, readout), unseen


def _candidates(task: Task, spec: EncoderSpec) -> Features:
    """Three layers of the first base model.

    A small corpus affords more pieces of each long text, and the second model's last layer too.
    """
    settings, lang, texts = spec.settings, task.normalization.lang, task.corpus.texts
    first, *others = [spec.base_model] if spec.base_model else default_models(lang)
    features = load_features([first], lang, texts, settings)
    ((encoder, (depth,)),) = features.sources
    layers = sorted({max(round(share * depth), 1) for share in _INNER_DEPTHS} | {depth})
    features = replace(features, sources=(Source(encoder, tuple(layers)),))
    longer = replace(features, max_pieces=settings.max_pieces or _MANY_PIECES)

    def fits(pieces: int) -> bool:
        return len(within_budget(task.corpus.texts, longer, np.arange(len(texts)), pieces)) == len(
            texts
        )

    if not fits(settings.training_pieces):
        return features
    if not (others and fits(settings.training_pieces // 2)):
        return longer
    second = load_features(others, lang, texts, settings.but(prefix=None))
    return replace(longer, sources=longer.sources + second.sources)


def sample_rows(
    task: Task, features: Features, preferred: np.ndarray, spec: EncoderSpec
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to encode, and those of them that were drawn at random, `preferred` ones first.

    The rest are a few texts of each label that the draw left short.
    """
    generator, budget = np.random.default_rng(spec.seed), spec.settings.training_pieces
    order = generator.permutation(len(task.corpus))
    order = order[np.argsort(~np.isin(order, preferred), kind="stable")]
    drawn = within_budget(task.corpus.texts, features, order, budget)
    is_drawn = np.isin(np.arange(len(order)), drawn)
    short = [
        generator.permutation(rows[~is_drawn[rows]])[:missing]
        for rows in rows_by_label(task.targets.matrix)
        if (missing := _TEXTS_OF_EACH_LABEL - is_drawn[rows].sum()) > 0
    ]
    # Each label's first text comes before any label's second.
    ranks = np.concatenate([np.arange(len(rows)) for rows in [*short, drawn[:0]]])
    extra = np.concatenate([*short, drawn[:0]])[np.argsort(ranks, kind="stable")]
    rows = np.union1d(drawn, within_budget(task.corpus.texts, features, extra, budget // 4))
    if len(rows) < len(order):
        logger.info("The encoder learns from a sample of %s texts", f"{len(rows):,}")
    return rows, drawn


def within_budget(
    texts: Sequence[str], features: Features, rows: np.ndarray, pieces: int
) -> np.ndarray:
    """The first of `rows`, until their texts have that many word pieces."""
    word_pieces = features.sources[0].encoder.pieces
    for count, row in enumerate(rows):
        if pieces <= 0 or count == _MOST_TEXTS:
            return rows[:count]
        pieces -= len(features.cut(*word_pieces.split([texts[row]])))
    return rows


def _validation_parts(folds: Folds, is_usable: np.ndarray, targets: Targets) -> list[np.ndarray]:
    enough = min(_ENOUGH_HELD_OUT, _ENOUGH_MARGINS / len(targets.outputs)) / is_usable.mean()
    return [
        rows[is_usable[rows]] for rows in folds.validation_parts(enough) if is_usable[rows].any()
    ]


def _choose(
    features: Features, blocks: np.ndarray, targets: Targets, folds: Folds, parts: list[np.ndarray]
) -> Trial:
    logger.info("Cross-validating the encoder's layers")
    units = replace(features, centres=blocks.mean(axis=0)).vectors(blocks).reshape(blocks.shape)
    return choose_head(units, len(features.sources[0].layers), targets, folds, parts)


def _combine(
    ngram_logits: np.ndarray, trial: Trial, rows: np.ndarray, task: Task, spec: EncoderSpec
) -> tuple[Cascade, Readout]:
    """Blend, cut and calibrate on the held-out `rows`."""
    held_out, texts = task.targets.take(rows), [task.corpus.texts[row] for row in rows]
    cascade = learn_blend(ngram_logits, trial.margins, held_out)
    cascade = cascade._replace(shortest=spec.settings.short_text)
    logits = cascade.blend(ngram_logits, trial.margins)
    if spec.settings.cascade:
        cascade = cascade._replace(cut=learn_cut(ngram_logits, logits, held_out))
    is_sure = cascade.is_sure(ngram_logits, held_out.multilabel) & cascade.is_long(texts)
    logits[is_sure] = ngram_logits[is_sure]
    logger.info(
        "Cascade: n-grams answer %.0f%% of the held-out texts, and the encoder reads %.0f%%",
        100 * is_sure.mean(),
        100 - 100 * is_sure.mean(),
    )
    readout = Readout.learn(logits / USUAL_SLOPE, held_out, task.targets, READABLE)
    validation = readout.validation | {"encoded_share": float(1 - is_sure.mean())}
    return cascade, replace(readout, slope=readout.slope / USUAL_SLOPE, validation=validation)
