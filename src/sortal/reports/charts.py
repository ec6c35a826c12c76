"""The quality report's charts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from sortal.evaluation import baseline
from sortal.evaluation.evaluation import CurvePoint
from sortal.reports.figures import COLOURS, FAINT, INK, chart_style

MOST_CATEGORIES = 80  # in one chart
_WIDTH, _LONGEST_NAME = 9.6, 34
_BLUE, _GREY, _RED = COLOURS[0], COLOURS[4], COLOURS[5]


def _canvas(height: float, **settings: Any) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    return figure, figure.add_subplot(**settings)


def _short(name: Any) -> str:
    words = " ".join("".join(letter if letter.isprintable() else " " for letter in str(name)).split())
    return words if len(words) <= _LONGEST_NAME else f"{words[: _LONGEST_NAME - 13]}…{words[-12:]}"


@chart_style()
def size_chart(names: Sequence[Any], labelled: np.ndarray, totals: np.ndarray, ranges: np.ndarray) -> Figure:
    """A bar per category, from the top down, with its range."""
    figure, axes = _canvas(0.85 + len(names) * (0.3 if len(names) < 20 else 0.17), xlabel="Rows")
    places = np.arange(len(names))
    if labelled.any():
        axes.barh(places, labelled, 0.72, color=_BLUE, label="labelled")
    if (totals > labelled).any():
        axes.barh(places, totals - labelled, 0.72, labelled, color="#a9c8e6", label="sorted by sortal")
    axes.errorbar(totals, places, xerr=abs(ranges - totals), fmt="none", ecolor=INK, lw=0.9, capsize=2, label="range")
    axes.set_yticks(places, list(map(_short, names)))
    axes.set(ylim=(len(names) - 0.4, -0.6), xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    axes.grid(False, axis="y")
    figure.legend(loc="outside upper right", ncols=3)
    return figure


@chart_style()
def confusion_chart(names: Sequence[Any], counts: np.ndarray) -> Figure:
    """Labels down and answers across. Categories that are mixed up stand side by side, so their cells form blocks."""
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    order = np.arange(len(names))
    if len(names) > 2:
        distances = squareform(2 - shares - shares.T, checks=False)
        order = leaves_list(linkage(distances, "average", optimal_ordering=True))
    counts, shares, shown = (
        counts[order][:, order],
        shares[order][:, order],
        [_short(names[at]) for at in order.tolist()],
    )
    count, longest = len(names), max(map(len, shown))
    size = float(np.clip(520 / count, 6.8, 9.5))
    margin = 0.45 + longest * size / 135
    side = min(0.6 * count, _WIDTH - margin)
    upright = longest * size / 115 > side / count
    figure, axes = _canvas(side + (margin if upright else 0.6), xlabel="Sorted as", ylabel="Labelled", aspect="equal")

    rows, columns = np.nonzero(counts)
    depths = 0.15 + 0.85 * shares[rows, columns] ** np.where(rows == columns, 1, 0.5)
    colours = [to_rgba(_BLUE if same else _RED, depth) for same, depth in zip(rows == columns, depths, strict=True)]
    axes.bar(columns, 1, 1, rows - 0.5, color=colours, zorder=2, in_layout=False)
    for row, column, depth in zip(rows.tolist(), columns.tolist(), depths, strict=True):
        text = f"{counts[row, column]:.0f}"
        style: dict = {"size": min(size, 105 * side / count / len(text)), "color": "white" if depth > 0.6 else INK}
        axes.text(column, row, text, ha="center", va="center_baseline", in_layout=False, **style)
    axes.set_xticks(range(count), shown, size=size, rotation=90 * upright)
    axes.set_yticks(range(count), shown, size=size)
    axes.set(xlim=(-0.5, count - 0.5), ylim=(count - 0.5, -0.5))
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.grid(False)
    edges = np.arange(count + 1) - 0.5
    for draw in (axes.hlines, axes.vlines):
        draw(edges, -0.5, count - 0.5, color=FAINT, lw=0.4, clip_on=False)
    return figure


@chart_style()
def coverage_chart(confidence: np.ndarray, right: np.ndarray | None) -> Figure:
    """Accuracy as ever less confident texts are answered too: as measured if `right` is known, and as claimed."""
    figure, axes = _canvas(3.3, xlabel="Share of the texts answered, most confident first", ylabel="Accuracy")
    order = np.argsort(-confidence, kind="stable")
    counts = np.unique(np.linspace(min(len(order), max(5, len(order) // 20)), len(order), 100).round().astype(int))
    shares = counts / len(order)
    if right is not None:
        axes.plot(shares, np.cumsum(right[order])[counts - 1] / counts, color=_BLUE, lw=2, label="measured")
    claimed = np.cumsum(confidence[order], dtype=float)[counts - 1] / counts
    axes.plot(shares, claimed, "--", color=_GREY, label="claimed by the confidence")
    axes.set(xlim=(0, 1.01), ylim=(max(0, min(0.9, axes.get_ylim()[0] - 0.03)), 1.005))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _in_percent(figure, axes)


@chart_style()
def learning_chart(curve: Sequence[CurvePoint]) -> Figure:
    figure, axes = _canvas(3.3, xlabel="Labels learned from (0 is the names alone)", ylabel="Accuracy")
    sizes, ours, theirs = zip(*curve, strict=True)
    for name, estimates, colour in (("sortal", ours, _BLUE), (baseline.NAME, theirs, _GREY)):
        values, lows, highs = zip(*estimates, strict=True)
        axes.plot(sizes, values, "o-", color=colour, markersize=4, label=name)
        axes.fill_between(sizes, lows, highs, color=colour, alpha=0.13, lw=0)
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.set_ylim(max(0, axes.get_ylim()[0]), min(1.01, axes.get_ylim()[1]))
    return _in_percent(figure, axes)


def _in_percent(figure: Figure, axes: Axes) -> Figure:
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside upper right", ncols=2)
    return figure
