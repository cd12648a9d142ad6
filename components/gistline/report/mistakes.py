"""The mistakes that the report shows, each with the passage that misled the model."""

from typing import NamedTuple

from markupsafe import Markup
from spacy.language import Language

from gistline.display import highlight, mark_breaks
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.report.phrasing import excerpt
from gistline.workflow.evaluate import Evaluation, Mistake
from gistline.workflow.explain import explain
from gistline.workflow.parts import find

_SHOWN = 20
_CHARACTERS = 600


class ShownMistake(NamedTuple):
    mistake: Mistake
    about: str | None
    """The label whose evidence is highlighted. None for a model that has no evidence to give."""
    passage: str


def confident_mistakes(nlp: Language, evaluation: Evaluation) -> list[ShownMistake]:
    distinct: dict[str, Mistake] = {}
    for mistake in evaluation.misclassified:
        if len(distinct) < _SHOWN:
            distinct.setdefault(mistake.text, mistake)
    return [_show(nlp, mistake) for mistake in distinct.values()]


def _show(nlp: Language, mistake: Mistake) -> ShownMistake:
    textcat = find(nlp, NgramTextcat)
    if textcat is None:
        return ShownMistake(mistake, None, excerpt(mark_breaks(mistake.text), _CHARACTERS))
    wrongly_given = [label for label in mistake.predicted if label not in mistake.labels]
    missed = [
        own for own in mistake.labels if own in textcat.labels and own not in mistake.predicted
    ]
    explanation = explain(nlp, mistake.text, next(iter(wrongly_given + missed), None))
    return ShownMistake(mistake, explanation.label, Markup(highlight(explanation, _CHARACTERS)))
