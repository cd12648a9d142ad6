"""Gathers the report's contents, draws its charts and writes the files."""

import datetime
from collections.abc import Iterable
from pathlib import Path

from gistline.data.atomic import PathLike
from gistline.data.dataset import Dataset
from gistline.data.outputs import OutputFolder, output_file
from gistline.data.phrases import listed
from gistline.report.bar_charts import bar_charts
from gistline.report.charts import page_charts
from gistline.report.contents import gather
from gistline.report.figures import chart_style, save_images
from gistline.report.findings import Finding, findings
from gistline.report.page import Heading, render
from gistline.workflow.storage import AnyModel, as_model
from gistline.workflow.topics import Questions


def write_report(
    nlp: AnyModel,
    dataset: Dataset,
    path: PathLike,
    *,
    tuning: Path | None = None,
    charts: Path | None = None,
    title: str | None = None,
    model_name: str | None = None,
    inputs: Iterable[PathLike] = (),
    by: str | None = None,
    over: str | None = None,
    date_order: str | None = None,
) -> list[Finding]:
    """Write the report on `nlp` and `dataset` to `path`, and return its leading findings.

    tuning: The table of a `gistline tune` run, to chart.
    charts: A folder in which to save every chart as a PNG file as well.
    model_name: For the heading. By default, the name of the folder that spaCy loaded it from.
    inputs: The data's files, which the heading names and the report must not replace.
    by, over: Columns of `dataset`, read with `keep`, to count the topics by group and over time.
    """
    inputs = list(inputs)
    heading = Heading(
        title,
        model_name or Path(getattr(nlp, "path", None) or "").name,
        listed((_file_name(file) for file in inputs), 3),
        datetime.date.today(),
    )
    inputs = [*inputs, *([tuning] if tuning else [])]
    images = OutputFolder(Path(charts), "charts", inputs) if charts else None
    if images:
        images.check(images.recorded_files())
    with output_file(path, inputs) as draft:
        contents = gather(as_model(nlp), dataset, tuning, Questions(by, over, date_order))
        found = findings(contents)
        with chart_style():
            figures = page_charts(contents)
            page = render(contents, found, figures, heading)
            if images:
                with images.writing() as folder:
                    save_images(figures | bar_charts(contents), folder)
        draft.write_text(page, encoding="utf-8")
    return found


def _file_name(path: PathLike) -> str:
    """Without its folders, which a page that is passed around should not give away."""
    return "standard input" if path == "-" else Path(path).absolute().name
