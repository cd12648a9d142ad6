"""Opens and saves pipelines: whole or not at all, and with plain errors.

spaCy is imported only to save, and to open a pipeline that needs it in order to run.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Union

from confection import Config

from gistline.data.options import ReadOptions
from gistline.data.outputs import OutputFolder
from gistline.errors import GistlineError, MissingPart, brief_cause
from gistline.runtime.loading import read_model
from gistline.runtime.model import Model
from gistline.saving import STATE_FILE

if TYPE_CHECKING:
    from spacy.language import Language

AnyModel = Union[Model, "Language"]
"""What `gistline.load` gives, or what `spacy.load` does."""

_KIND = "pipeline"
_VOCAB_FILES = ("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg")
_SPACY_FILES = ("config.cfg", "meta.json", "tokenizer", *(f"vocab/{name}" for name in _VOCAB_FILES))
_COMPONENT_FILES = (STATE_FILE, "chosen.cfg")


def load(model: str | Path) -> Model:
    """Open a pipeline's folder, or an installed pipeline by its name, for `gistline.predict`."""
    with _opening(model) as folder:
        return read_model(folder) or as_model(load_pipeline(model))


def load_pipeline(model: str | Path) -> "Language":
    """As `spacy.load`, with plain errors."""
    import spacy

    with _opening(model):
        return spacy.load(Path(model) if Path(model).exists() else model)


def find_folder(model: str | Path) -> Path:
    """The folder of a saved pipeline, or of an installed one."""
    OutputFolder(Path(model), _KIND).finish_interrupted()
    folders = [Path(model)]
    is_name = not Path(model).exists() and str(model).isidentifier()
    if is_name and (package := find_spec(str(model))):
        places = package.submodule_search_locations or ()
        folders = [folder for place in places for folder in sorted(Path(place).glob("*-*"))]
    if folder := next(filter(_is_pipeline, folders), None):
        return folder
    raise GistlineError(
        f"{model} is not a pipeline. Give the folder that gistline train or spacy train wrote."
    )


def as_model(nlp: AnyModel) -> Model:
    """Every function that takes a model or a pipeline starts here."""
    if isinstance(nlp, Model):
        return nlp
    if not hasattr(nlp, "pipeline"):
        raise GistlineError(
            f"Expected a pipeline, not {type(nlp).__name__}. Open a saved one with gistline.load."
        )
    from gistline.pipeline.model import PipelineModel

    return PipelineModel(nlp)


def as_pipeline(nlp: AnyModel) -> "Language":
    """The other way round."""
    from gistline.pipeline.assembly import to_pipeline

    return to_pipeline(nlp) if isinstance(nlp, Model) else nlp


def reading_for(model: Model, reading: ReadOptions) -> ReadOptions:
    """`reading`, with what the model remembers of its training data to settle any doubt."""
    # A classifier of spaCy's own has labels too, and no record.
    return replace(model.record.reading_alike(reading), known_labels=tuple(model.labels))


def save_pipeline(nlp: AnyModel, folder: str | Path, inputs: Sequence[Path] = ()) -> None:
    """As `nlp.to_disk`, but whole or not at all, and without the words of its Docs.

    Only the files of an earlier Gistline pipeline are replaced. The rest of the folder stays.
    """
    from gistline.pipeline.shipping import for_saving

    nlp = as_pipeline(nlp)
    loaded_from_it = nlp.path is not None and Path(nlp.path).resolve() == Path(folder).resolve()
    with check_destination(Path(folder), inputs, loaded_from_it).writing() as draft:
        for_saving(nlp).to_disk(draft)


def check_destination(
    folder: Path, inputs: Sequence[Path] = (), loaded_from_it: bool = False
) -> OutputFolder:
    """Refuse a folder that `save_pipeline` would refuse. Call it before training.

    loaded_from_it: Whether the pipeline came from there, and so carries the user's edits along.
    """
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


@contextmanager
def _opening(model: str | Path) -> Iterator[Path]:
    folder = find_folder(model)
    try:
        yield folder
    except (GistlineError, MemoryError):
        raise
    except ImportError as error:
        raise MissingPart(f"{model} needs a library that cannot be imported: {error}") from error
    except Exception as error:  # A damaged config or vocabulary raises nearly anything.
        cause = brief_cause(error)
        raise GistlineError(
            f"{model} cannot be opened ({cause}). Copy the pipeline again, or retrain it."
        ) from error


def _pipeline_files(folder: Path) -> list[str]:
    """The files that a Gistline pipeline in `folder` consists of, going by its config.

    spaCy keeps no record of what it saves. The list is empty if there is no such pipeline.
    """
    if not _is_pipeline(folder):
        return []
    try:
        config = Config().from_disk(folder / "config.cfg", interpolate=False)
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
