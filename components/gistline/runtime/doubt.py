"""Why a person should look at a text, and what the user is told of a whole file's doubts."""

import logging
from collections import Counter

from gistline.classify.familiarity import UNFAMILIAR_SHARE
from gistline.classify.intervals import wilson_interval
from gistline.data.phrases import counted

logger = logging.getLogger("gistline")

BLANK, UNFAMILIAR, UNSURE = DOUBTS = ("blank", "unfamiliar", "unsure")
USUAL_CERTAINTY = 0.6
"""Where no cut-off is given, a text with less `Decision.certainty` is unsure."""
_DRIFT_SHARE = 0.1
"""Over three times the share of unfamiliar texts that training leads us to expect."""
_FEWEST_TO_WARN = 5

Doubts = Counter[str | None]
"""How many rows have each doubt. Those with none are counted under None."""


def doubt_of(is_blank: bool, familiarity: float, least: float, is_unsure: bool) -> str | None:
    """The first of `DOUBTS` that holds. `least` is the familiarity of an ordinary text."""
    if is_blank:
        return BLANK
    if familiarity < least or not familiarity:
        return UNFAMILIAR
    return UNSURE if is_unsure else None


def log_doubts(doubts: Doubts) -> None:
    """Tell the user the counts, and warn of drift."""
    if doubts:
        counts = ", ".join(f"{doubts[doubt]:,} {doubt}" for doubt in DOUBTS)
        logger.info("%s without doubt; %s", counted(doubts[None], "row"), counts)
    warn_of_drift(doubts)


def warn_of_drift(doubts: Doubts) -> None:
    """Warn if far more texts are unfamiliar than in training, and more than chance explains."""
    texts = doubts.total() - doubts[BLANK]
    if doubts[UNFAMILIAR] < _FEWEST_TO_WARN:
        return
    if wilson_interval(share := doubts[UNFAMILIAR] / texts, texts)[0] > _DRIFT_SHARE:
        logger.warning(
            "%.0f%% of the texts are unfamiliar, against about %.0f%% in training. Check that this "
            "is the right file and text column. If so, the data has drifted: label some of it "
            "(gistline suggest) and train again.",
            100 * share,
            100 * UNFAMILIAR_SHARE,
        )
