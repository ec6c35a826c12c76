"""The tables of a web page. Many sites export one under the name of a workbook."""

import re
from typing import Any

import polars as pl
from lxml import html

from sortal.tables.formats import refusal
from sortal.tables.grid import Grid, check_span

_LINE_BREAK = "\ue000"  # stands in while the page's own white space is collapsed


class WebPage:
    """Each table counts as a sheet, with its number as its title. `content` is UTF-8."""

    def __init__(self, content: bytes, name: str) -> None:
        page: Any = html.document_fromstring(content, html.HTMLParser(encoding="utf-8", huge_tree=True))
        for unseen in page.xpath("//script | //style"):
            unseen.drop_tree()
        for ending in page.iter("br", "p", "div", "li"):
            ending.tail = _LINE_BREAK + (ending.tail or "")
        self._name, self._tables = name, {str(number): table for number, table in enumerate(page.iter("table"), 1)}
        self.titles = dict.fromkeys(self._tables, True)
        if not self.titles:
            raise refusal(name, "an HTML page without a table", "Open it in Excel, and save it as .xlsx or CSV")

    def grid(self, title: str) -> Grid:
        rows = self._tables[title].xpath("tr | thead/tr | tbody/tr | tfoot/tr")
        texts, merged = {}, []
        taken_until: dict[int, int] = {}  # by column, the last row of a cell from above
        for top, row in enumerate(rows):
            left = 0
            for cell in row.iterchildren("td", "th"):
                while taken_until.get(left, -1) >= top:
                    left += 1
                bottom, right = top + _span(cell, "rowspan") - 1, left + _span(cell, "colspan") - 1
                check_span(len(rows), right + 1, title, self._name)
                text = re.sub(r"[ \t\r\n]+", " ", cell.text_content())
                texts[top, left] = re.sub(f" ?{_LINE_BREAK} ?", "\n", text).strip() or None
                if bottom > top:
                    merged.append((top, left, bottom, right))
                    taken_until |= dict.fromkeys(range(left, right + 1), bottom)
                left = right + 1
        width = max((left + 1 for _, left in texts), default=0)
        columns = [pl.Series(str(x), [texts.get((y, x)) for y in range(len(rows))], pl.String) for x in range(width)]
        return Grid(pl.DataFrame(columns), merged=merged)


def _span(cell: Any, attribute: str) -> int:
    given = cell.get(attribute, "").strip()
    return max(int(given), 1) if given.isdecimal() else 1
