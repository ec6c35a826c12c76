"""One self-contained HTML page of prose, tables and charts. Every string that goes in is escaped."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from sortal.files import StrPath, replacing
from sortal.reports.highlights import Piece

INK, FAINT = "#1f2933", "#dde2e7"
COLOURS = ("#2a6fb0", "#d9730d", "#2f8f6b", "#a8508f", "#6b7785", "#c23b3b", "#3aa6c4", "#8a6d1d", "#5b4bc4")

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": FAINT,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.labelcolor": INK,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9.5,
    "grid.color": FAINT,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "sortal",  # the same chart gives the same bytes
    "text.color": INK,
    "text.parse_math": False,  # a category may have dollar signs in its name
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


@contextmanager
def chart_style() -> Iterator[None]:
    """The look of sortal's charts. Build a figure inside it, or decorate the function that does."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@chart_style()
def figure_bytes(figure: Figure, file_format: str) -> bytes:
    buffer = io.BytesIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type")) if file_format == "svg" else None
    figure.savefig(buffer, format=file_format, dpi=150, metadata=metadata)
    return buffer.getvalue()


def inline_svg(figure: Figure) -> Markup:
    """`figure` as an `<svg>` element. Matplotlib escapes the text in it."""
    svg = figure_bytes(figure, "svg").decode()
    return Markup(svg[svg.index("<svg") :])


@dataclass(frozen=True)
class Chart:
    title: str
    figure: Figure
    note: str = ""


@dataclass(frozen=True)
class Grid:
    """Floats are shown to one decimal place. A `folded` table stays closed until its title is clicked."""

    title: str
    frame: pl.DataFrame
    note: str = ""
    folded: bool = False

    def cells(self) -> list[list[str]]:
        return [[_shown(value) for value in row] for row in self.frame.iter_rows()]

    def numeric_columns(self) -> list[bool]:
        """Which columns hold figures, and so are aligned right."""
        return [all(re.fullmatch(r"[-+−–\d.,±%()\s]*", _shown(value)) for value in column) for column in self.frame]


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}"
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)


@dataclass(frozen=True)
class Quote:
    place: str
    remark: str
    pieces: Sequence[Piece]


@dataclass(frozen=True)
class Quotes:
    title: str
    quotes: Sequence[Quote]
    note: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[str | Grid | Chart | Quotes]  # a string is a paragraph


@dataclass(frozen=True)
class Page:
    title: str
    summary: str
    sections: Sequence[Section]
    facts: Mapping[str, str] = field(default_factory=dict)  # a few headline figures, by name

    def html(self) -> str:
        templates = Environment(
            loader=PackageLoader("sortal.reports", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        templates.filters["svg"] = inline_svg
        return templates.get_template("page.html").render(page=self)

    def save(self, path: StrPath) -> None:
        with replacing(path) as temporary:
            temporary.write_text(self.html(), encoding="utf-8")
