"""`gistline topics`"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gistline.cli.arguments import AsJson, Model
from gistline.cli.printing import print_json, print_topic_tables, print_topics
from gistline.cli.reading import reads_data
from gistline.data.options import ReadOptions
from gistline.errors import GistlineError

logger = logging.getLogger("gistline")

By = Annotated[str | None, Option(help="Count the topics in each group of this column.")]
Over = Annotated[str | None, Option(help="Follow the topics over the dates of this column.")]
DateOrder = Annotated[str | None, Option(help="dmy, mdy or ymd, for dates such as 03/04/2024.")]


@reads_data
def topics(
    reading: ReadOptions,
    model: Model,
    data: Annotated[list[Path] | None, Argument(help="Texts to count the topics in.")] = None,
    by: By = None,
    over: Over = None,
    date_order: DateOrder = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write a workbook, such as themes.xlsx.")
    ] = None,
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
    """List the topics, count them by group or over time, or rename and merge them."""
    from gistline.workflow.storage import load
    from gistline.workflow.themes_workbook import check_workbook_path
    from gistline.workflow.topics import Questions, describe_dataset, edit_topics, read_for_topics

    questions = Questions(by, over, date_order)
    if questions.columns and not data:
        raise GistlineError(
            f"{'--by' if by else '--over'} names a column of the data. "
            "Give the data after the pipeline."
        )
    if output:
        check_workbook_path(output, data or ())
    if rename or merge:
        edit_topics(Path(model), rename or [], merge or [])
    nlp = load(model)
    if if_present and nlp.topics is None:
        return
    dataset = read_for_topics(nlp, data, reading, questions, bool(output)) if data else None
    found = describe_dataset(nlp, dataset, questions, words=words, examples=examples)
    if found.caution:
        logger.warning(found.caution)
    if output:
        found.to_excel(output, data or ())
        logger.info("Wrote %s", output)
    if as_json:
        print_json([topic.to_json() for topic in found.with_other])
    else:
        print_topics(found.with_other)
        print_topic_tables(found, bool(by))
