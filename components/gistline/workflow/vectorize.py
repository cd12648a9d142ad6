"""The matrix that a component sees, for use with other libraries."""

from collections.abc import Iterable
from typing import Any

from scipy.sparse import csr_matrix, hstack

from gistline.data.dataset import as_texts
from gistline.errors import GistlineError
from gistline.features.csr import stack
from gistline.models.topics.model import TopicModel
from gistline.native.threads import in_parallel_lazily
from gistline.workflow.storage import AnyModel, as_model


def vectorize(nlp: AnyModel, texts: Iterable[Any], component: str = "ngram_textcat") -> csr_matrix:
    """Texts × the component's `terms`: weighted values for the classifier, counts for topics."""
    model = as_model(nlp)
    readers: dict[str, Any] = {"ngram_textcat": model.ngrams, "topic_tagger": model.topics}
    # A pipeline may have its components under other names.
    readers |= {name: getattr(pipe, "fitted", None) for name, pipe in getattr(nlp, "pipeline", ())}
    readers = {
        name: it for name, it in readers.items() if it and it in (model.ngrams, model.topics)
    }
    if (reader := readers.get(component)) is None:
        raise GistlineError(f'"{component}" has no matrix. Choose from: {", ".join(readers)}.')
    is_topics = isinstance(reader, TopicModel)
    makers = [reader.counter.count] if is_topics else [member.matrix for member in reader.members]
    batches = model.corpus(as_texts(texts), reader).batches
    blocks = (stack(in_parallel_lazily(make, batches), len(batches)) for make in makers)
    matrix = hstack([block.to_scipy() for block in blocks], "csr")
    matrix.sort_indices()
    return matrix
