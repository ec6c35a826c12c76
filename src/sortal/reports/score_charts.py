"""The parts of the quality report that show held-out answers: confusions, confidence and the learning curve."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from sortal.evaluation import baseline
from sortal.evaluation.assessment import Assessment, CurvePoint
from sortal.evaluation.outcome import Outcome
from sortal.evaluation.scores import independent_rows, proportion
from sortal.reports.pages import Grid
from sortal.reports.plots import Line, Plot

THRESHOLDS = (0, 0.5, 0.6, 0.7, 0.8, 0.9)
_MOST_CATEGORIES, _TOP_CONFUSIONS = 24, 10
_NONE = "(none)"
_WORTHWHILE = 0.02  # a gain in accuracy


def confusions(evaluation: Assessment, outcome: Outcome) -> list[Grid]:
    names, hits = [*map(str, evaluation.data.categories), _NONE], outcome.truth * outcome.chosen
    missed, extra = outcome.truth - hits, outcome.chosen - hits
    # A category that was lost for no other goes to "none", and one gained for no other comes from it.
    missed, extra = (sp.hstack([each, sp.csr_array(each.sum(1)[:, None] == 0)], "csr") for each in (missed, extra))
    counts = (missed.T @ extra).tolil()
    counts.setdiag([*hits.sum(0), ((outcome.truth + outcome.chosen).sum(1) == 0).sum()])
    pairs, sizes = sp.coo_array(counts), np.append(outcome.truth.sum(0), 0)
    wrong = [(int(n), a, b) for n, a, b in zip(pairs.data, pairs.row, pairs.col, strict=True) if a != b and n]
    rows = [
        [names[a], names[b], f"{n:,}", f"{n / sizes[a]:.0%}" if sizes[a] else "–"]
        for n, a, b in sorted(wrong, key=lambda pair: -pair[0])[:_TOP_CONFUSIONS]
    ]
    header, note = (
        ["Labelled", "Sorted as", "Texts", "Share of the label"],
        "Two categories that swap often may be one.",
    )
    commonest = [Grid.of("The commonest confusions", header, rows, note)] * bool(rows)
    return [_matrix(names, counts.tocsr(), evaluation.data.multi_label), *commonest]


def _matrix(names: list[str], counts: sp.csr_array, multi_label: bool) -> Grid:
    """Labels down and answers across. Categories that are mixed up stand side by side, so their cells form blocks."""
    involved = counts.sum(0) + counts.sum(1)
    used = np.flatnonzero(involved[:-1])
    top = used[np.argsort((2 * counts.diagonal() - involved)[used], kind="stable")[:_MOST_CATEGORIES]]
    sizes = counts.sum(1).clip(1)
    if len(top) > 2:
        shares = counts[top][:, top].toarray() / sizes[top, None]
        top = top[
            leaves_list(linkage(squareform(2 - shares - shares.T, checks=False), "average", optimal_ordering=True))
        ]
    title = "Labels down, answers across" + f": the {len(top)} categories most mixed up" * (len(top) < len(used))
    if multi_label or involved[-1]:
        top = np.append(top, len(names) - 1)
    cells = counts[top][:, top].toarray()
    shades = (0.15 + 0.85 * np.sqrt(cells / sizes[top, None])) * (cells > 0) * (2 * np.eye(len(top)) - 1)
    rows = [[names[at], *(f"{n:,.0f}" if n else "" for n in row)] for at, row in zip(top, cells, strict=True)]
    note = "Blue is right and red is wrong, the darker the more of its row. Confused categories stand together."
    note += f" {_NONE} is for a category that was missed, or added, with no other in its place." * multi_label
    return Grid.of(title, ["Labelled", *(names[at] for at in top)], rows, note, shades=shades.tolist(), upright=True)


def confidence_blocks(evaluation: Assessment, outcome: Outcome) -> list[Any]:
    """Accuracy as ever less confident texts are answered too, as measured and as claimed."""
    confidence, right = outcome.confidence, outcome.ours.right
    has_category, rows = outcome.chosen.sum(1) > 0, []
    for least in THRESHOLDS:
        if (answered := (confidence >= least) & has_category).any():
            count = independent_rows(evaluation.data.groups[outcome.rows[answered]])
            accuracy = proportion(right[answered].mean(), count)
            rows.append([f"{least:g}", f"{answered.mean():.0%}", f"{1 - answered.mean():.0%}", str(accuracy)])
    header = ["--min-confidence", "Answered", "Left blank", "Accuracy of those answered"]
    table = Grid.of("Leaving the doubtful rows to a person", header, rows)
    order = np.argsort(-confidence, kind="stable")
    counts = np.unique(np.linspace(min(len(order), max(5, len(order) // 20)), len(order), 100).round().astype(int))
    lines = [
        Line(name, style, counts / len(order), np.cumsum(values[order], dtype=float)[counts - 1] / counts)
        for name, style, values in (("measured", "main", right), ("claimed by the confidence", "claimed", confidence))
    ]
    ticks = [(share, f"{share:.0%}") for share in (0, 0.25, 0.5, 0.75, 1)]
    across = "Share of the texts, most confident first"
    return [Plot("Accuracy of the most confident texts", lines, ticks, across, from_zero=False), *[table] * bool(rows)]


def learning_blocks(curve: list[CurvePoint]) -> list[Any]:
    if len(curve) < 2:
        return []
    sizes, ours, theirs = zip(*curve, strict=True)
    lines = [
        Line(name, style, sizes, np.array(estimates)[:, 0], np.array(estimates)[:, 1:].T)
        for name, style, estimates in (("sortal", "main", ours), (baseline.NAME, "grey", theirs))
    ]
    ticks: list[tuple[float, str]] = []
    for size in reversed(sizes):
        if size == sizes[0] or (size > sizes[0] + sizes[-1] / 8 and (not ticks or size < ticks[0][0] - sizes[-1] / 6)):
            ticks.insert(0, (size, f"{size:,}"))
    across, note = "Labels learned from (0 is the names alone)", "The bands are 95% intervals."
    ticks = ticks if len(ticks) > 1 else [(size, f"{size:,}") for size in (sizes[0], sizes[-1])]
    return [_learning_sentence(curve), Plot("Accuracy against labels", lines, ticks, across, note, from_zero=False)]


def _learning_sentence(curve: list[CurvePoint]) -> str:
    first, last = curve[0], curve[-1]
    half = min(curve[:-1], key=lambda point: abs(point.labels - last.labels / 2))
    gain = last.ours.value - half.ours.value
    start = f"with {first.labels:,} labels" if first.labels else "from the names alone"
    change = f"{'added' if gain >= 0 else 'lost'} {100 * abs(gain):.1f} points"
    advice = "more labels are likely to help" if gain >= _WORTHWHILE else "a few more labels may add little"
    return (
        f"Accuracy was {first.ours.value:.0%} {start}, and {last.ours.value:.0%} with {last.labels:,} labels. "
        f"Going from {half.labels:,} to {last.labels:,} {change}, so {advice}."
    )
