"""Line charts that stretch to any width while their text keeps its size. The browser does the drawing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class Line(NamedTuple):
    """`style` is a class in page.css. `band` has a low and a high for each point."""

    name: str
    style: str
    xs: Any
    ys: Any
    band: Any = None


@dataclass(frozen=True)
class Plot:
    """Shares against anything. `ticks` name some places on the x axis, and the first and last are its ends."""

    title: str
    lines: Sequence[Line]
    ticks: Sequence[tuple[float, str]]
    x_label: str = ""
    note: str = ""
    from_zero: bool = True
    kind = "plot"

    @property
    def levels(self) -> list[float]:
        """Round shares that span the lines, for the y axis."""
        shares = np.concatenate([np.ravel(line.ys if line.band is None else line.band) for line in self.lines])
        low, high = 0 if self.from_zero else shares.min(), shares.max()
        step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2, 0.25) if high - low <= 4.001 * step)
        top = max(math.ceil(high / step - 1e-6), 1)
        return [step * count for count in range(min(math.floor(low / step + 1e-6), top - 1), top + 1)]

    def across(self, x: Any) -> Any:
        first, last = self.ticks[0][0], self.ticks[-1][0]
        return (np.asarray(x) - first) / (last - first)

    def down(self, y: Any) -> Any:
        levels = self.levels
        return (levels[-1] - np.asarray(y)) / (levels[-1] - levels[0])

    def points(self, xs: Any, ys: Any) -> list[tuple[float, float]]:
        """From 0 to 1, from the top left."""
        return list(zip(self.across(xs).round(4).tolist(), self.down(ys).round(4).tolist(), strict=True))

    def outline(self, line: Line) -> list[tuple[float, float]]:
        low, high = line.band
        return self.points(line.xs, low) + self.points(line.xs, high)[::-1]


@dataclass(frozen=True)
class Plots:
    """Small plots side by side."""

    title: str
    plots: Sequence[Plot]
    note: str = ""
    kind = "plots"
