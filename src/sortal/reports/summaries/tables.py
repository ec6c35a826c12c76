"""A summary's figures as tables of strings, for the terminal and the page alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sortal.codebook import levels_of
from sortal.reports.pages import Bar, Grid
from sortal.reports.summaries.summary import Breakdown, Summary

_MOST_SHARES, _MOST_SUMS = 12, 7  # columns of groups, in one table
_MOST_ROWS = 25
MOST_GROUPS = 60
_MARKS = ("", " ▲", " ▼")
MARKS_NOTE = "▲ and ▼ mark a share that is higher or lower than in the rest of its row by more than chance."


def percent(share: float, digits: int = 0) -> str:
    if np.isnan(share):
        return "–"
    return "<1%" if not digits and 5e-4 <= share < 0.005 else f"{share:.{digits}%}"


def _amounts(values: np.ndarray) -> list[str]:
    digits = 0 if (values == values.round()).all() or abs(values).max() >= 1e5 else 2
    return [f"{value:,.{digits}f}" for value in values]


def _grid(summary: Summary, title: str, columns: list[tuple[str, Any]], places: Any, note: str, **more: Any) -> Grid:
    """A row for the category at each of `places`. Each column has a cell for every category."""
    coding = summary.sheet.coding
    rows = [[levels_of(coding.categories[at])[-1], *(cells[at] for _, cells in columns)] for at in places]
    levels = _levels(summary, places)
    return Grid.of(title, ["Category", *(name for name, _ in columns)], rows, note, levels=levels, **more)


def _levels(summary: Summary, places: Any) -> list[int]:
    """Empty if all are at the top."""
    levels = [summary.sheet.coding.levels[at] for at in places]
    return levels if set(levels) - {1} else []


def totals_table(summary: Summary) -> Grid:
    counts, coding, places = summary.overall.counts, summary.sheet.coding, summary.categories
    share, low, high = (each[0] for each in summary.overall.shares)
    columns = [("Share", [percent(each, 1) for each in share])]
    if summary.is_corrected:
        ranges = ["–" if np.isnan(a) else f"{100 * a:.1f}–{b:.1%}" for a, b in zip(low, high, strict=True)]
        columns.append(("Range", ranges))
        if summary.sheet.weights is None:
            ends = zip(np.floor(low * counts.base[0] + 1e-6), np.ceil(high * counts.base[0] - 1e-6), strict=True)
            columns.append(("Likely rows", ["–" if np.isnan(a) else f"{a:,.0f}–{b:,.0f}" for a, b in ends]))
    columns.append(("Rows as sorted" if summary.is_corrected else "Rows", [f"{each:,}" for each in counts.count[0]]))
    columns += [(name, _amounts(sums[0])) for name, sums in counts.sums.items()]
    longest = max(np.nan_to_num([share, high]).max(), 1e-9)
    bars = [
        Bar(
            [("light" if summary.is_corrected or coding.levels[at] > 1 else "main", np.nan_to_num(share[at]) / longest)]
            if coding.is_theme[at]
            else [("neutral", np.nan_to_num(share[at]) / longest)],
            None if np.isnan(low[at]) else (low[at] / longest, high[at] / longest),
        )
        for at in places
    ]
    return _grid(summary, "Share of the texts in each category", columns, places, _totals_note(summary), bars=bars)


def _totals_note(summary: Summary) -> str:
    sheet, counts, notes = summary.sheet, summary.overall.counts, []
    if silent := int(sheet.is_row.sum() - counts.base[0]):
        notes.append(f"Shares leave out the rows that are empty or say nothing ({silent:,}).")
    if sheet.coding.separator:
        notes.append("A text may have several categories, so the shares need not add up to 100%.")
    if summary.is_corrected and summary.without_category:
        notes.append(f"The shares allow for the rows left without a category ({summary.without_category:,}).")
    if max(sheet.coding.levels) > 1:
        notes.append("A category includes those under it.")
    if counts.sums:
        notes.append(f"The figures for {' and '.join(counts.sums)} are sums over the rows as sorted.")
    if sheet.weights is not None:
        notes.append(f"All but the numbers of rows are weighted by {sheet.question.weight}.")
    return " ".join(notes)


def sentiment_table(summary: Summary) -> Grid | None:
    felt = {name: each[0] for name, each in summary.overall.counts.sentiments.items() if each.any()}
    if not felt:
        return None
    totals = np.sum(list(felt.values()), axis=0)
    shares = {name: each / totals.clip(1e-300) for name, each in felt.items()}
    places = [at for at in summary.categories if summary.sheet.coding.is_theme[at] and totals[at]]
    columns = [(name.capitalize(), list(map(percent, each))) for name, each in shares.items()]
    bars = [Bar([(name, each[at]) for name, each in shares.items()]) for at in places]
    legend = {name: name for name in shares}
    return _grid(summary, "Sentiment within each category", columns, places, "", bars=bars, legend=legend)


def shown_groups(breakdown: Breakdown) -> np.ndarray:
    """All of them, or else the latest periods or the largest groups."""
    counts = breakdown.counts
    is_timed = len(counts.groupings) == 1 and counts.groupings[0].period
    order = np.arange(len(counts.base))[::-1] if is_timed else np.argsort(-counts.base, kind="stable")
    return np.sort(order[:MOST_GROUPS])


def shown_categories(summary: Summary, breakdown: Breakdown) -> list[int]:
    """All of them or, of a large tree, the top level and any with a difference to show."""
    levels, parents = summary.sheet.coding.levels, summary.sheet.coding.parents
    is_shown = breakdown.marks.any(0) | (np.array(levels) == 1) | (len(levels) <= _MOST_ROWS)
    for at in reversed(summary.categories):
        is_shown[parents[at]] |= is_shown[at] and parents[at] >= 0
    return [at for at in summary.categories if is_shown[at]]


def group_tables(summary: Summary, breakdown: Breakdown) -> Iterator[Grid]:
    """Categories down and groups across, in as many tables as it takes to fit a sheet of paper."""
    counts, shown, places = breakdown.counts, shown_groups(breakdown), shown_categories(summary, breakdown)
    names = [counts.groupings[counts.inner].names[place] for place in counts.groups[:, counts.inner]]
    for within, series in counts.series.items():
        groups, where = np.intersect1d(series, shown), f" where {within}" * bool(within)
        for part in _parts(groups, _MOST_SHARES):
            yield _shares_table(summary, breakdown, f"Share of the texts{where}", part, names, places)
        for column, sums in counts.sums.items():
            for part in _parts(groups, _MOST_SUMS):
                cells = np.reshape(_amounts(sums[part].ravel()), (len(part), -1)).tolist()
                shades = (sums[part] / max(abs(sums).max(), 1e-300)).T[places].tolist()
                columns = [(names[group], own) for group, own in zip(part, cells, strict=True)]
                yield _grid(summary, f"Sum of {column}{where}", columns, places, "", shades=shades)


def _parts(groups: np.ndarray, most: int) -> list[np.ndarray]:
    return np.array_split(groups, -(-len(groups) // most)) if len(groups) else []


def _shares_table(
    summary: Summary, breakdown: Breakdown, title: str, groups: np.ndarray, names: list[str], places: list[int]
) -> Grid:
    share, marks, coding = breakdown.shares.share, breakdown.marks, summary.sheet.coding
    places = [at for at in places if not np.isnan(share[:, at]).all()]
    rows = [
        [
            levels_of(coding.categories[at])[-1],
            *(percent(share[group, at]) + _MARKS[marks[group, at]] for group in groups),
        ]
        for at in places
    ]
    rows.append(["Number of texts", *(f"{count:,}" for count in breakdown.counts.base[groups])])
    shares = np.nan_to_num(share)
    shades = [*(shares[groups][:, places].T / max(shares.max(), 1e-9)).tolist(), [0] * len(groups)]
    header, note = ["Category", *(names[group] for group in groups)], MARKS_NOTE * bool(marks[groups].any())
    levels = _levels(summary, places)
    return Grid.of(title, header, rows, note, levels=levels and [*levels, 1], shades=shades)


def omission(summary: Summary, breakdown: Breakdown) -> str:
    """What `group_tables` leaves out."""
    count, notes = len(breakdown.counts.groups), []
    if count > MOST_GROUPS:
        notes.append(f"Only {MOST_GROUPS} of the {count:,} groups are shown here.")
    if len(shown_categories(summary, breakdown)) < len(summary.categories):
        notes.append("Categories below the top level are shown only where they differ.")
    return " ".join([*notes, "The workbook and the CSV file have them all."]) if notes else ""


def verdict(summary: Summary) -> str:
    """What to say above the findings."""
    if not summary.comparisons:
        return ""
    allowing = f"allowing for the {summary.comparisons:,} comparison{'s' * (summary.comparisons > 1)} made"
    if summary.findings:
        return f"These differences are beyond chance, {allowing}."
    return f"No difference between groups is beyond chance, {allowing}."
