"""The topic model as a spaCy component. It sets `doc._.topics` and `doc._.topic`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.training import Example

from gistline.data.dataset import Dataset
from gistline.models.topics.model import NO_TOPIC, TopicModel
from gistline.models.topics.quality import coherence, perplexity, top_columns
from gistline.pipeline.docs import DocBatch
from gistline.pipeline.extensions import set_extension
from gistline.pipeline.trainable import Trainable
from gistline.text.corpus import Corpus


class TopicTagger(Trainable[TopicModel]):
    """Its topics can be renamed and merged after training."""

    part = "topics"

    @property
    def labels(self) -> tuple[str, ...]:
        """The topics' names. A topic's id is its place here."""
        return () if self._fitted is None else self._fitted.names

    @property
    def terms(self) -> list[str]:
        """The words and phrases that topics are made of."""
        return self.fitted.terms

    @property
    def topic_terms(self) -> np.ndarray:
        """Topics × terms, each row summing to one."""
        return self.fitted.lda.topic_terms()

    def rename(self, topic: int | str, name: str) -> None:
        """Give a topic, by id or by name, another name."""
        self._fitted = self.fitted.renamed(topic, name)

    def merge(self, topics: Sequence[int | str], name: str | None = None) -> None:
        """The first of `topics` absorbs the others, and keeps its name unless `name` is given."""
        self._fitted = self.fitted.merged(topics, name)

    def annotate(self, batch: DocBatch) -> None:
        shares, leading = self.fitted.infer(self.as_in_training(batch))
        names = self.labels
        for doc, row, topic in zip(batch.docs, shares.tolist(), leading.tolist(), strict=True):
            set_extension(doc, "topics", dict(zip(names, row, strict=True)))
            set_extension(doc, "topic", None if topic == NO_TOPIC else names[topic])

    def loss(self, corpus: Corpus, dataset: Dataset) -> float:
        """The mean log loss of a word, given the other half of its text."""
        counts = self.fitted.counter.count_all(corpus.batches)
        return float(np.log(perplexity(self.topic_terms, self.fitted.lda.infer, counts)))

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        batch = DocBatch([example.predicted for example in examples])
        counts = self.fitted.counter.count(self.as_in_training(batch))
        return {"topics_npmi": float(coherence(top_columns(self.topic_terms), counts).mean())}

    def rebuild(self, state: dict[str, Any]) -> TopicModel:
        return TopicModel.from_state(state)
