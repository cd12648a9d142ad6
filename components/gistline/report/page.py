"""Fills the page's templates. Every value is escaped; highlights arrive escaped already."""

import base64
import datetime
import hashlib
import re
from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape
from matplotlib.figure import Figure

from gistline import __version__
from gistline.data.phrases import counted
from gistline.display import legend, mark_breaks
from gistline.report.contents import Contents
from gistline.report.figures import data_address
from gistline.report.findings import Finding
from gistline.report.phrasing import excerpt, percent
from gistline.report.terms import ANY_LENGTH, MOST_LABELS
from gistline.text.cleaning import mend_surrogates

_PIXELS_AN_INCH = 96
_MOST_MIX_UPS = 400


class Heading(NamedTuple):
    """What the top of the page says that it is about."""

    title: str | None
    model: str | None
    data: str
    date: datetime.date


def render(
    contents: Contents, findings: list[Finding], charts: Mapping[str, Figure], heading: Heading
) -> str:
    """The whole page, with its styles, script and charts inside it."""
    environment = Environment(
        loader=PackageLoader("gistline.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "excerpt": excerpt, "counted": counted}
    environment.filters |= {"number": "{:,.0f}".format, "mark_breaks": mark_breaks, "name": _name}
    environment.filters["isolated"] = _isolated
    environment.globals["charts"] = {
        name: {"source": data_address(figure), "width": figure.get_figwidth() * _PIXELS_AN_INCH}
        for name, figure in charts.items()
    }
    script = files("gistline.report").joinpath("templates/report.js").read_text(encoding="utf-8")
    lengths = contents.data.lengths
    page = environment.get_template("report.html").render(
        **vars(contents),
        heading=heading,
        title=heading.title or "Model report",
        findings=findings,
        legend=Markup(legend()),
        median_length=np.median(lengths),
        share_within_limit=np.mean(lengths <= contents.data.usual_limit),
        any_length=ANY_LENGTH,
        most_labels=MOST_LABELS,
        most_mix_ups=_MOST_MIX_UPS,
        version=__version__,
        script=Markup(script),
        # The page's security policy lets this script run, and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return mend_surrogates(page)


def _isolated(sentence: str) -> Markup:
    """Each `quoted` name in a <bdi>, so that a right-to-left one cannot reorder the sentence."""
    html = re.sub("“(.*?)”", r"“<bdi>\1</bdi>”", str(escape(sentence)))
    return Markup(html.replace("_", "_<wbr>"))


def _name(label: str) -> Markup:
    """A label that may wrap after its underscores, rather than in the middle of a word."""
    return Markup("_<wbr>").join(excerpt(label, 60).split("_"))
