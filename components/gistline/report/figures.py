"""The look that all charts share, and their two ways out: into the page, and into files."""

import base64
import io
import logging
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from rich.cells import cell_len, set_cell_size

from gistline.data.atomic import atomic_file
from gistline.report.phrasing import excerpt

logger = logging.getLogger("gistline")

BLUE, ORANGE, GREY, INK = "#2a6fdb", "#e8761a", "#98a2b3", "#1d2939"
BLUES = LinearSegmentedColormap.from_list("blues", ["#f5f8fe", "#7fabf0", "#17448f"])
_INCHES_A_LETTER = 0.08
_MISSING_GLYPH = "Glyph .* missing from"
# DejaVu Sans comes with matplotlib. Each later font lends the characters that earlier ones lack.
_FONTS = (
    "DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC",
    "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "SimHei", "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei", "Droid Sans Fallback", "Arial Unicode MS",
)  # fmt: skip
_STYLE: dict[str, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # A label may hold dollar signs.
    "svg.fonttype": "none",  # The reader's browser sets the text, in any script.
    "svg.hashsalt": "gistline",  # The same chart gives the same bytes.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "grid.color": "#eaecf0",
    "legend.frameon": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
}


@contextmanager
def chart_style() -> Iterator[None]:
    """Draw and save inside this block. The user's own matplotlib settings return after it."""
    installed = set(font_manager.get_font_names())
    fonts = [*(name for name in _FONTS if name in installed), "sans-serif"]
    with style.context(["default", _STYLE | {"font.family": fonts}]):
        yield


def new_chart(width: float = 4.4, height: float = 3.2) -> tuple[Figure, Axes]:
    """The default size, in inches, stays legible on a phone."""
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots()


def tick_label(name: str, width: int = 24) -> str:
    """About `width` narrow letters at most, without the control characters that SVG cannot hold."""
    line = "".join(filter(str.isprintable, excerpt(name, width)))
    return line if cell_len(line) <= width + 1 else f"{set_cell_size(line, width).rstrip()}…"


def widest_inches(labels: Iterable[str]) -> float:
    """The room that the widest of these needs in any font. A Chinese character counts double."""
    return _INCHES_A_LETTER * max(map(cell_len, labels))


def data_address(figure: Figure) -> str:
    """The chart as the source of an <img>, inside which no script can run."""
    svg = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _MISSING_GLYPH)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def save_images(figures: Mapping[str, Figure], folder: Path) -> None:
    """Save each as NAME.png. Other files in the folder stay."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _MISSING_GLYPH)
        for name, figure in figures.items():
            with atomic_file(folder / f"{name}.png") as draft:
                figure.savefig(draft, dpi=160)
    if any(str(warning.message).startswith("Glyph") for warning in caught):
        logger.warning(
            "Some characters in the chart images show as boxes, for want of a font. For Chinese, "
            "install Noto Sans CJK and delete matplotlib's font cache. The page is not affected."
        )
