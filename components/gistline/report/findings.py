"""The plain sentences that the report leads with."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from gistline.data.phrases import counted
from gistline.report.contents import Contents
from gistline.report.phrasing import percent, quoted
from gistline.report.scores import Scores
from gistline.report.terms import ANY_LENGTH
from gistline.report.topics import topic_findings

_FEW_TEXTS = 100
_FEWEST_TO_JUDGE_A_LABEL = 10
_NOTABLE_GAP = 0.05
_SKEW = 10


class Finding(NamedTuple):
    """One of the statements at the top of the page."""

    tone: Literal["good", "note", "warning"]
    headline: str
    detail: str
    section: str
    """The id of the section that has more."""


def findings(contents: Contents) -> list[Finding]:
    """The findings that apply, the most important first."""
    found: list[Finding] = []
    if scores := contents.scores:
        found += [*_seen(contents), _verdict(scores, contents.seen), *_weakness(scores)]
        found += [] if contents.seen else _confidence(scores)
    return [*found, *_terms(contents), *_topics(contents), *_data(contents)]


def _seen(contents: Contents) -> Iterator[Finding]:
    if not contents.seen:
        return
    headline = "The model was trained on these texts, or many of them, so the scores flatter it."
    detail = "It will do worse on new ones. For a fair test, report on texts that it has not seen."
    if held_out := contents.training.held_out:
        detail += f" On texts held out of training, accuracy was {percent(held_out['accuracy'])}."
    yield Finding("warning", headline, detail, "scores")


def _verdict(scores: Scores, seen: bool) -> Finding:
    evaluation, baseline = scores.evaluation, scores.evaluation.baseline
    texts = counted(evaluation.texts, "text")
    if evaluation.multilabel:
        score, usual = scores.micro_f1, baseline.micro_f1
        headline = (
            f"The model scores {percent(score.value)} (micro F1), and gets every label right on "
            f"{percent(scores.accuracy.value)} of {texts}."
        )
    else:
        score, usual = scores.accuracy, baseline.accuracy
        headline = f"The model is right on {percent(score.value)} of {texts}."
    detail = f"Always answering {quoted(baseline.label)} would score {percent(usual)}."
    if not evaluation.beats_guessing:
        return Finding("warning", headline, f"{detail} It is no better than guessing.", "scores")
    if score.low <= usual:
        return Finding("warning", headline, f"{detail} The model is not clearly better.", "scores")
    if seen:
        return Finding("note", headline, detail, "scores")
    detail += f" On more texts like these, expect {percent(score.low)} to {percent(score.high)}."
    if evaluation.texts < _FEW_TEXTS:
        return Finding("note", headline, f"{detail} So few texts give a rough guide.", "scores")
    return Finding("good", headline, detail, "scores")


def _weakness(scores: Scores) -> Iterator[Finding]:
    weakest = next((row for row in scores.labels if row.texts >= _FEWEST_TO_JUDGE_A_LABEL), None)
    if weakest is None or weakest.recall is None:
        return
    label, recall = weakest.label, weakest.recall.value
    if min(weakest.f1, recall) > scores.micro_f1.value - _NOTABLE_GAP:
        return
    detail = f"It finds {percent(recall, 0)} of the {weakest.texts:,} texts with that label."
    if weakest.precision:
        detail += f" That answer is right {percent(weakest.precision.value, 0)} of the time."
    if taken_for := [given for missed, given, _ in scores.mix_ups if missed == label and given]:
        detail += f" The label is most often mistaken for {quoted(taken_for[0])}."
    tone: Literal["warning", "note"] = "warning" if min(weakest.f1, recall) < 0.5 else "note"
    yield Finding(tone, f"It is weakest on {quoted(label)}.", detail, "scores")


def _confidence(scores: Scores) -> Iterator[Finding]:
    if scores.evaluation.texts < _FEW_TEXTS:
        return
    gap = scores.evaluation.calibration_error
    detail = f"How sure it says it is and how often it is right differ by {100 * gap:.1f} points."
    if sure := [kept for kept in scores.cutoffs if kept.cutoff == 0.9]:
        detail += (
            f" It is at least 90% sure of {percent(sure[0].share, 0)} of the texts, and right on "
            f"{percent(sure[0].accuracy.value)} of those."
        )
    # The many answers that are nearly certain can hide a bad band from the mean gap.
    misses = [
        (max(accuracy.low - mean, mean - accuracy.high), mean, accuracy.value)
        for mean, accuracy in scores.calibration
    ]
    miss, stated, actual = max(misses)
    if miss > _NOTABLE_GAP:
        detail += (
            f" Answers of which it is about {percent(stated, 0)} sure are right "
            f"{percent(actual, 0)} of the time."
        )
    if max(gap, miss) <= _NOTABLE_GAP:
        yield Finding("good", "Its confidence can be taken at face value.", detail, "confidence")
    else:
        yield Finding("warning", "Its confidence is only a rough guide.", detail, "confidence")


def _terms(contents: Contents) -> Iterator[Finding]:
    sentences = []
    for label, terms in contents.terms.get(ANY_LENGTH, {}).items():
        # A term with punctuation in it would be hard to make out in a sentence.
        if words := [quoted(term) for term, _ in terms if term.replace(" ", "").isalnum()]:
            sentences.append(f"The strongest signs of {quoted(label)} are {', '.join(words[:3])}.")
    if sentences:
        headline = f"It decides {'partly ' * contents.is_blend}by words and phrases."
        yield Finding("note", headline, " ".join(sentences[:2]), "terms")


def _topics(contents: Contents) -> Iterator[Finding]:
    for finding in topic_findings(contents.themes) if contents.themes else ():
        yield Finding(*finding, "topics")


def _data(contents: Contents) -> Iterator[Finding]:
    data, counts = contents.data, list(contents.data.label_counts.items())
    if data.conflicts:
        headline = f"{data.conflicts:,} rows repeat a text but disagree on its label."
        detail = "No model can get all of them right. The command “gistline audit” lists them."
        yield Finding("warning", headline, detail, "data")
    if counts and counts[0][1] >= _SKEW * counts[-1][1]:
        (commonest, most), (rarest, fewest) = counts[0], counts[-1]
        detail = (
            f"{quoted(commonest)} has {most:,} texts and {quoted(rarest)} has {fewest:,}. "
            "Accuracy hides how the rare labels fare, so look at each label's own scores."
        )
        yield Finding("note", "The labels are uneven.", detail, "data")
    if not counts:
        detail = f"A typical one is {counted(int(np.median(data.lengths)), 'word')} long."
        yield Finding("note", "The texts have no labels, so nothing is scored.", detail, "data")
