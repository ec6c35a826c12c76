"""Charts that Matplotlib draws, for a page or for a picture of their own."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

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
    "font.size": 10,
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


@dataclass(frozen=True)
class Chart:
    title: str
    figure: Figure
    note: str = ""
    kind = "chart"

    def svg(self) -> Markup:
        """An `<svg>` element. Matplotlib escapes the text in it."""
        svg = figure_bytes(self.figure, "svg").decode()
        return Markup(svg[svg.index("<svg") :])
