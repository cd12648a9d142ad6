"""How a component that learns from a whole corpus at once fits into spaCy's training loop."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, Self, TypeVar

import numpy as np
from spacy.language import Language
from spacy.training import Example

from gistline.data.dataset import Dataset
from gistline.data.options import ReadOptions
from gistline.errors import GistlineError
from gistline.fitting import fit
from gistline.pipeline.component import Component
from gistline.pipeline.corpus import FileCorpus
from gistline.pipeline.docs import DocBatch
from gistline.pipeline.examples import to_dataset
from gistline.pipeline.routes import corpus_before, needs_docs
from gistline.pipeline.stopword_filter import normalization_before
from gistline.runtime.spec import Spec
from gistline.text.batch import Batch
from gistline.text.cleaning import mend_surrogates
from gistline.text.corpus import Corpus

Fitted = TypeVar("Fitted")

_TEXTS_FOR_THE_LOSS = 500


class Trainable(Component, Generic[Fitted]):
    """Holds one part of a `Model`: its classifier or its topics."""

    # With these two, spaCy shows a loss for the component and runs no optimizer on it.
    is_trainable = True
    model = None
    part: str
    """The attribute of a `Model` that it holds, which is also the key of its saved state."""

    def __init__(self, nlp: Language, name: str, spec: Any) -> None:
        super().__init__(nlp, name, spec)
        self.reads_doc_tokens = False
        """Whether it was trained on another tokenizer's tokens, or on a tagger's lemmas."""
        self._fitted: Any = None
        self._reader: Callable[[Language], Iterable[Example]] | None = None
        self._loss: float | None = None

    def rebuild(self, state: dict[str, Any]) -> Fitted:
        """The fitted part, from its state."""
        raise NotImplementedError

    def loss(self, corpus: Corpus, dataset: Dataset) -> float:
        """What `spacy train` shows for a sample of the training rows."""
        raise NotImplementedError

    @property
    def fitted(self) -> Fitted:
        """The classifier or the topics. An untrained component says how to train it."""
        if self._fitted is None:
            raise GistlineError(
                f'{self.name} is not trained. Call nlp.get_pipe("{self.name}").fit(examples), '
                "or train the pipeline with gistline.train or spacy train."
            )
        return self._fitted

    def adopt(self, fitted: Fitted) -> None:
        """Hold this classifier or these topics from now on."""
        self._fitted = fitted

    def as_in_training(self, batch: DocBatch) -> Batch:
        """The Docs as the model read its training texts, whichever tokenizer made them."""
        return batch if self.reads_doc_tokens else batch.with_gistline_tokens

    def fit(self, examples: Iterable[Example] | Callable[[], Iterable[Example]]) -> Self:
        """Train from scratch on `examples`, reading labels from their `reference.cats`."""
        self._fit_on_examples(examples() if callable(examples) else examples)
        return self

    def add_label(self, label: str) -> int:
        raise GistlineError(f"{self.name} takes its labels from its data. Just call fit(examples).")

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
        reader, self._reader = self._reader, None  # It holds the whole corpus, so let it go.
        if isinstance(reader, FileCorpus):
            dataset = reader.read(self.nlp) if reader.path else Dataset([], [])
            # A loaded pipeline's config may name its old corpus, and a loop written by hand
            # does not mean that one.
            given = {example.predicted.text for example in examples}
            if not given.isdisjoint(map(mend_surrogates, dataset.texts)):
                corpus = corpus_before(self, dataset.texts)
                self._fit(corpus, dataset, reader.options)
                self._loss = self._sample_loss(corpus, dataset)
        elif reader:
            self._loss = self._sample_loss(*self._fit_on_examples(reader(self.nlp)))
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

    def to_state(self) -> dict[str, Any]:
        state = self._fitted and self._fitted.to_state()
        return {self.part: state, "reads_doc_tokens": self.reads_doc_tokens}

    def load_state(self, state: dict[str, Any]) -> None:
        self._fitted = None
        if state[self.part]:
            self.adopt(self.rebuild(state[self.part]))
        # Format 1 does not say, and read whatever tokens its pipeline made.
        self.reads_doc_tokens = state.get("reads_doc_tokens", needs_docs(self.nlp, self.upstream()))

    def _fit_on_examples(self, stream: Iterable[Example]) -> tuple[Corpus, Dataset]:
        examples = list(stream)
        if not all(isinstance(example, Example) for example in examples):
            raise GistlineError(
                f"{self.name}.fit takes spaCy Examples. For texts and labels, use gistline.train."
            )
        dataset, docs = to_dataset(examples), [example.predicted for example in examples]
        self._fit(corpus := corpus_before(self, dataset.texts, docs), dataset)
        return corpus, dataset

    def _fit(self, corpus: Corpus, dataset: Dataset, reading: ReadOptions | None = None) -> None:
        nlp, normalization = self.nlp, normalization_before(self)
        spec = Spec.of(nlp.lang, {self.spec.component: dict(self.spec)})
        model = fit(
            dataset, spec, reading, corpus=corpus, normalization=normalization, vocab=nlp.vocab
        )
        self.adopt(getattr(model, self.part))
        self.reads_doc_tokens = isinstance(corpus.batches[0], DocBatch)
        # Replace the old record and scores. Fitting topics leaves those of a classifier alone.
        if model.classifier or not nlp.meta.get("gistline", {}).get("label_counts"):
            nlp.meta.pop("performance", None)
            nlp.meta.update(model.record.to_meta())

    def _sample_loss(self, corpus: Corpus, dataset: Dataset) -> float:
        rows = np.arange(0, len(dataset), len(dataset) // _TEXTS_FOR_THE_LOSS + 1)
        return self.loss(corpus.take(rows), dataset.take(rows))
