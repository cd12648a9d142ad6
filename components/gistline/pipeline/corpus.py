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
        frozen: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in options.items()}
        if isinstance(options.get("text"), str):
            frozen["text"] = (options["text"],)
        self.path, self.options = path, ReadOptions(**frozen)
        self._dataset: Dataset | None = None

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
        """An unlabelled row has empty `cats`, and an unknown answer has no key there."""
        nlp.max_length = max(nlp.max_length, MAX_TEXT_CHARACTERS)  # Evaluation makes Docs again.
        dataset = self.read(nlp)
        names = dataset.label_counts()
        for row, (text, labels) in enumerate(zip(dataset.texts, dataset.labels, strict=True)):
            gold = nlp.tokenizer(text)
            unknown = dataset.unknown_labels[row] if dataset.unknown_labels else ()
            if labels is not None:
                gold.cats = {name: float(name in labels) for name in names if name not in unknown}
            yield Example(nlp.tokenizer(text), gold)
