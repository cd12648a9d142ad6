"""Judges each text's label with a model that was trained without the text or its repeats."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import NamedTuple

import numpy as np

from gistline.classify.calibration import calibrate, probabilities
from gistline.classify.decision import Decision
from gistline.classify.targets import Targets
from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.models.ngrams.candidates import C_PATH, candidates
from gistline.models.ngrams.settings import Settings
from gistline.models.ngrams.tuning import FOLDS, Trial, choose_blend
from gistline.models.ngrams.validation import Folds
from gistline.pipeline.assembly import assemble
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.stopword_filter import wording_before
from gistline.text.corpus import Corpus
from gistline.workflow.parts import need

_PATH = C_PATH[:-1]  # Wrong labels call for more regularization, never for the least.
# A multi-label row has many chances to look wrong, so it takes 4 to 1 against one of its labels.
_MULTILABEL_ODDS = 4
_EDGE_CHARACTERS = 300


class Judged(NamedTuple):
    label_scores: np.ndarray
    """The probability of each text's label. For multi-label data, of its least likely yes or no."""
    doubts: np.ndarray
    """Log odds against the label: above zero where the model disagrees with it."""
    suggested: list[list[str]]


def out_of_fold_scores(dataset: Dataset, lang: str, seed: int) -> Judged:
    """Every row of `dataset` must be labelled."""
    targets = Targets.from_labels([row or () for row in dataset.labels], dataset.multilabel)
    nlp = assemble(lang, {"ngram_textcat": {"seed": seed}})  # It checks the language and the seed.
    wording = wording_before(need(nlp, NgramTextcat))
    folds = Folds(Corpus(dataset.texts), targets, wording, FOLDS, seed)
    if len(np.unique(folds.numbers)) < FOLDS:
        raise GistlineError(f"An audit needs at least {FOLDS} different labelled texts. Add more.")
    options = candidates(folds.corpus, targets, lang, {})
    blend = choose_blend([_trials(folds, settings, _PATH) for settings in options], targets)
    margins = [trial.margins for trial in blend]
    if folds.corpus.characters > 2 * _EDGE_CHARACTERS * len(dataset):
        margins += _edge_margins(folds, blend[0].settings)
    scores = probabilities(calibrate(margins, targets).apply(margins), targets.multilabel)
    return _judge(scores, targets)


def _edge_margins(folds: Folds, settings: Settings) -> list[np.ndarray]:
    """Second opinions from the openings and endings alone, where long texts make their point."""
    margins = []
    for edge in (slice(_EDGE_CHARACTERS), slice(-_EDGE_CHARACTERS, None)):
        # A copy keeps each text in its fold. The counts that it shares are empty between trials.
        edges = copy(folds)
        edges.corpus = Corpus([text[edge] for text in folds.corpus.texts])
        margins.append(_trials(edges, settings, [settings.C])[0].margins)
    return margins


def _trials(folds: Folds, settings: Settings, path: Sequence[float]) -> list[Trial]:
    """For each C, every text's margins from the fit that left its fold out."""
    folds.counted(settings)
    margins = np.empty((len(path), len(folds.targets), len(folds.targets.outputs)), np.float32)

    def fill(fold: int) -> None:
        margins[:, folds.rows(fold)] = folds.validate(settings, path, folds.rows(fold))

    folds.run([partial(fill, fold) for fold in range(FOLDS)])
    folds.forget_counts()
    return [Trial(settings.but(C=c), own) for c, own in zip(path, margins, strict=True)]


def _judge(scores: np.ndarray, targets: Targets) -> Judged:
    given = targets.dense()
    if targets.multilabel:
        own = np.where(given, scores, 1 - scores).min(axis=1)
        rival = (1 - own) / _MULTILABEL_ODDS
    else:
        own, rival = scores[given], np.where(given, 0, scores).max(axis=1)
    doubts = np.log(rival + 1e-12) - np.log(own + 1e-12)
    decision = Decision(
        targets.labels, targets.multilabel, at_least_one=bool(given.any(axis=1).all())
    )
    return Judged(own, doubts, decision.name(decision.choose(scores)))
