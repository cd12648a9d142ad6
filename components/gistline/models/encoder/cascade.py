"""How n-grams and the encoder share the work.

N-grams answer the long texts that they know well and are sure of. The others get a blend of both.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gistline.classify.calibration import USUAL_SLOPE, calibrate, probabilities
from gistline.classify.decision import learn_decision
from gistline.classify.targets import Targets

_AFFORDABLE = 0.002
"""The accuracy, or micro-F1, that leaving texts to the n-grams may cost."""
_AFFORDABLE_SHARE = 0.1
"""Nor may it cost more than this share of the encoder's gain, which is small for a rare label."""
_FEWEST_TO_CUT = 1_000


class Cascade(NamedTuple):
    """logits = ngram_share × the n-grams' logits + head_share × the head's margins + shift"""

    ngram_share: float
    head_share: float
    shift: float
    cut: float = 0.0
    """A text with less `doubt` than this keeps the n-grams' logits, and is not encoded."""
    shortest: float = 0
    """A text of fewer characters is always encoded. That is cheap, and its few words cannot show
    whether it is off the subject."""

    def is_long(self, texts: Sequence[str]) -> np.ndarray:
        """For each text, whether it is long enough to be left to the n-grams."""
        return np.array([len(text) >= self.shortest for text in texts], bool)

    def blend(self, ngram_logits: np.ndarray, head_margins: np.ndarray) -> np.ndarray:
        """Texts × outputs."""
        return self.ngram_share * ngram_logits + self.head_share * head_margins + self.shift

    def is_sure(self, ngram_logits: np.ndarray, multilabel: bool) -> np.ndarray:
        """For each text, whether the n-grams are sure enough."""
        return doubt(probabilities(ngram_logits, multilabel), multilabel) < self.cut


_USUAL_BLEND, _FEWEST_TO_BLEND = Cascade(0.5, 2.0, 0.0), 20


def doubt(scores: np.ndarray, multilabel: bool) -> np.ndarray:
    """The number of mistakes that each text's scores expect."""
    return np.minimum(scores, 1 - scores).sum(axis=1) if multilabel else 1 - scores.max(axis=1)


def learn_blend(ngram_logits: np.ndarray, head_margins: np.ndarray, targets: Targets) -> Cascade:
    """The shares with the least log loss on held-out texts. Every text is encoded."""
    # A text whose labels no other has cannot be got right, and says nothing about the shares.
    if (targets.dense() & (targets.matrix.doc_freq() > 1)).any(axis=1).sum() < _FEWEST_TO_BLEND:
        return _USUAL_BLEND
    (ngrams, head), shift, *_ = calibrate([ngram_logits / USUAL_SLOPE, head_margins], targets)
    return Cascade(float(ngrams / USUAL_SLOPE), float(head), shift)


def learn_cut(ngram_logits: np.ndarray, blended: np.ndarray, targets: Targets) -> float:
    """The largest cut whose cost on held-out texts is affordable.

    A few texts decide the measured cost, so the cost that the blend's own probabilities expect
    must be affordable too. With too few texts to measure so small a cost, all are encoded.
    """
    if len(targets) < _FEWEST_TO_CUT:
        return 0.0
    alone, together = (probabilities(x, targets.multilabel) for x in (ngram_logits, blended))
    decision = learn_decision(together, targets)
    known, right = targets.known(), targets.dense()
    chosen = decision.choose(together) & known
    changes = chosen.astype(np.float32) - (decision.choose(alone) & known)
    total = max(chosen.sum() + right.sum(), 1)
    f1 = 2 * (chosen & right).sum() / total
    doubts = doubt(alone, targets.multilabel)
    order = np.argsort(doubts, kind="stable")

    def gains(truth: np.ndarray) -> np.ndarray:
        """The first-order change in micro-F1 from encoding each text, the surest first."""
        return (changes * (2 * truth - f1)).sum(axis=1)[order] / total

    expected, measured = np.abs(gains(together)).cumsum(), gains(right).cumsum()
    limit = min(_AFFORDABLE, _AFFORDABLE_SHARE * expected[-1])
    skipped = np.flatnonzero((expected <= limit) & (measured <= _AFFORDABLE))
    return float(doubts[order[skipped[-1]]]) if len(skipped) else 0.0
