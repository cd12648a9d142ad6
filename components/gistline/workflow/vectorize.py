"""The matrix that a component sees, for use with other libraries."""

from collections.abc import Iterable
from typing import Any

from scipy.sparse import csr_matrix, hstack
from spacy.language import Language

from gistline.data.dataset import as_texts
from gistline.errors import GistlineError
from gistline.features.rows import stack
from gistline.native.threads import in_parallel
from gistline.pipeline.ngram_textcat import NgramTextcat
from gistline.pipeline.routes import corpus_before
from gistline.pipeline.topic_tagger import TopicTagger


def vectorize(nlp: Language, texts: Iterable[Any], component: str = "ngram_textcat") -> csr_matrix:
    """Texts × the component's `terms`: weighted values for the classifier, counts for topics."""
    pipes = {
        name: pipe for name, pipe in nlp.components if isinstance(pipe, NgramTextcat | TopicTagger)
    }
    if component not in pipes:
        raise GistlineError(
            f'"{component}" has no matrix. In this pipeline, choose from: {", ".join(pipes)}.'
        )
    pipe = pipes[component]
    if isinstance(pipe, TopicTagger):
        makers = [pipe.fitted.counter.count]
    else:
        makers = [member.matrix for member in pipe.fitted.members]
    batches = corpus_before(pipe, as_texts(texts)).batches
    matrix = hstack([stack(in_parallel(make, batches)).to_scipy() for make in makers], "csr")
    matrix.sort_indices()
    return matrix
