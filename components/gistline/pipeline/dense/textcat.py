"""What the four dense classifiers share as spaCy components."""

from collections.abc import Iterable
from typing import Protocol, Self, TypeVar

from spacy.language import Language

from gistline.classify.decision import Decision
from gistline.classify.readout import Readout
from gistline.data.dataset import Dataset
from gistline.extras import require_extra
from gistline.pipeline.textcat import Scorer, Textcat
from gistline.text.corpus import Corpus


class DenseModel(Scorer, Protocol):
    @property
    def readout(self) -> Readout: ...


Model = TypeVar("Model", bound=DenseModel)


class DenseTextcat(Textcat[Model]):
    reads_docs = True
    """`gistline.predict` reaches these models through `nlp.pipe`."""
    extra: str | None = "neural"
    """What must be installed to predict."""

    def __init__(self, nlp: Language, name: str, seed: int) -> None:
        super().__init__(nlp, name)
        self.seed = seed

    @property
    def decision(self) -> Decision:
        return self.fitted.readout.decision

    def loss(self, corpus: Corpus, dataset: Dataset) -> float:
        """The mean log loss of the texts that training held out."""
        return self.fitted.readout.loss

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if self.extra:
            require_extra(self.extra, self.name)
        return super().from_bytes(content)
