"""Scores each text with n-gram models that were trained without the text or its copies."""

import numpy as np

from gistline.classify.calibration import calibrate, probabilities
from gistline.classify.classifier import Task
from gistline.classify.folds import Folds
from gistline.models.ngrams.candidates import SHORT_C_PATH, candidates
from gistline.models.ngrams.tuning import choose_blend
from gistline.models.ngrams.validation import Validator
from gistline.text.corpus import Corpus

_EDGE_CHARACTERS = 300


def out_of_fold_scores(task: Task, seed: int) -> np.ndarray:
    """Texts × labels. Wrong labels call for more regularization, so the largest C is not tried."""
    corpus, targets, normalization = task.corpus, task.targets, task.normalization
    folds = Folds(corpus, targets, seed)
    parts = folds.all_parts()
    rows = np.concatenate(parts)
    held_out = targets.take(rows)
    paths = [
        Validator(corpus, targets, normalization, folds).trials([settings], parts, SHORT_C_PATH)[0]
        for settings in candidates(corpus, targets, normalization.lang, {})
    ]
    blend = choose_blend(paths, held_out)
    # Long texts make their point in their openings and endings, so those get models of their own.
    if corpus.characters > 2 * _EDGE_CHARACTERS * len(corpus):
        for edge in (slice(_EDGE_CHARACTERS), slice(-_EDGE_CHARACTERS, None)):
            edges = Corpus([text[edge] for text in corpus.texts])
            validator = Validator(edges, targets, normalization, folds)
            blend += validator.trials([blend[0].settings], parts)[0]
    margins = [trial.margins for trial in blend]
    scores = probabilities(calibrate(margins, held_out).apply(margins), targets.multilabel)
    return scores[np.argsort(rows)]
