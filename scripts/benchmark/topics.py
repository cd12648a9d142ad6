"""The speed and quality of topics, beside tomotopy, scikit-learn and gensim on the same matrix."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from harness import compare, labels_of, lang_of, load, run_sections, show, timed
from scipy.sparse import csr_matrix
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import normalized_mutual_info_score

import gistline
from gistline.features.csr import CsrMatrix
from gistline.models.encoder.fetching import MINILM
from gistline.models.topics.clusters import Clusters
from gistline.models.topics.lda import Lda
from gistline.models.topics.model import TopicModel
from gistline.models.topics.quality import coherence, perplexity, top_columns
from gistline.recipes.imdb import TOPIC_TERMS, without_line_breaks
from gistline.text.batch import Batch
from gistline.text.lemmas import lemmatizer
from gistline.workflow.storage import as_model

_TEXTS_FOR_PERPLEXITY = 3_000


class Fitted(NamedTuple):
    seconds: float
    topic_terms: np.ndarray
    infer: Callable[[csr_matrix], np.ndarray]


def fit_tomotopy(counts: csr_matrix, topics: int) -> Fitted:
    import tomotopy

    def documents(matrix: csr_matrix) -> list[list[str]]:
        return [list(map(str, np.repeat(row.indices, row.data.astype(int)))) for row in matrix]

    def infer(matrix: csr_matrix) -> np.ndarray:
        words = documents(matrix)
        shares = np.full((len(words), topics), 1 / topics)
        docs = [model.make_doc(text) for text in words if text]
        shares[[bool(text) for text in words]] = model.infer(docs, workers=2)[0]
        return shares

    model = tomotopy.LDAModel(k=topics, seed=0)
    for words in filter(None, documents(counts)):
        model.add_doc(words)
    seconds, _ = timed(lambda: model.train(200, workers=2))
    topic_terms = np.full((topics, counts.shape[1]), 1e-12)
    topic_terms[:, list(map(int, model.used_vocabs))] = list(
        map(model.get_topic_word_dist, range(topics))
    )
    return Fitted(seconds, topic_terms, infer)


def fit_sklearn(counts: csr_matrix, topics: int) -> Fitted:
    model = LatentDirichletAllocation(
        topics, learning_method="batch", max_iter=25, n_jobs=2, random_state=0
    )
    seconds, _ = timed(lambda: model.fit(counts.astype(float)))
    return Fitted(
        seconds, model.components_ / model.components_.sum(axis=1)[:, None], model.transform
    )


def fit_gensim(counts: csr_matrix, topics: int) -> Fitted:
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel

    def infer(matrix: csr_matrix) -> np.ndarray:
        gamma, _ = model.inference(list(Sparse2Corpus(matrix, documents_columns=False)))
        return gamma / gamma.sum(axis=1, keepdims=True)

    corpus = list(Sparse2Corpus(counts, documents_columns=False))
    names = {column: str(column) for column in range(counts.shape[1])}
    seconds, model = timed(
        lambda: LdaModel(corpus, topics, names, passes=5, eval_every=None, random_state=0)
    )
    return Fitted(seconds, model.get_topics(), infer)


def contest(
    name: str,
    counts_of_topics: tuple[int, ...],
    peers: tuple[str, ...],
    settings: dict[str, Any],
    data: Path,
) -> None:
    train, test = load(data, name)
    if settings:
        train, test = without_line_breaks(train), without_line_breaks(test)
    fitters = {"tomotopy": fit_tomotopy, "scikit-learn": fit_sklearn, "gensim": fit_gensim}
    options: dict[str, Any] = {"components": {"topic_tagger": {"settings": settings}}}

    def fit_afresh(topics: int) -> Any:
        lemmatizer.cache_clear()
        return gistline.train(train.texts, None, lang_of(name), topics, **options)

    gistline.train(train.texts[::20], None, lang_of(name), 2, **options)  # Loads the kernels.
    for topics in counts_of_topics:
        seconds, nlp = timed(partial(fit_afresh, topics), 3)
        lda = cast(TopicModel, as_model(nlp).topics).lda
        seen, unseen = (
            gistline.vectorize(nlp, part.texts, "topic_tagger") for part in (train, test)
        )
        fits = {"Gistline": Fitted(seconds, lda.topic_terms(), partial(_infer_with, lda))}
        fits |= {peer: fitters[peer](seen, topics) for peer in peers}
        show(
            f"{name}, {topics} topics, {seen.shape[1]:,} terms",
            "fit, s",
            "its time / ours",
            "NPMI",
            "perplexity",
            "NMI",
        )
        for library, fit in fits.items():
            agreement = "-"
            if name == "banking77":
                leading = fit.infer(seen).argmax(axis=1)
                agreement = f"{normalized_mutual_info_score(labels_of(train), leading):.3f}"
            npmi = coherence(top_columns(fit.topic_terms), CsrMatrix.from_scipy(unseen)).mean()
            surprise = _perplexity(fit, unseen, library != "Gistline")
            show(
                f"  {library}",
                fit.seconds,
                f"{fit.seconds / seconds:.1f}×",
                npmi,
                round(surprise),
                agreement,
            )


def inference(data: Path) -> None:
    train, test = load(data, "imdb")
    nlp = gistline.train(train.texts, None, "en", 10)
    vectorizer = CountVectorizer(max_features=10_000, max_df=0.15, stop_words="english")
    # How well the peer is fitted does not change its speed much, so a fifth of the texts will do.
    peer = LatentDirichletAllocation(10, max_iter=25, n_jobs=2, random_state=0)
    peer.fit(vectorizer.fit_transform(train.texts)[::5])
    lemmatizer.cache_clear()
    ours, _ = timed(lambda: gistline.predict(nlp, test.texts))
    theirs, _ = timed(lambda: peer.transform(vectorizer.transform(test.texts)))
    compare(f"Inference: {len(test) / ours:,.0f} texts/s", ours, "scikit-learn", theirs)


def clusters(data: Path) -> None:
    """Both sides are timed from raw text, and BERTopic is also timed on Gistline's vectors."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    train, test = load(data, "banking77")
    labels, count = labels_of(train), len(train.label_counts())
    fit = partial(gistline.train, lang="en", topic_model="clusters")
    fit(test.texts[::10], topics=2)  # Loads the kernels.
    seconds, nlp = timed(lambda: fit(train.texts, topics=count))
    fitted = cast(Clusters, cast(TopicModel, as_model(nlp).topics).clusters)
    encoding, vectors = timed(lambda: fitted.features.encode(Batch(train.texts))[:, 0])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # UMAP compiles its kernels on first use, and has other ones from 4,096 texts on.
    BERTopic().fit(train.texts[::2], vectors[::2])
    peer = BERTopic(nr_topics=count + 1)  # Its outliers count as a topic.
    clustering, (found, _) = timed(lambda: peer.fit_transform(train.texts, vectors))
    assigned = peer.reduce_outliers(train.texts, found, strategy="embeddings", embeddings=vectors)
    peer_encoding, _ = timed(lambda: SentenceTransformer(MINILM, device="cpu").encode(train.texts))
    rows = {
        "Gistline": (seconds, list(map(str, gistline.predict(nlp, train.texts).topic))),
        "BERTopic, with its own encoding": (peer_encoding + clustering, found),
        "BERTopic, with Gistline's encoding": (encoding + clustering, found),
        "The same, with outliers assigned": (encoding + clustering, assigned),
    }
    show(f"banking77, {count} clusters", "fit, s", "its time / ours", "NMI")
    for name, (time, topics) in rows.items():
        agreement = normalized_mutual_info_score(labels, topics)
        show(f"  {name}", time, f"{time / seconds:.1f}×", f"{agreement:.3f}")


