"""Trains the n-gram classifier: validate, choose, fit on everything, calibrate."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gistline.classify.classifier import Task
from gistline.classify.decision import Decision
from gistline.classify.familiarity import content_flags, enough_share, held_out_shares, known_shares
from gistline.classify.folds import Folds
from gistline.classify.readout import Readout
from gistline.classify.targets import Targets
from gistline.errors import GistlineError
from gistline.features.spilling import spilled
from gistline.models.ngrams.candidates import FEW_TEXTS, c_path, candidates
from gistline.models.ngrams.learners import fit_linear
from gistline.models.ngrams.member import Member
from gistline.models.ngrams.settings import Settings
from gistline.models.ngrams.spec import NgramSpec
from gistline.models.ngrams.tuning import choose_blend
from gistline.models.ngrams.validation import Trial, Validator
from gistline.native.threads import in_parallel
from gistline.text.corpus import Corpus

logger = logging.getLogger("gistline")

# Folds are held out until they give this many texts, or as many margins as are quick to blend.
_TEXTS_TO_CALIBRATE, _TEXTS_TO_TUNE, _ENOUGH_MARGINS = 2_000, 3_000, 150_000
# With many texts, trials that stop this early rank the candidates as well as finished fits do.
_ROUGH_TOLERANCE = 0.15


class NoTerms(GistlineError):
    """The training texts have no term in common."""


class HeldOut(NamedTuple):
    """The rows that were validated on, and their calibrated logits from models without them."""

    rows: np.ndarray
    logits: np.ndarray


def fit_blend(task: Task, spec: NgramSpec) -> tuple[tuple[Member, ...], Readout, HeldOut]:
    """Terms and settings are chosen on a bounded sample, and the weights learned from all texts."""
    corpus, targets = task.corpus, _stated_targets(task.targets, spec.multilabel)
    if task.previous and task.previous.ngrams:
        spec = spec.but(settings=task.previous.ngrams.chosen)
    rows = corpus.sample_rows(spec.seed, targets.strata())
    sample, sampled = corpus.take(rows), targets.take(rows)
    validator = Validator(sample, sampled, task.normalization, Folds(sample, sampled, spec.seed))
    enough = _TEXTS_TO_TUNE if spec.tunes else _TEXTS_TO_CALIBRATE
    parts = validator.folds.validation_parts(min(enough, _ENOUGH_MARGINS / len(targets.outputs)))
    held_out = sampled.take(np.concatenate(parts))
    options = spec.pinned or candidates(sample, sampled, task.normalization.lang, spec.given)
    if spec.tunes:
        logger.info("Cross-validating %d kinds of features", len(options))
        if len(sample) > FEW_TEXTS:
            validator.trial_tolerance = _ROUGH_TOLERANCE
        path = () if "C" in spec.given else c_path(sampled)
        blend = choose_blend(validator.trials(options, parts, path), held_out)
        validator.forget_counts(but=[trial.settings for trial in blend])
        members = validator.run([partial(validator.fit, trial.settings) for trial in blend])
    elif spec.calibrate:
        blend, members = _fit_beside_validation(validator, spec.pinned or options[:1], parts)
    else:
        blend, members = [], list(map(validator.fit, spec.pinned or options[:1]))
    validator.forget_counts()
    _check_terms(members, len(corpus))
    if len(sample) < len(corpus):
        members = [_refit_weights(member, corpus, targets) for member in members]
    if spec.calibrate:
        margins = np.sum([trial.settings.share * trial.margins for trial in blend], axis=0)
        readout = Readout.learn(margins, held_out, targets, _enough_share(members[0], sample))
        logits = readout.tail.bend(readout.slope * margins + readout.shift).astype(np.float32)
        unseen = HeldOut(rows[np.concatenate(parts)], logits)
    else:
        decision = Decision(targets.labels, targets.multilabel, at_least_one=not targets.multilabel)
        readout = Readout(decision, targets.base_margins(), {})
        unseen = HeldOut(rows[:0], np.empty((0, readout.outputs), np.float32))
    vocabulary, min_docs = members[0].counter.vocabulary, members[0].settings.min_docs
    readout = readout.familiar_with(held_out_shares(vocabulary, sample, min_docs))
    # With the calibration in the weights, a term's weight is its part of the log odds.
    for place, member in enumerate(members):
        logger.info("Classifier: %s", member.settings.describe())
        factor, shift = readout.slope * member.settings.share, readout.shift / len(members)
        linear = member.linear.scaled(factor, shift)
        # Rows of unit length keep the weights within the range of 16 bits.
        linear = linear.rounded() if member.settings.scale_rows else linear
        members[place] = member._replace(linear=linear)
    return tuple(members), replace(readout, slope=1.0, shift=0.0), unseen


def _stated_targets(targets: Targets, multilabel: bool | None) -> Targets:
    if multilabel is False and (np.diff(targets.matrix.offsets) != 1).any():
        raise GistlineError(
            "ngram_textcat has multilabel = false, but some texts have several labels or none."
        )
    return targets if multilabel is None else replace(targets, multilabel=multilabel)


def _fit_beside_validation(
    validator: Validator, options: list[Settings], parts: list[np.ndarray]
) -> tuple[list[Trial], list[Member]]:
    """With nothing to choose, the final fits need not wait for those that calibrate them."""
    members: list[Member] = []

    def run(jobs: list[Callable[[], Any]]) -> list[Any]:
        results = validator.run([partial(validator.fit, settings) for settings in options] + jobs)
        members.extend(results[: len(options)])
        return results[len(options) :]

    return [trial for (trial,) in validator.trials(options, parts, run=run)], members


def _check_terms(members: list[Member], texts: int) -> None:
    if not any(len(member.counter.nodes) for member in members):
        first = members[0].settings
        raise NoTerms(
            f"No term is left in the {texts:,} training texts with min_docs = "
            f"{first.min_docs} and max_doc_share = {first.max_doc_share}. "
            "Copies of a text count once. Add different texts, or loosen these settings."
        )


def _refit_weights(member: Member, corpus: Corpus, targets: Targets) -> Member:
    """Keep the terms that the sample chose, and learn their weights from the whole corpus."""
    logger.info("Fitting on all %s texts", f"{len(corpus):,}")
    with spilled(member.matrix, corpus.cut(remember=False)) as matrix:
        linear = fit_linear(matrix, targets, member.settings.learner, member.settings.C)
    return member._replace(linear=linear)


def _enough_share(member: Member, corpus: Corpus) -> float:
    vocabulary = member.counter.vocabulary
    flags = content_flags(vocabulary)
    batches = corpus.batches[:: len(corpus.batches) // 8 + 1]
    shares = in_parallel(lambda batch: known_shares(vocabulary.encode(batch), flags), batches)
    return enough_share(np.concatenate(shares))
