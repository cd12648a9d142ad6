"""Why a pipeline's classifier decides as it does."""

from spacy.language import Language

from gistline.data.cells import cell_text
from gistline.data.dataset import as_texts
from gistline.models.ngrams import evidence
from gistline.models.ngrams.evidence import Explanation, StrongTerm
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.routes import corpus_before
from gistline.workflow.parts import need


class DisplayedExplanation(Explanation):
    def _repr_html_(self) -> str:
        from gistline.display import explanation_html

        return explanation_html(self)


def explain(nlp: Language, text: str, label: str | None = None) -> Explanation:
    """The n-grams behind the score of `label`; by default, of the predicted label."""
    textcat = need(nlp, NgramTextcat)
    (batch,) = corpus_before(textcat, as_texts([text])).batches
    label = None if label is None else cell_text(label)
    return DisplayedExplanation(**vars(evidence.explain(textcat.fitted, batch, label)))


def strongest_terms(
    nlp: Language, count: int = 20, length: int | None = None, label: str | None = None
) -> dict[str, list[StrongTerm]]:
    """For each label, or just `label`, its strongest terms; only of `length` words, if given."""
    model = need(nlp, NgramTextcat).fitted
    labels = model.decision.labels if label is None else [cell_text(label)]
    return {own: evidence.strongest_terms(model, own, count, length) for own in labels}
