"""`gistline topics`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gistline.cli.arguments import AsJson, Model
from gistline.cli.printing import print_json, print_topics
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.errors import GistlineError


@reads_data
def topics(
    reading: ReadOptions,
    model: Model,
    data: Annotated[list[Path] | None, Argument(help="Texts to find typical ones among.")] = None,
    by: Annotated[str | None, Option(help="Compare by this column, and not by the label.")] = None,
    words: Annotated[int, Option(min=1, help="How many words to show for a topic.")] = 10,
    examples: Annotated[int, Option(min=0, help="How many typical texts to show.")] = 2,
    rename: Annotated[
        list[str] | None, Option(help="Rename a topic and save, as in 3=delivery. May repeat.")
    ] = None,
    merge: Annotated[
        list[str] | None, Option(help="Merge topics and save, as in 2,5 or 2,5=food. May repeat.")
    ] = None,
    if_present: Annotated[
        bool, Option("--if-present", help="Succeed, printing nothing, if there are no topics.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the topics and what they say about each label. Also rename and merge them."""
    from gistline.workflow.storage import load
    from gistline.workflow.topics import describe_dataset, edit_topics, read_grouped

    if by and not data:
        raise GistlineError("--by names a column of the data. Give the data after the pipeline.")
    if rename or merge:
        edit_topics(Path(model), rename or [], merge or [])
    nlp = load(model)
    if if_present and nlp.topics is None:
        return
    dataset = read_grouped(nlp, data, reading, by) if data else None
    found = describe_dataset(nlp, dataset, words=words, examples=examples)
    if as_json:
        print_json([topic.to_json() for topic in found])
    else:
        print_topics(found)
