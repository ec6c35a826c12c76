"""A summary as an Excel workbook, with charts that follow its cells."""

import io
import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter

from sortal.errors import LimitError
from sortal.reports.summaries import tables
from sortal.reports.summaries.page import headline
from sortal.reports.summaries.summary import Breakdown, Summary

_COLOURS = ("#2a6fb0", "#d9730d", "#2f8f6b", "#a8508f", "#6b7785", "#c23b3b")
_FEELINGS = {"positive": "#2f8f7b", "neutral": "#c3cad2", "mixed": "#e8bd4f", "negative": "#c8502e"}
_MOST_ROWS, _LONGEST_CELL = 1_048_575, 32_000
_MOST_BARS, _MOST_CLUSTERS = 40, 24
_HEADER = {"bold": True, "bg_color": "#e8eef5", "bottom": 1, "text_wrap": True, "valign": "top"}
_STYLES: dict[str, dict[str, Any]] = {
    "header": _HEADER,
    "header of figures": _HEADER | {"align": "right"},
    "text": {"valign": "top"},
    "prose": {"text_wrap": True, "valign": "top"},
    "plain": {},
    "whole": {"num_format": "#,##0", "valign": "top"},
    "amount": {"num_format": "#,##0.00"},
    "share": {"num_format": "0.0%"},
    "higher": {"num_format": '"▲ "0.0%', "bold": True, "font_color": "#2a6fb0"},
    "lower": {"num_format": '"▼ "0.0%', "bold": True, "font_color": "#b4491f"},
}

Column = tuple[str, str | Sequence[str], Iterable[Any]]  # its name, its style or each cell's, and its cells


def summary_workbook(summary: Summary) -> bytes:
    """The totals, the findings, a sheet for each split, the quotes, and the long table."""
    if len(summary.table) > _MOST_ROWS:
        raise LimitError(f"The summary has {len(summary.table):,} rows, more than a sheet holds. Write a .csv file.")
    book = _Book()
    _totals(book, summary)
    _findings(book, summary)
    for breakdown in summary.breakdowns:
        _groups(book, summary, breakdown)
    _sentiments(book, summary)
    _quotes(book, summary)
    sheet = book.sheet("Data")
    styles = [
        "share" if cells.name.startswith("share") else "plain" if cells.dtype.is_numeric() else "text"
        for cells in summary.table
    ]
    book.table(sheet, 0, [(cells.name, style, cells) for cells, style in zip(summary.table, styles, strict=True)])
    sheet.autofilter(0, 0, len(summary.table), summary.table.width - 1)
    return book.close()


