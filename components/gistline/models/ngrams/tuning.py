"""Chooses C for each candidate and a blend of them, by their log loss on held-out texts."""

from collections.abc import Sequence

import numpy as np

from gistline.classify.calibration import calibrate
from gistline.classify.targets import Targets
from gistline.models.ngrams.validation import Trial
from gistline.native.threads import in_parallel

# Each member slows prediction, so it has to cut the loss by this share, and by this much.
_WORTHWHILE_GAIN = 0.01
_NOTICEABLE_GAIN = 0.002
_LEAST_FIRST_SHARE = 0.1


def choose_blend(paths: Sequence[Sequence[Trial]], targets: Targets) -> list[Trial]:
    """From each candidate's trials along C, the members to keep, with their shares."""

    def loss(trials: Sequence[Trial]) -> float:
        return calibrate([trial.margins for trial in trials], targets).loss

    remaining = in_parallel(lambda path: min(path, key=lambda trial: loss([trial])), paths)
    blend: list[Trial] = []
    lowest = np.inf
    while remaining:
        # The first member measures a text's share of known words, so it must read words.
        words = [trial for trial in remaining if trial.settings.tokens != "characters"]
        options = remaining if blend or not words else words
        losses = in_parallel(lambda trial: loss([*blend, trial]), options)
        if min(losses) > min(lowest * (1 - _WORTHWHILE_GAIN), lowest - _NOTICEABLE_GAIN):
            break
        lowest = min(losses)
        blend.append(options[losses.index(lowest)])
        remaining = [trial for trial in remaining if trial is not blend[-1]]
    slopes = calibrate([trial.margins for trial in blend], targets).slopes
    slopes[0] = max(slopes[0], _LEAST_FIRST_SHARE * slopes.sum())
    shares = np.round(slopes / slopes.sum(), 2)
    return [
        Trial(trial.settings.but(share=float(share)), trial.margins)
        for trial, share in zip(blend, shares, strict=True)
        if share > 0
    ]
