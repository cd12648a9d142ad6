"""The corpus reader of `spacy train`, for any file that Gistline reads."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from spacy.language import Language
from spacy.training import Example

from gistline.data.dataset import Dataset
from gistline.data.limits import MAX_TEXT_CHARACTERS
from gistline.data.options import ReadOptions
from gistline.data.read import read_splits
from gistline.errors import GistlineError
from gistline.pipeline.examples import to_examples
from gistline.runtime.record import TrainingRecord

_datasets: WeakValueDictionary[tuple[object, ...], Dataset] = WeakValueDictionary()


class FileCorpus:
    """Gives a file's rows as Examples or, to Gistline's components, as a dataset."""

    def __init__(self, path: str | Path | None, options: dict[str, Any]) -> None:
        """`options` are fields of `ReadOptions`. Of label folders, only train/ is read."""
        names = [field.name for field in fields(ReadOptions)]
        if unknown := sorted(options.keys() - names):
            raise GistlineError(
                f'The corpus reader has no option "{unknown[0]}". It has {", ".join(names)}.'
            )
        if isinstance(options.get("text"), str):
            options = options | {"text": [options["text"]]}
        self.path = path
        self._dataset: Dataset | None = None
        self.options = ReadOptions(**{name: _frozen(value) for name, value in options.items()})

    def read(self, nlp: Language) -> Dataset:
        """`spacy train` makes a reader for its loop and for each component. They share a read.

        The dev file is read after fitting, with the training file's columns and labels.
        """
        if self.path is None:
            raise GistlineError("The corpus has no path. Give --paths.train and --paths.dev.")
        if self._dataset is None:
            path = Path(self.path).resolve()
            key = path, path.is_file() and path.stat().st_mtime_ns, repr(self.options)
            self._dataset = _datasets.get(key)
            if self._dataset is None:
                options = TrainingRecord.from_meta(nlp.meta).reading_alike(self.options)
                self._dataset = read_splits(self.path, options)[0]
                self._dataset.log_notes()
            if path.is_file():
                _datasets[key] = self._dataset
        return self._dataset

    def __call__(self, nlp: Language) -> Iterator[Example]:
        nlp.max_length = max(nlp.max_length, MAX_TEXT_CHARACTERS)  # Evaluation makes Docs again.
        yield from to_examples(nlp, self.read(nlp))


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
