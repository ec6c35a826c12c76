"""A summary as one page, to send or to print."""

from pathlib import Path
from typing import Any

import numpy as np

from sortal.reports.highlights import highlighted
from sortal.reports.pages import Page, Points, Quote, Quotes, Section
from sortal.reports.plots import Line, Plot, Plots
from sortal.reports.summaries import tables
from sortal.reports.summaries.summary import Breakdown, Summary

_MOST_FINDINGS, _MOST_TRENDS, _MOST_QUOTED = 12, 12, 100
_LONGEST_QUOTE = 400


def summary_page(summary: Summary) -> Page:
    splits = [Section(each.title, _breakdown(summary, each)) for each in summary.breakdowns]
    sections = [
        Section("What stands out", _findings(summary)),
        Section("Categories", [*filter(None, [tables.totals_table(summary), tables.sentiment_table(summary)])]),
        *splits[: len(summary.sheet.groupings)],
        Section("In their words", _quotes(summary)),
        *splits[len(summary.sheet.groupings) :],  # all splits together are for looking things up
    ]
    title = f"Summary of {Path(summary.sheet.table.name).name}"
    warnings = [summary.reliability, *summary.notices]
    return Page(title, headline(summary), [each for each in sections if each.blocks], _facts(summary), warnings)


def headline(summary: Summary) -> str:
    coding, (share, low, high) = summary.sheet.coding, (each[0] for each in summary.overall.shares)
    tops = [at for at in summary.categories if coding.is_theme[at] and coding.levels[at] == 1]
    if not tops or np.isnan(share[tops[0]]):
        return "No text has a category."
    first, *rest = tops[:3]
    span = f" (likely {low[first]:.0%} to {high[first]:.0%})" if summary.is_corrected else ""
    following = " and ".join(f"“{coding.categories[at]}” ({tables.percent(share[at])})" for at in rest)
    return (
        f"The largest category is “{coding.categories[first]}”, with {tables.percent(share[first])} of the texts{span}."
        + f" Next come{'s' * (len(rest) == 1)} {following}." * bool(rest)
    )


def _facts(summary: Summary) -> dict[str, str]:
    sheet = summary.sheet
    facts = {"Texts": f"{summary.overall.counts.base[0]:,}", "Categories": f"{sheet.coding.is_theme.sum():,}"}
    if labelled := int(sheet.is_labelled.sum()):
        facts["Labelled"] = f"{labelled:,}"
    if timed := next((grouping for grouping in sheet.groupings if grouping.starts), None):
        facts["From"] = f"{timed.names[0]}\nto {timed.names[len(timed.starts) - 1]}"
    return facts


def _findings(summary: Summary) -> list[Any]:
    sentences = [finding.sentence for finding in summary.findings]
    more = len(sentences) - _MOST_FINDINGS
    blocks = [tables.verdict(summary), sentences and Points(sentences[:_MOST_FINDINGS])]
    return [*filter(None, blocks), *[f"The workbook lists {more:,} more."] * (more > 0)]


def _breakdown(summary: Summary, breakdown: Breakdown) -> list[Any]:
    blocks = [
        _trends(summary, breakdown),
        tables.omission(summary, breakdown),
        *tables.group_tables(summary, breakdown),
    ]
    return list(filter(None, blocks))


def _trends(summary: Summary, breakdown: Breakdown) -> Plots | None:
    counts, coding = breakdown.counts, summary.sheet.coding
    grouping, periods = counts.groupings[0], counts.groups[:, 0]
    groups = np.flatnonzero((periods < len(grouping.starts)) & (counts.weight > 0))
    if len(counts.groupings) > 1 or len(groups) < 3:
        return None
    days = [grouping.starts[period].toordinal() for period in periods[groups]]
    ticks = [(days[end], counts.names[groups[end]]) for end in (0, -1)]
    themes = sorted((at for at in summary.categories if coding.is_theme[at]), key=coding.levels.__getitem__)
    plots = [
        Plot(coding.categories[at], [Line("", "main", days, breakdown.shares.share[groups, at])], ticks)
        for at in themes[:_MOST_TRENDS]
    ]
    title = f"Share of each {grouping.period}’s texts" + f": the {len(plots)} largest categories" * (
        len(plots) < len(themes)
    )
    return Plots(title, plots, "Each chart has its own scale.") if plots else None


def _quotes(summary: Summary) -> list[Any]:
    sheet, share = summary.sheet, summary.overall.shares.share[0]
    blocks: list[Any] = []
    for at in summary.categories:
        name = sheet.coding.categories[at]
        quotes = [
            Quote(
                f"Row {sheet.table.row_numbers[row]}",
                summary.remark(row, sentiment),
                highlighted(text, [], _LONGEST_QUOTE),
            )
            for row, text, sentiment in summary.quotes.get(name, ())
        ]
        blocks += [Quotes(f"{name} · {tables.percent(share[at])}", quotes)] * bool(quotes)
    more = len(blocks) - _MOST_QUOTED
    return blocks[:_MOST_QUOTED] + [f"The workbook has quotes for {more:,} more categories."] * (more > 0)
