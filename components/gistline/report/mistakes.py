"""The mistakes that the report shows, each with the passage that misled the model."""

from typing import NamedTuple

from markupsafe import Markup

from gistline.display import highlight, mark_breaks
from gistline.report.phrasing import excerpt
from gistline.runtime.evaluation import Evaluation, Mistake
from gistline.runtime.model import Model
from gistline.workflow.explain import explain

_SHOWN = 20
_CHARACTERS = 600


class ShownMistake(NamedTuple):
    """A mistake, and its text as the page shows it."""

    mistake: Mistake
    about: str | None
    """The label whose evidence is highlighted. None for a model that has no evidence to give."""
    passage: str


def confident_mistakes(model: Model, evaluation: Evaluation) -> list[ShownMistake]:
    """The surest mistakes, with each text once."""
    distinct: dict[str, Mistake] = {}
    for mistake in evaluation.misclassified:
        if len(distinct) < _SHOWN:
            distinct.setdefault(mistake.text, mistake)
    return [_show(model, mistake) for mistake in distinct.values()]


def _show(model: Model, mistake: Mistake) -> ShownMistake:
    if not (model.classifier and model.classifier.explains):
        return ShownMistake(mistake, None, excerpt(mark_breaks(mistake.text), _CHARACTERS))
    wrongly_given = [label for label in mistake.predicted if label not in mistake.labels]
    missed = [
        label
        for label in mistake.labels
        if label in model.labels and label not in mistake.predicted
    ]
    explanation = explain(model, mistake.text, next(iter(wrongly_given + missed), None))
    return ShownMistake(mistake, explanation.label, Markup(highlight(explanation, _CHARACTERS)))
