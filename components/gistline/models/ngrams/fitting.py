"""Trains the classifier: validate, choose, fit on everything, calibrate."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from gistline.classify.calibration import Tail, calibrate_with_tail, probabilities
from gistline.classify.decision import Decision, learn_decision
from gistline.classify.familiarity import content_flags, enough_share, known_shares
from gistline.classify.metrics import micro_f1
from gistline.classify.targets import Targets
from gistline.errors import GistlineError
from gistline.features.spilling import spilled
from gistline.models.ngrams.candidates import c_path, candidates
from gistline.models.ngrams.learners import fit_linear
from gistline.models.ngrams.model import Classifier, Member
from gistline.models.ngrams.settings import Settings
from gistline.models.ngrams.spec import Plan
from gistline.models.ngrams.tuning import FOLDS, Trial, choose_blend, held_out_parts
from gistline.models.ngrams.validation import Folds
from gistline.native.threads import in_parallel
from gistline.text.corpus import Corpus
from gistline.text.view import Wording

logger = logging.getLogger("gistline")
_NO_ROWS = np.empty(0, np.int64)


def fit_classifier(corpus: Corpus, targets: Targets, wording: Wording, plan: Plan) -> Classifier:
    sample = corpus.sample_rows(plan.seed, targets.strata())
    folds = Folds(corpus.take(sample), targets.take(sample), wording, FOLDS, plan.seed)
    parts = held_out_parts(folds, plan.tunes) if plan.calibrate else []
    held_out = folds.targets.take(np.concatenate([_NO_ROWS, *parts]))
    blend, members = (_tune_and_fit if plan.tunes else _fit_as_planned)(folds, parts, plan)
    folds.forget_counts()
    if not any(len(member.counter.nodes) for member in members):
        first = members[0].settings
        raise GistlineError(
            f"No term is left in the {len(corpus):,} training texts with min_docs = "
            f"{first.min_docs} and max_doc_share = {first.max_doc_share}. "
            "Copies of a text count once. Add different texts, or loosen these settings."
        )
    if len(sample) < len(corpus):
        members = [_refit_weights(member, corpus, targets) for member in members]
    base_margins = targets.base_margins().astype(np.float32)
    if not plan.calibrate:
        decision = Decision(targets.labels, targets.multilabel, at_least_one=not targets.multilabel)
        return Classifier(_scaled(members, 1, 0), decision, Tail(), base_margins, 0.0, {})

    margins = np.sum([trial.settings.share * trial.margins for trial in blend], axis=0)
    calibration = calibrate_with_tail(margins, held_out)
    scores = probabilities(calibration.apply([margins]), targets.multilabel)
    decision = learn_decision(scores, held_out)
    score = micro_f1(decision.choose(scores), held_out.dense())
    validation = {"texts": len(held_out), "loss": float(calibration.loss), "score": score}
    scaled = _scaled(members, calibration.slopes[0], calibration.shift)
    enough = _enough_share(members[0], folds.corpus)
    tail = calibration.tail
    return Classifier(scaled, decision, tail, tail.unbend(base_margins), enough, validation)


def _fit_as_planned(
    folds: Folds, parts: list[np.ndarray], plan: Plan
) -> tuple[list[Trial], list[Member]]:
    """With nothing to choose, the final fits run beside those that calibrate them."""
    options = plan.pinned or _candidates(folds, plan)[:1]
    finals: list[Callable[[], Any]] = [partial(folds.fit, settings) for settings in options]
    results = folds.run(finals + _validations(folds, options, parts, []))
    paths = _trials(options, results[len(options) :], []) if parts else []
    return [trial for (trial,) in paths], results[: len(options)]


def _tune_and_fit(
    folds: Folds, parts: list[np.ndarray], plan: Plan
) -> tuple[list[Trial], list[Member]]:
    """The chosen members with their held-out margins, and their fits on all rows."""
    options, held_out = _candidates(folds, plan), folds.targets.take(np.concatenate(parts))
    logger.info("Cross-validating %d kinds of features", len(options))
    path = () if "C" in plan.given else c_path(folds.targets)
    margins = folds.run(_validations(folds, options, parts, path))
    blend = choose_blend(_trials(options, margins, path), held_out)
    return blend, folds.run([partial(folds.fit, trial.settings) for trial in blend])


def _candidates(folds: Folds, plan: Plan) -> list[Settings]:
    return candidates(folds.corpus, folds.targets, folds.wording.lang, plan.given)


def _validations(
    folds: Folds, options: list[Settings], parts: list[np.ndarray], path: Sequence[float]
) -> list[Callable[[], Any]]:
    """For each of `options`, a job for each part: along `path`, or else at its own C."""
    for settings in options:
        folds.counted(settings)
    return [
        partial(folds.validate, own, path or [own.C], part) for own in options for part in parts
    ]


def _trials(
    options: list[Settings], margins: list[np.ndarray], path: Sequence[float]
) -> list[list[Trial]]:
    """The results of `_validations`, as each option's trials along C."""
    paths, count = [], len(margins) // len(options)
    for number, settings in enumerate(options):
        joined = np.concatenate(margins[number * count : (number + 1) * count], axis=1)
        steps = zip(path or [settings.C], joined, strict=True)
        paths.append([Trial(settings.but(C=c), own) for c, own in steps])
    return paths


def _refit_weights(member: Member, corpus: Corpus, targets: Targets) -> Member:
    """Keep the terms that the sample chose, and learn their weights from the whole corpus."""
    logger.info("Fitting on all %s texts", f"{len(corpus):,}")
    with spilled(member.matrix, corpus.cut(remember=False)) as matrix:
        linear = fit_linear(matrix, targets, member.settings.learner, member.settings.C)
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
