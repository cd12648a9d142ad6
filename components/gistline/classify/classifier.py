"""What every classifier is given to learn from, and what it offers once it is fitted."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from gistline.classify.explanation import Explanation
from gistline.classify.readout import Readout
from gistline.classify.targets import Targets
from gistline.data.dataset import Dataset
from gistline.errors import GistlineError
from gistline.text.batch import Batch
from gistline.text.corpus import Corpus
from gistline.text.view import Normalization

if TYPE_CHECKING:
    from gistline.models.ngrams.model import NgramClassifier
    from gistline.models.vectors.table import WordVectors


class Task(NamedTuple):
    """The labelled rows in three forms, and what else a classifier may draw on."""

    dataset: Dataset
    corpus: Corpus
    targets: Targets
    normalization: Normalization
    all_texts: Corpus
    """The unlabelled texts too."""
    previous: "Classifier | None"
    """A fit of the same spec on some of these rows. Its choices are kept, and not made again."""
    vocab: Any
    """Under spaCy, the pipeline's vocabulary, which may hold word vectors."""

    @staticmethod
    def of(
        dataset: Dataset,
        corpus: Corpus,
        normalization: Normalization,
        previous: Any = None,
        vocab: Any = None,
        classes: Sequence[str] = (),
    ) -> "Task":
        """`corpus` has the texts of all the rows of `dataset`. `classes` need no example."""
        rows = np.flatnonzero([labels is not None for labels in dataset.labels])
        labelled = dataset if len(rows) == len(dataset) else dataset.take(rows)
        targets = Targets.of(labelled, classes=classes)
        return Task(labelled, corpus.take(rows), targets, normalization, corpus, previous, vocab)


class Classifier(ABC):
    """A fitted classifier. A text's scores never depend on the other texts of its batch."""

    readout: Readout
    uses_all_cores: ClassVar[bool] = False
    """Whether one call does, so that batches should be scored in turn and not side by side."""
    explains: ClassVar[bool] = False
    learning_curve: list[dict[str, float]] | None = None
    """Of a network that was just trained. It is saved in the training record."""

    @classmethod
    @abstractmethod
    def fit(cls, task: Task, spec: Any) -> Self:
        """Train from scratch, as the classifier's own kind of `ClassifierSpec` asks."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: dict[str, Any], spec: Any) -> Self:
        """Rebuild a classifier from its `to_state`, checking every shape and index."""

    @abstractmethod
    def margins(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Texts × outputs, and each text's familiarity, from 0 for an unreadable one up to 1.

        For a model of words, familiarity is the share of the text's words that it knows.
        """

    @abstractmethod
    def to_state(self) -> dict[str, Any]:
        """JSON data and arrays. See `saving`."""

    def score(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Texts × labels probabilities, and each text's familiarity."""
        margins, familiarity = self.margins(batch)
        return self.readout.scores(margins, familiarity), familiarity

    @classmethod
    def out_of_fold_scores(cls, task: Task, spec: Any) -> np.ndarray:
        """Texts × labels, each text scored by a model that never saw it, for an audit."""
        raise GistlineError(f"An audit cannot use {spec.component}. Choose another model.")

    def describe(self) -> list[str]:
        """A phrase for each part that training chose, for the report and the model card."""
        return []

    def vectors(self, batch: Batch) -> np.ndarray | None:
        """Texts × dimensions, near each other for like texts. None if it has no such vectors."""
        return None

    def without_choices(self) -> "Classifier | None":
        """A `Task.previous` that lends only work done without labels, such as encoded texts."""
        return None

    def explain(self, batch: Batch, label: str | None) -> Explanation:
        """Explain `label`'s score for a batch of one text; by default, the predicted one's."""
        raise GistlineError("This classifier cannot show its evidence. An ngram_textcat can.")

    @property
    def runs_torch(self) -> bool:
        """Whether it needs the neural extra to predict, although its spec does not say so."""
        return False

    @property
    def word_vectors(self) -> "WordVectors | None":
        """The table that it reads, which a pipeline also offers as `token.vector`."""
        return None

    @property
    def ngrams(self) -> "NgramClassifier | None":
        """The n-gram model that this classifier is or holds, whose terms can be listed."""
        return None
