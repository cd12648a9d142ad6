"""Why a classifier decides as it does."""

from gistline.classify.explanation import Explanation
from gistline.data.cells import cell_text
from gistline.data.dataset import as_texts
from gistline.errors import GistlineError
from gistline.models.ngrams import evidence
from gistline.workflow.storage import AnyModel, as_model

_NO_NGRAMS = "This pipeline has no ngram_textcat, the n-gram classifier. Train one on labels."


def explain(nlp: AnyModel, text: str, label: str | None = None) -> Explanation:
    """The terms behind the score of `label`; by default, of the predicted label."""
    model = as_model(nlp)
    if model.classifier is None:
        raise GistlineError(_NO_NGRAMS)
    (batch,) = model.corpus(as_texts([text]), model.classifier).batches
    return model.classifier.explain(batch, None if label is None else cell_text(label))


def strongest_terms(
    nlp: AnyModel, count: int = 20, length: int | None = None, label: str | None = None
) -> dict[str, list[evidence.StrongTerm]]:
    """For each label, or just `label`, its strongest terms; only of `length` words, if given."""
    model = as_model(nlp)
    if model.ngrams is None:
        raise GistlineError(_NO_NGRAMS)
    labels = model.labels if label is None else [cell_text(label)]
    return {name: evidence.strongest_terms(model.ngrams, name, count, length) for name in labels}
