"""One self-contained HTML page of prose, tables and charts. Every string that goes in is escaped."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined

from sortal.files import StrPath, replacing

if TYPE_CHECKING:
    from sortal.reports.highlights import Piece


class Bar(NamedTuple):
    """`parts` lie end to end, each a style's name and a length. The longest that a bar can be is 1."""

    parts: Sequence[tuple[str, float]]
    range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Grid:
    """A table, and with `bars` or `shades` a chart. Floats are shown to one decimal place.

    folded : on a screen, it scrolls in a box of its own
    header : the columns' names, where users' words might make two alike
    levels : per row, its depth in a tree, from 1
    bars : per row, drawn beside its first cell; `legend` says what their styles mean
    shades : per row, for each cell after the first: up to 1 for blue, and down to -1 for red
    upright : the columns' names stand on end
    """

    title: str
    frame: pl.DataFrame
    note: str = ""
    folded: bool = False
    header: Sequence[str] = ()
    levels: Sequence[int] = ()
    bars: Sequence[Bar] = ()
    legend: Mapping[str, str] = field(default_factory=dict)
    shades: Sequence[Sequence[float]] = ()
    upright: bool = False
    kind = "grid"

    @classmethod
    def of(
        cls, title: str, header: Sequence[str], rows: Sequence[Sequence[str]], note: str = "", **more: Any
    ) -> "Grid":
        frame = pl.DataFrame(rows, {str(at): pl.String for at in range(len(header))}, orient="row")
        return cls(title, frame, note, header=header, **more)

    @property
    def columns(self) -> Sequence[str]:
        return self.header or self.frame.columns

    def cells(self) -> list[list[str]]:
        return [[_shown(value) for value in row] for row in self.frame.iter_rows()]

    def numeric_columns(self) -> list[bool]:
        """Which columns hold figures, and so are aligned right."""
        numeric = [all(re.fullmatch(r"[-+−–\d.,±%()<▲▼\s]*", _shown(cell)) for cell in column) for column in self.frame]
        return [numeric[0] and not self.header, *numeric[1:]]


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}"
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)


@dataclass(frozen=True)
class Quote:
    place: str
    remark: str
    pieces: "Sequence[Piece]"


@dataclass(frozen=True)
class Quotes:
    title: str
    quotes: Sequence[Quote]
    note: str = ""
    kind = "quotes"


@dataclass(frozen=True)
class Points:
    """A list of sentences."""

    sentences: Sequence[str]
    kind = "points"


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Any]  # a string is a paragraph; any other is drawn as its `kind` says


@dataclass(frozen=True)
class Page:
    """`facts` are a few headline figures by name, each perhaps with a remark after a line break."""

    title: str
    summary: str
    sections: Sequence[Section]
    facts: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    def html(self) -> str:
        templates = Environment(
            loader=PackageLoader("sortal.reports", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        templates.filters |= {"along": lambda share: f"{100 * share:.2f}%", "zip": zip}
        return templates.get_template("page.html").render(page=self)

    def save(self, path: StrPath) -> None:
        with replacing(path) as temporary:
            temporary.write_text(self.html(), encoding="utf-8")
