"""Opens and saves pipelines for the command line: whole or not at all, with plain errors."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.language import Language

from gistline.data.outputs import OutputFolder
from gistline.errors import GistlineError
from gistline.pipeline.component import STATE_FILE
from gistline.pipeline.strings import without_text_strings

_KIND = "pipeline"
_VOCAB_FILES = ("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg")
_SPACY_FILES = ("config.cfg", "meta.json", "tokenizer", *(f"vocab/{name}" for name in _VOCAB_FILES))
_COMPONENT_FILES = (STATE_FILE, "chosen.cfg")


def load_pipeline(model: str | Path) -> Language:
    """`model` is a pipeline's folder, or the name of an installed pipeline."""
    OutputFolder(Path(model), _KIND).finish_interrupted()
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


def check_destination(folder: Path, inputs: Sequence[Path] = ()) -> None:
    """Refuse a folder that `save_pipeline` would refuse. Call it before training."""
    _destination(folder, inputs)


def save_pipeline(nlp: Language, folder: str | Path, inputs: Sequence[Path] = ()) -> None:
    """As `nlp.to_disk`, but whole or not at all, and without the words of its Docs.

    Only the files of an earlier Gistline pipeline are replaced. The rest of the folder stays.
    """
    loaded_from_it = nlp.path is not None and Path(nlp.path).resolve() == Path(folder).resolve()
    with _destination(Path(folder), inputs, loaded_from_it).writing() as draft:
        without_text_strings(nlp).to_disk(draft)


def _destination(
    folder: Path, inputs: Sequence[Path], loaded_from_it: bool = False
) -> OutputFolder:
    """The checked folder. A pipeline that was loaded from it carries the user's edits along."""
    output = OutputFolder(folder, _KIND, inputs)
    output.check()
    output.finish_interrupted()
    recorded = output.recorded_files()
    if loaded_from_it or not recorded:
        output = replace(output, adopted=_pipeline_files(folder))
    if not (recorded or output.adopted) and any(folder.glob("[!.]*")):
        raise GistlineError(
            f"{folder} holds files, and is not a pipeline of Gistline's. Choose another folder."
        )
    output.check([*_SPACY_FILES, *recorded, *output.adopted])
    return output


def _pipeline_files(folder: Path) -> list[str]:
    """The files that a Gistline pipeline in `folder` consists of, going by its config.

    spaCy keeps no record of what it saves. The list is empty if there is no such pipeline.
    """
    if not _is_pipeline(folder):
        return []
    try:
        config = spacy.util.load_config(folder / "config.cfg")
        tokenizer = config["nlp"]["tokenizer"]["@tokenizers"]
        factories = {name: block.get("factory", "") for name, block in config["components"].items()}
    except Exception:  # The parser raises nearly anything for another program's config.
        return []
    components = [name for name, factory in factories.items() if factory.startswith("gistline_")]
    if not (components or tokenizer.startswith("gistline.")):
        return []
    return [*_SPACY_FILES, *(f"{name}/{file}" for name in components for file in _COMPONENT_FILES)]


def _is_pipeline(folder: Path) -> bool:
    return (folder / "config.cfg").is_file() and (folder / "meta.json").is_file()
