"""`gistline vectors`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option, Typer

from gistline.cli.printing import say
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.models.vectors.spec import VectorSettings

if TYPE_CHECKING:
    from spacy.language import Language

    from gistline.models.vectors.table import WordVectors

vectors = Typer(help="Train, import, export and query word vectors.", no_args_is_help=True)

Source = Annotated[str, Argument(help="A pipeline with vectors, or a file of them.")]
Folder = Annotated[Path, Option("--output", "-o", help="The folder for the pipeline.")]
Count = Annotated[int, Option("--count", "-n", min=1, help="How many words to list.")]


@vectors.command()
@reads_data
def train(
    context: Context,
    reading: ReadOptions,
    data: Annotated[list[Path], Argument(help="Texts, with or without labels.")],
    output: Folder,
    lang: Annotated[str | None, Option(help="By default it is detected.")] = None,
    method: Literal["skipgram", "cbow"] = "skipgram",
    dimensions: Annotated[int | None, Option(help="The length of a vector.")] = None,
    window: Annotated[int | None, Option(help="Words of context on each side.")] = None,
    min_count: Annotated[int | None, Option(help="How often a word must occur.")] = None,
    passes: Annotated[int | None, Option(help="By default, more for a small corpus.")] = None,
    max_words: Annotated[int | None, Option(help="Keep this many of the commonest.")] = None,
    drop_stop_words: Annotated[bool, Option(help="Leave out stop words.")] = False,
    only_words: Annotated[bool, Option(help="Leave out punctuation and numbers.")] = False,
    threads: Annotated[int | None, Option(help="With 1, a seed gives the same vectors.")] = None,
    seed: int = 0,
) -> None:
    """Train word2vec on texts."""
    from gistline.data.read import read_dataset
    from gistline.workflow.storage import check_destination
    from gistline.workflow.vectors import train_vectors

    check_destination(output, data)
    options = {name: context.params[name] for name in VectorSettings.model_fields}
    settings = {name: value for name, value in options.items() if value is not None}
    dataset = read_dataset(data, replace(reading, ignore_labels=True))
    dataset.log_notes()
    _save(train_vectors(dataset.texts, lang, settings, seed), output, data)


@vectors.command("import")
def import_(
    file: Annotated[Path, Argument(help="word2vec, GloVe or fastText .vec; may be compressed.")],
    output: Folder,
    lang: Annotated[str, Option(help="The language of the words.")] = "xx",
    max_words: Annotated[int | None, Option(min=1, help="Keep only the first so many.")] = None,
) -> None:
    """Make a pipeline of the vectors in a file."""
    from gistline.workflow.storage import check_destination
    from gistline.workflow.vectors import import_vectors

    check_destination(output, [file])
    _save(import_vectors(file, lang, max_words), output, [file])


@vectors.command()
def export(
    source: Source,
    output: Annotated[
        Path, Option("--output", "-o", help="Text, or binary if .bin. Add .gz to compress.")
    ],
) -> None:
    """Write vectors in word2vec's format."""
    from gistline.data.outputs import check_output
    from gistline.models.vectors.files import write_vectors

    inputs = [Path(source)] if Path(source).is_file() else []
    check_output(output, inputs)
    count = write_vectors(_open(source), output, inputs)
    say(f"Wrote {count:,} vectors to {output}")


@vectors.command()
def neighbours(source: Source, words: list[str], count: Count = 10) -> None:
    """List the nearest words, with their cosines."""
    _print_ranking(_open(source).neighbours(words, count=count))


@vectors.command()
def similarity(source: Source, first: str, second: str) -> None:
    """Print the cosine of two words."""
    say(f"{_open(source).similarity(first, second):.3f}")


@vectors.command()
def analogy(source: Source, a: str, b: str, c: str, count: Count = 10) -> None:
    """A is to B as C is to what? Try: man king woman."""
    _print_ranking(_open(source).analogy(a, b, c, count))


@vectors.command()
def odd_one_out(source: Source, words: list[str]) -> None:
    """Print the word that fits the others least."""
    say(_open(source).odd_one_out(words))


def _open(source: str) -> "WordVectors":
    from gistline.models.vectors.sources import open_vectors

    return open_vectors(source)


def _save(nlp: "Language", output: Path, inputs: list[Path]) -> None:
    from gistline.workflow.storage import save_pipeline

    save_pipeline(nlp, output, inputs)
    words, dimensions = nlp.vocab.vectors.shape
    say(f"Saved {words:,} vectors of {dimensions} dimensions to {output}")


def _print_ranking(ranking: list[tuple[str, float]]) -> None:
    for word, cosine in ranking:
        say(f"{cosine:6.3f}  {word}")
