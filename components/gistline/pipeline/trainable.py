"""How a component that learns from a whole corpus at once fits into spaCy's training loop."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, Self, TypeVar

import numpy as np
from spacy.language import Language
from spacy.training import Example

from gistline.classify.targets import Targets
from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.pipeline.component import Component
from gistline.pipeline.corpus import FileCorpus
from gistline.pipeline.examples import to_dataset
from gistline.pipeline.routes import corpus_before
from gistline.pipeline.summary import record_training_data, summary_of
from gistline.text.cleaning import mend_surrogates
from gistline.text.corpus import Corpus

Model = TypeVar("Model")
Reader = Callable[[Language], Iterable[Example]]
_TEXTS_FOR_THE_LOSS = 2_000


class Trainable(Component, Generic[Model]):
    # With these two, spaCy shows a loss for the component and runs no optimizer on it.
    is_trainable = True
    model = None
    learns_labels = False

    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self._fitted: Model | None = None
        self._reader: Reader | None = None
        self._loss: float | None = None

    def learn(self, corpus: Corpus, dataset: Dataset) -> Model:
        raise NotImplementedError

    def loss(self, corpus: Corpus, dataset: Dataset) -> float:
        raise NotImplementedError

    @property
    def fitted(self) -> Model:
        if self._fitted is None:
            raise GistlineError(
                f'{self.name} is not trained. Call nlp.get_pipe("{self.name}").fit(examples), '
                "or train the pipeline with gistline.train or spacy train."
            )
        return self._fitted

    def fit(self, examples: Iterable[Example] | Callable[[], Iterable[Example]]) -> Self:
        """Train from scratch on `examples`, reading labels from their `reference.cats`."""
        self._fit(*self._prepare(list(examples() if callable(examples) else examples)))
        return self

    def add_label(self, label: str) -> int:
        raise GistlineError(f"{self.name} takes its labels from its data. Just call fit(examples).")

    def fit_dataset(self, dataset: Dataset, corpus: Corpus | None = None) -> Self:
        """Train from scratch. Components that see the same texts can share their `corpus`."""
        self._fit(corpus or corpus_before(self, dataset.texts), dataset)
        return self

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: Any = None,
    ) -> None:
        """Remember the corpus reader. `debug data` calls this too, so it must not train."""
        self.nlp, self._reader, self._loss = nlp or self.nlp, corpus, None

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **options: Any
    ) -> dict[str, float]:
        """The first step of `spacy train` fits on the whole corpus, and later ones keep that."""
        if self._loss is None and self._reader is not None:
            reader, self._reader = self._reader, None  # It holds the whole corpus.
            self._fit_on_reader(reader, list(examples))
        if self._loss is None:
            raise GistlineError(
                f"{self.name} learns from a whole corpus, not batch by batch. In Python, call "
                f'nlp.get_pipe("{self.name}").fit(examples). In a config, make it from its '
                f'factory, with "corpus = ${{corpora.train}}" under [initialize.components.'
                f"{self.name}]. If it is sourced, list it in frozen_components."
            )
        losses = {} if losses is None else losses
        losses[self.name] = self._loss
        return losses

    def _fit_on_reader(self, reader: Reader, batch: list[Example]) -> None:
        if isinstance(reader, FileCorpus):
            dataset = reader.read(self.nlp)
            # A loaded pipeline's config still names its old corpus, and a loop written by hand
            # does not mean that one.
            given = {example.predicted.text for example in batch}
            if given.isdisjoint(map(mend_surrogates, dataset.texts)):
                return
            corpus = corpus_before(self, dataset.texts)
        else:
            corpus, dataset = self._prepare(list(reader(self.nlp)))
        self._fit(corpus, dataset)
        rows = np.arange(0, len(dataset), len(dataset) // _TEXTS_FOR_THE_LOSS + 1)
        self._loss = self.loss(corpus.take(rows), dataset.take(rows))

    def _prepare(self, examples: Sequence[Example]) -> tuple[Corpus, Dataset]:
        if not all(isinstance(example, Example) for example in examples):
            raise GistlineError(
                f"{self.name}.fit takes spaCy Examples. For texts and labels, use gistline.train."
            )
        dataset = to_dataset(examples)
        docs = [example.predicted for example in examples]
        return corpus_before(self, dataset.texts, docs), dataset

    def _fit(self, corpus: Corpus, dataset: Dataset) -> None:
        if not any(map(str.strip, dataset.texts)):
            raise GistlineError(
                f"The corpus is empty, so {self.name} has nothing to learn from. Give it texts."
            )
        self._fitted = self.learn(corpus, dataset)
        # Topics that are fitted later, on other texts, leave the classifier's record alone.
        if self.learns_labels or not summary_of(self.nlp).get("label_counts"):
            record_training_data(self.nlp, dataset)


def labelled_part(corpus: Corpus, dataset: Dataset) -> tuple[Corpus, Targets]:
    """What a classifier learns from. The unlabelled rows are for the topics."""
    rows = np.flatnonzero([labels is not None for labels in dataset.labels])
    labels = [row for row in dataset.labels if row is not None]
    return corpus.take(rows), Targets.from_labels(labels, dataset.multilabel)
