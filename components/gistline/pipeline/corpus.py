"""The corpus reader of `spacy train`, for any file that Gistline reads."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example

from gistline.data.dataset import Dataset, ReadOptions
from gistline.data.read import read_splits
from gistline.errors import GistlineError
from gistline.pipeline.examples import to_examples


class FileCorpus:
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
        self.options = ReadOptions(**{name: _frozen(value) for name, value in options.items()})

    def read(self) -> Dataset:
        if self.path is None:
            raise GistlineError("The corpus has no path. Give --paths.train and --paths.dev.")
        return read_splits(self.path, self.options)[0]

    def __call__(self, nlp: Language) -> Iterator[Example]:
        yield from to_examples(nlp, self._dataset)

    @cached_property
    def _dataset(self) -> Dataset:
        return self.read()


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