class _Book:
    def __init__(self) -> None:
        self._file = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._file, {"in_memory": True, "remove_timezone": True})
        self.styles = {name: self._book.add_format(style) for name, style in _STYLES.items()}

    def sheet(self, title: str) -> Any:
        name = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title)[:28].strip()
        taken = [each.name[:28].casefold() for each in self._book.worksheets()]
        sheet = self._book.add_worksheet(f"{name} {len(taken)}" if name.casefold() in taken else name)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def table(self, sheet: Any, top: int, columns: Sequence[Column]) -> None:
        """Strings are written as strings, so that none becomes a formula, a link or a number."""
        heights: Counter[int] = Counter()
        for column, (name, style, cells) in enumerate(columns):
            header = self.styles["header" if style in ("text", "prose") else "header of figures"]
            sheet.write_string(top, column, name[:_LONGEST_CELL], header)
            width = 100 if style == "prose" else max(min(len(name), 18), 10)
            heights[top] = max(heights[top], len(textwrap.wrap(name, width)))
            for at, cell in enumerate(cells):
                row, shown = top + 1 + at, self.styles[style if isinstance(style, str) else style[at]]
                if isinstance(cell, int | float | np.number) and not isinstance(cell, bool):
                    if math.isfinite(cell):
                        sheet.write_number(row, column, cell, shown)
                elif cell is not None:
                    sheet.write_string(row, column, text := str(cell)[:_LONGEST_CELL], shown)
                    if style == "prose":
                        heights[row] = sum(len(line) // width + 1 for line in text.splitlines())
                    width = max(width, min(len(text), 50))
            sheet.set_column(column, column, width + 4)
        for row, lines in heights.items():  # LibreOffice does not fit rows to wrapped text
            sheet.set_row(row, 15 * min(lines, 20) + 4)
        if not top:
            sheet.freeze_panes(1, 0)

    def chart(self, kind: str, title: str, height: int, **options: Any) -> Any:
        """Shares against names. A bar chart reads from the top down."""
        chart = self._book.add_chart({"type": kind, **options})
        shares = {"num_format": "0%", "min": 0, "major_gridlines": {"visible": True, "line": {"color": "#dde2e7"}}}
        chart.set_x_axis(shares if kind == "bar" else {})
        chart.set_y_axis({"reverse": True} if kind == "bar" else shares)
        chart.set_title({"name": title, "name_font": {"size": 12}})
        chart.set_legend({"position": "bottom"})
        chart.set_size({"width": 760, "height": height})
        return chart

    def close(self) -> bytes:
        self._book.close()
        return self._file.getvalue()


def _totals(book: _Book, summary: Summary) -> None:
    sheet, places, counts = book.sheet("Totals"), summary.categories, summary.overall.counts
    share, low, high = (each[0, places] for each in summary.overall.shares)
    names = [summary.sheet.coding.categories[at] for at in places]
    columns: list[Column] = [("Category", "text", names), ("Share", "share", share)]
    if summary.is_corrected:
        columns += [("At least", "share", low), ("At most", "share", high)]
    columns.append(("Rows as sorted" if summary.is_corrected else "Rows", "whole", counts.count[0, places]))
    columns += [(f"Sum of {name}", "amount", sums[0, places]) for name, sums in counts.sums.items()]
    book.table(sheet, 0, columns)
    count = min(len(places), _MOST_BARS)
    chart = book.chart("bar", "Share of the texts in each category", 140 + 24 * count)
    series = {"fill": {"color": _COLOURS[0]}, "gap": 50, "data_labels": {"value": True, "num_format": "0%"}}
    chart.add_series(_series(sheet, 1, count) | series)
    chart.set_legend({"none": True})
    sheet.insert_chart(0, len(columns) + 1, chart)


def _series(sheet: Any, column: int, n_rows: int) -> dict[str, Any]:
    """A column below the header, against the first."""
    return {
        "name": [sheet.name, 0, column],
        "categories": [sheet.name, 1, 0, n_rows, 0],
        "values": [sheet.name, 1, column, n_rows, column],
    }


def _findings(book: _Book, summary: Summary) -> None:
    found = [tables.verdict(summary), *(finding.sentence for finding in summary.findings)]
    lines = [headline(summary), summary.reliability, tables.totals_table(summary).note, *summary.notices, *found]
    title = f"Summary of {Path(summary.sheet.table.name).name}"
    book.table(book.sheet("Findings"), 0, [(title, "prose", filter(None, lines))])


def _groups(book: _Book, summary: Summary, breakdown: Breakdown) -> None:
    """Groups down and categories across: first their shares, then their rows, then each sum."""
    sheet, counts, coding = book.sheet(breakdown.title), breakdown.counts, summary.sheet.coding
    share, count = breakdown.shares.share, len(counts.groups)
    places = [at for at in summary.categories if not np.isnan(share[:, at]).all()]
    lead, styles = " and ".join(each.column for each in counts.groupings), np.array(["share", "higher", "lower"])
    shares = [(coding.categories[at], styles[breakdown.marks[:, at]].tolist(), share[:, at]) for at in places]
    blocks = [
        ("Rows", "whole", counts.count),
        *((f"Sum of {name}", "amount", each) for name, each in counts.sums.items()),
    ]
    top = count + 2
    if breakdown.marks.any():
        sheet.write_string(count + 1, 0, tables.MARKS_NOTE.replace("the rest of its row", "the other groups"))
        top += 1
    charted = [column for column, at in enumerate(places, 1) if coding.is_theme[at] and coding.levels[at] == 1]
    is_timed = len(counts.groupings) == 1 and counts.groupings[0].period and count > 2
    shown = int((counts.groups[:, 0] < len(counts.groupings[0].starts)).sum()) if is_timed else count
    if charted and (is_timed or count <= _MOST_CLUSTERS):
        chart = book.chart("line" if is_timed else "column", "Share of the texts: the largest categories", 380)
        for column, colour in zip(charted, _COLOURS, strict=False):
            look = {"line": {"color": colour, "width": 2}} if is_timed else {"fill": {"color": colour}, "gap": 80}
            chart.add_series(_series(sheet, column, shown) | look)
        sheet.insert_chart(top, 0, chart)
        top += 21
    for name, style, values in blocks[: (_MOST_ROWS - top) // (count + 2)]:
        columns = [(coding.categories[at], style, values[:, at]) for at in summary.categories]
        book.table(sheet, top, [(name, "text", counts.names), *columns])
        top += count + 2
    book.table(sheet, 0, [(lead, "text", counts.names), *shares, ("Texts", "whole", counts.base)])


def _sentiments(book: _Book, summary: Summary) -> None:
    coding, felt = summary.sheet.coding, summary.overall.counts.sentiments
    if not (places := [at for at in summary.categories if felt and coding.is_theme[at]]):
        return
    sheet, count = book.sheet("Sentiment"), min(len(places), _MOST_BARS)
    columns = [(name.capitalize(), "whole", each[0, places]) for name, each in felt.items()]
    book.table(sheet, 0, [("Category", "text", [coding.categories[at] for at in places]), *columns])
    chart = book.chart("bar", "Sentiment within each category", 160 + 24 * count, subtype="percent_stacked")
    for column, name in enumerate(felt, 1):
        chart.add_series(_series(sheet, column, count) | {"fill": {"color": _FEELINGS[name]}, "gap": 50})
    sheet.insert_chart(0, len(columns) + 2, chart)


def _quotes(book: _Book, summary: Summary) -> None:
    numbers = summary.sheet.table.row_numbers
    rows = [
        (name, text, summary.remark(row, sentiment), numbers[row])
        for name in (summary.sheet.coding.categories[at] for at in summary.categories)
        for row, text, sentiment in summary.quotes.get(name, ())
    ]
    if rows:
        names, styles = ("Category", "Quote", "About it", "Row"), ("text", "prose", "text", "whole")
        book.table(book.sheet("Quotes"), 0, list(zip(names, styles, zip(*rows, strict=True), strict=True)))