def _infer_with(lda: Lda, counts: csr_matrix) -> np.ndarray:
    return lda.infer(CsrMatrix.from_scipy(counts))


def _perplexity(fit: Fitted, unseen: csr_matrix, is_peer: bool) -> float:
    """A peer gets the better of its own inference and Gistline's on its topics."""
    sample = CsrMatrix.from_scipy(unseen[:: unseen.shape[0] // _TEXTS_FOR_PERPLEXITY + 1])
    ways = [lambda rows: fit.infer(rows.to_scipy())]
    if is_peer:
        ways.append(Lda(fit.topic_terms.T * 1e9, 0.1, 1e-3).infer)
    return min(perplexity(fit.topic_terms, infer, sample) for infer in ways)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The training result may differ")
    two, three = ("tomotopy", "scikit-learn"), ("tomotopy", "scikit-learn", "gensim")
    run_sections(
        __doc__,
        {
            "imdb": partial(contest, "imdb", (10, 100), two, {}),
            "imdb-textbook": partial(contest, "imdb", (10, 100), two, TOPIC_TERMS),
            "reuters": partial(contest, "reuters", (10, 100), three, {}),
            "banking77": partial(contest, "banking77", (10, 77), three, {}),
            "hotels-zh": partial(contest, "hotels-zh", (10, 100), three, {}),
            "inference": inference,
            "clusters": clusters,
        },
    )
