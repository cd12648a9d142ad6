"""Trains the classifier: validate, choose, fit on everything, calibrate."""

import logging
from collections.abc import Sequence

import numpy as np

from gistline.classify.calibration import Tail, calibrate_with_tail, probabilities
from gistline.classify.candidates import C_PATH, candidates
from gistline.classify.decision import Decision, learn_decision, micro_f1
from gistline.classify.familiarity import content_flags, enough_share, known_shares
from gistline.classify.folds import Fit, Folds
from gistline.classify.learners import fit_path
from gistline.classify.model import Classifier, Member
from gistline.classify.plan import Plan
from gistline.classify.settings import Settings
from gistline.classify.truth import Truth
from gistline.classify.tuning import FOLDS, Trial, choose_blend, held_out_parts
from gistline.errors import GistlineError
from gistline.features.spilling import spilled
from gistline.native.threads import in_parallel
from gistline.text.corpus import Corpus
from gistline.text.view import Wording

logger = logging.getLogger("gistline")
_NO_ROWS = np.empty(0, np.int64)


def fit_classifier(corpus: Corpus, truth: Truth, wording: Wording, plan: Plan) -> Classifier:
    sample = corpus.sample_rows(plan.seed, truth.strata())
    folds = Folds(corpus.take(sample), truth.take(sample), wording, FOLDS, plan.seed)
    parts = held_out_parts(folds, plan.tunes) if plan.calibrate else []
    held_out = folds.truth.take(np.concatenate([_NO_ROWS, *parts]))
    blend, fits = (_tune_and_fit if plan.tunes else _fit_as_planned)(folds, parts, plan)
    members = [_member(folds, trial.settings, fit) for trial, fit in zip(blend, fits, strict=True)]
    folds.forget_counts()
    if not any(len(member.counter.nodes) for member in members):
        raise GistlineError(
            f"No term is left in the {len(corpus):,} training texts with min_docs = "
            f"{blend[0].settings.min_docs} and max_doc_share = {blend[0].settings.max_doc_share}. "
            "Add texts, or loosen these settings."
        )
    if len(sample) < len(corpus):
        members = [_refit_weights(member, corpus, truth) for member in members]
    base_margins = truth.base_margins().astype(np.float32)
    if not plan.calibrate:
        decision = Decision(truth.labels, truth.multilabel, at_least_one=not truth.multilabel)
        return Classifier(_scaled(members, 1, 0), decision, Tail(), base_margins, 0.0, {})

    margins = np.sum([trial.settings.share * trial.margins for trial in blend], axis=0)
    calibration = calibrate_with_tail(margins, held_out)
    scores = probabilities(calibration.apply([margins]), truth.multilabel)
    decision = learn_decision(scores, held_out)
    score = micro_f1(decision.choose(scores), held_out.dense())
    validation = {"texts": len(held_out), "loss": float(calibration.loss), "score": score}
    scaled = _scaled(members, calibration.slopes[0], calibration.shift)
    enough = _enough_share(members[0], folds.corpus)
    tail = calibration.tail
    return Classifier(scaled, decision, tail, tail.unbend(base_margins), enough, validation)


def _fit_as_planned(
    folds: Folds, parts: list[np.ndarray], plan: Plan
) -> tuple[list[Trial], list[Fit]]:
    """With nothing to choose, the final fit runs beside those that calibrate it."""
    options = plan.pinned or _candidates(folds, plan)[:1]
    fits = _fit_all(folds, options, [_NO_ROWS, *parts], [])
    blend = [_trials(settings, own, [])[0] for settings, own in zip(options, fits, strict=True)]
    return blend, [own[0] for own in fits]


def _tune_and_fit(
    folds: Folds, parts: list[np.ndarray], plan: Plan
) -> tuple[list[Trial], list[Fit]]:
    """The chosen members with their held-out margins, and their fits on all rows."""
    options, held_out = _candidates(folds, plan), folds.truth.take(np.concatenate(parts))
    logger.info("Trying %d kinds of features on %d held-out texts", len(options), len(held_out))
    path = [] if "C" in plan.given else C_PATH
    fits = _fit_all(folds, options, parts, path)
    paths = [_trials(settings, own, path) for settings, own in zip(options, fits, strict=True)]
    blend = choose_blend(paths, held_out)
    chosen = [trial.settings for trial in blend]
    return blend, [own[0] for own in _fit_all(folds, chosen, [_NO_ROWS], [])]


def _candidates(folds: Folds, plan: Plan) -> list[Settings]:
    return candidates(folds.corpus, folds.truth, folds.wording.lang, plan.given)


def _fit_all(
    folds: Folds, options: list[Settings], parts: list[np.ndarray], path: Sequence[float]
) -> list[list[Fit]]:
    """For each of `options`, a fit without each part: along `path`, or else at its own C."""
    for settings in options:
        folds.counted(settings)
    jobs = [(settings, path or [settings.C], part) for settings in options for part in parts]
    fits = folds.run(lambda job: folds.fit(*job), jobs)
    return [fits[start : start + len(parts)] for start in range(0, len(fits), len(parts))]


def _trials(settings: Settings, fits: list[Fit], path: Sequence[float]) -> list[Trial]:
    return [
        Trial(settings.but(C=c), np.concatenate([fit.margins[step] for fit in fits]))
        for step, c in enumerate(path or [settings.C])
    ]


def _member(folds: Folds, settings: Settings, fit: Fit) -> Member:
    counter = folds.counted(settings).counter.keep(fit.features.columns)
    return Member(settings, counter, fit.features.weighting, fit.path[0])


def _refit_weights(member: Member, corpus: Corpus, truth: Truth) -> Member:
    """Keep the terms that the sample chose, and learn their weights from the whole corpus."""
    logger.info("Fitting on all %s texts", f"{len(corpus):,}")
    with spilled(member.matrix, corpus.cut(remember=False)) as matrix:
        (linear,) = fit_path(matrix, truth, member.settings.learner, [member.settings.C])
    return member._replace(linear=linear)


def _scaled(members: list[Member], slope: float, shift: float) -> tuple[Member, ...]:
    return tuple(
        member._replace(
            linear=member.linear.scaled(slope * member.settings.share, shift / len(members))
        )
        for member in members
    )


def _enough_share(member: Member, corpus: Corpus) -> float:
    vocabulary = member.counter.vocabulary
    flags = content_flags(vocabulary)
    batches = corpus.batches[:: len(corpus.batches) // 8 + 1]
    shares = in_parallel(lambda batch: known_shares(vocabulary.encode(batch), flags), batches)
    return enough_share(np.concatenate(shares))
