"""What all components share: batching, saving, and finding their place in a pipeline."""

import threading
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from gistline.pipeline.docs import DocBatch
from gistline.runtime.migration import upgrade
from gistline.saving import STATE_FILE, pack, read_state, unpack
from gistline.text.word_types import WordTypes

_handover = threading.local()


class Component(Pipe):
    """The base of Gistline's components. `spec` holds the options from its config."""

    reads_docs = False
    """Whether the component needs real Docs, so that bulk scoring cannot skip them."""

    def __init__(self, nlp: Language, name: str, spec: Any) -> None:
        self.nlp, self.name, self.spec = nlp, name, spec
        self._types = WordTypes()

    def annotate(self, batch: DocBatch) -> None:
        """Set the component's results on the Docs."""
        raise NotImplementedError

    def to_state(self) -> dict[str, Any]:
        raise NotImplementedError

    def load_state(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self._annotate(docs)
            except Exception as error:  # spaCy's default handler raises it again.
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _annotate(self, docs: list[Doc]) -> None:
        """Components that follow each other share one batch, so the Docs' tokens are read once."""
        waiting, batch = vars(_handover).pop("to", (None, None))
        if not (waiting and waiting[0] is self and batch.is_of(docs)):
            waiting, batch = self._start_batch(docs)
        self.annotate(batch)
        if len(waiting) > 1:
            _handover.to = waiting[1:], batch

    def _start_batch(self, docs: list[Doc]) -> tuple[list["Component"], DocBatch]:
        """A new batch, and its readers: this component and those of Gistline's that follow it."""
        vocab = docs[0].vocab
        components: list[Any] = [component for _, component in self.nlp.components]
        # Sourced into another pipeline, it does not know what follows it there.
        if vocab is not self.nlp.vocab or self not in components:
            return [self], DocBatch(docs)
        rest = components[components.index(self) :]
        readers = list(takewhile(lambda component: isinstance(component, Component), rest))
        if self._types.is_full:
            self._types = WordTypes()
        # A cached word from a memory zone would be added to the vocabulary again later.
        in_zone = vocab.in_memory_zone  # type: ignore[attr-defined]
        return readers, DocBatch(docs, types=None if in_zone else self._types)

    def upstream(self) -> list[Any]:
        """The components before this one, with those that `spacy train` froze or disabled."""
        components = [component for _, component in self.nlp.components]
        return components[: components.index(self)] if self in components else []

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return pack(self.to_state())

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        unpack(content, self.load_state, self.name, upgrade)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, STATE_FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(read_state(Path(path)))
