"""Opens and saves pipelines for the command line: whole or not at all, with plain errors."""

from collections.abc import Sequence
from pathlib import Path

import spacy
from spacy.language import Language

from gistline.data.atomic import atomic_folder
from gistline.errors import GistlineError
from gistline.pipeline.strings import without_text_strings


def load_pipeline(model: str | Path) -> Language:
    """`model` is a pipeline's folder, or the name of an installed pipeline."""
    if not (_is_pipeline(Path(model)) or spacy.util.is_package(str(model))):
        raise GistlineError(
            f"{model} is not a pipeline. Give the folder that gistline train or spacy train wrote."
        )
    try:
        return spacy.load(Path(model) if Path(model).exists() else model)
    except GistlineError:
        raise
    except Exception as error:  # spaCy raises nearly anything for a damaged config or vocabulary.
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise GistlineError(
            f"{model} cannot be opened ({cause}). Copy the pipeline again, or retrain it."
        ) from error


def check_destination(folder: Path) -> None:
    """Refuse to replace anything but an empty folder or a pipeline. Call it before training."""
    is_empty = folder.is_dir() and not any(folder.iterdir())
    if folder.exists() and not (is_empty or _is_pipeline(folder)):
        raise GistlineError(f"{folder} exists and is not a pipeline. Choose another output folder.")


def save_pipeline(nlp: Language, folder: str | Path, inputs: Sequence[Path] = ()) -> None:
    """As `nlp.to_disk`, but whole or not at all, and without the words of its Docs."""
    check_destination(Path(folder))
    with atomic_folder(folder, inputs) as staged:
        without_text_strings(nlp).to_disk(staged)


def _is_pipeline(folder: Path) -> bool:
    return (folder / "config.cfg").is_file() and (folder / "meta.json").is_file()
