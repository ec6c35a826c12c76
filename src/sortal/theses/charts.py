"""The studies' charts and tables. Each takes what `runner.average` gives: columns to group by, `mean` and `error`."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sortal.reports.figures import INK, chart_style

Reference = tuple[str, float]


def _distinct(means: pl.DataFrame, column: str) -> list:
    return means[column].unique(maintain_order=True).to_list()


def _canvas(x_label: str, y_label: str) -> Axes:
    # Narrow enough to read on a phone. A wider screen enlarges it.
    axes = Figure(figsize=(4.8, 3.1), layout="constrained").add_subplot()
    axes.set(xlabel=x_label, ylabel=y_label)
    return axes


def _finished(axes: Axes, reference: Reference | None) -> Figure:
    if reference:
        axes.axhline(reference[1], color=INK, linestyle=":", linewidth=1.3, label=f"{reference[0]}: {reference[1]:.1f}")
    figure = axes.get_figure(root=True)
    assert figure is not None
    names = axes.get_legend_handles_labels()[1]
    columns = int(np.clip(60 // (max(map(len, names)) + 7), 1, 4))
    figure.legend(loc="outside lower center", ncols=columns, columnspacing=1)
    figure.set_figheight(figure.get_figheight() + 0.21 * -(-len(names) // columns))
    return figure


@chart_style()
def bar_chart(means: pl.DataFrame, x: str, series: str, y_label: str, reference: Reference | None = None) -> Figure:
    """A cluster of bars for each value of the column `x`, with a colour for each value of `series`."""
    axes, clusters, names = _canvas("", y_label), _distinct(means, x), _distinct(means, series)
    width = 0.8 / len(names)
    for at, name in enumerate(names):
        rows = means.filter(pl.col(series) == name)
        places = np.array([clusters.index(value) for value in rows[x]]) + (at - (len(names) - 1) / 2) * width
        errors: dict = {"yerr": rows["error"].to_numpy(), "error_kw": {"ecolor": INK, "elinewidth": 0.8, "capsize": 2}}
        axes.bar(places, rows["mean"].to_numpy(), 0.92 * width, label=str(name), **errors)
        if len(means) <= 16:
            for place, mean in zip(places, rows["mean"], strict=True):
                axes.text(place, 0, f" {mean:.0f}", ha="center", va="bottom", color="white", weight="bold", rotation=90)
    slanted: dict = {"rotation": 30, "ha": "right"} if sum(len(str(value)) + 2 for value in clusters) > 52 else {}
    axes.set_xticks(range(len(clusters)), [str(value) for value in clusters], **slanted)
    return _finished(axes, reference)


@chart_style()
def line_chart(
    means: pl.DataFrame,
    x: str,
    series: str,
    x_label: str,
    y_label: str,
    reference: Reference | None = None,
    *,
    log_x: bool = False,
    dashed: Sequence[str] = (),
) -> Figure:
    """A line with error bars for each value of the column `series`, against the numbers in the column `x`."""
    axes = _canvas(x_label, y_label)
    for name, marker in zip(_distinct(means, series), cycle("osD^vPX<>")):
        xs, ys, errors = means.filter(pl.col(series) == name).sort(x).select(x, "mean", "error").to_numpy().T
        style = marker + ("--" if name in dashed else "-")
        axes.errorbar(xs, ys, errors, fmt=style, label=str(name), markersize=4, elinewidth=0.7, capsize=2)
    if log_x:
        axes.set_xscale("log")
        axes.minorticks_off()
    ticks = _distinct(means, x)
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    return _finished(axes, reference)


def grid_table(means: pl.DataFrame, rows: str, columns: str, errors: bool = True) -> pl.DataFrame:
    """The means as text such as "81.2 ± 1.4", a row for each value of `rows` and a column for each of `columns`."""
    cells = [
        f"{mean:.1f} ± {error:.1f}" if errors else f"{mean:.1f}" for mean, error in means["mean", "error"].iter_rows()
    ]
    return means.select(rows, columns, cell=pl.Series(cells)).pivot(columns, index=rows, values="cell")
