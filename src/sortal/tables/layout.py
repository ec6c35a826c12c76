"""How a delimited file is written, judged from its start: its separator, its quotes and its header."""

import re
from functools import cached_property

from sortal.tables.cell_kinds import filled_cells, is_prose
from sortal.tables.cells import split_cells
from sortal.tables.header import Head, Hints, name_key
from sortal.tables.header_search import find_head

_R_WORDS = {"NA", "TRUE", "FALSE", "NaN", "Inf", "-Inf"}


class Layout:
    """One way to read the start of a file."""

    def __init__(self, start: bytes, separator: str, hints: Hints, quotes: str | None) -> None:
        self.separator, self.hints, self.checks_quotes = separator, hints, quotes is None
        # Where quotes are doubled, one that follows a backslash also ends its cell or is followed by another.
        has_escapes = quotes is None and re.search(rb'\\"[^"\r\n%b]' % separator.encode(), start)
        self.quotes = "backslash" if has_escapes else quotes
        self._start = start
        self.cells = split_cells(start, separator, quotes=self.quotes, max_rows=hints.sample_size)
        self.rows = [self.cells.row(index) for index in range(len(self.cells))]
        has_row_names = self._has_row_names()
        if has_row_names:
            self.rows[0].insert(0, "")
        self.head = Head(0, 1) if has_row_names and not hints.rows else find_head(self.rows, hints)
        self.header = self.head.names(self.rows)

    def _has_row_names(self) -> bool:
        """R starts each row with its name, and gives that column no place in the header."""
        header, *rows = self.rows
        if not rows or {len(row) for row in rows} != {len(header) + 1} or len({row[0] for row in rows}) < len(rows):
            return False
        if all(self.cells.quoted(0)) and all(self.cells.quoted(index)[0] for index in range(1, len(self.rows))):
            return not is_prose(filled_cells(rows, 0)) and all(re.search(r"\d", row[0]) for row in rows)
        texts = [column for column, name in enumerate(header) if name_key(name) in self.hints.expected]
        is_numbered = all(row[0].isdecimal() for row in rows) and not any(row[-1][:1] == " " for row in rows)
        return is_numbered and any(
            is_prose(filled_cells(rows, column + 1)) and not is_prose(filled_cells(rows, column)) for column in texts
        )

    @cached_property
    def has_expected_name(self) -> bool:
        return any(name_key(name) in self.hints.expected for name in self.header)

    @cached_property
    def fit(self) -> float:
        """The share of the characters that are in rows with as many cells as the header, if that is more than one."""
        sizes = [sum(map(len, row)) for row in self.rows]
        rows = range(self.head.row, len(self.rows))
        return sum(sizes[index] for index in rows if len(self.rows[index]) == len(self.header) > 1) / (sum(sizes) or 1)

    @property
    def looks_like_table(self) -> bool:
        """Whether to believe in a header when the file's name does not promise one."""
        rows = [row for row in self.rows[self.head.row :] if any(map(str.strip, row))]
        is_regular = len(rows) > 1 and all(len(row) == len(self.header) > 1 for row in rows)
        # A comma in prose has a space after it.
        return self.has_expected_name or (is_regular and not any(cell.startswith(" ") for cell in rows[0]))

    @cached_property
    def is_from_r(self) -> bool:
        """Whether the header and every string are quoted, so that a bare NA is no string."""
        if self.head.end == self.head.row or not all(self.cells.quoted(self.head.row)):
            return False
        rows = range(self.head.end, len(self.rows))
        cells = [pair for index in rows for pair in zip(self.rows[index], self.cells.quoted(index), strict=True)]
        bare = {cell for cell, is_quoted in cells if not is_quoted}
        has_missing = re.search(rb"(?m)(?:^|[%b])NA(?:[%b]|\r?$)" % ((self.separator.encode(),) * 2), self._start)
        return bool(has_missing) and not any(re.match(r"[^\W\d]", cell) for cell in bare - _R_WORDS)


def find_layout(start: bytes, separators: str, hints: Hints, quotes: str | None) -> Layout:
    """The likeliest reading of a file's first bytes; ties go to the earlier of `separators`."""
    separators += " " * bool(re.match(rb'"[^"\n]+"( "[^"\n]+")*\r?\n"[^"\n]+" ', start))  # R's write.table
    layouts = [
        Layout(start, each, hints, quotes) for each in separators if each == separators[0] or each.encode() in start
    ]
    best_fit = max(layout.fit for layout in layouts)

    def merit(layout: Layout) -> tuple[bool, bool, float, int]:
        # A table inside a cell can look regular, and even have a column called "text", but it lies below a title.
        is_first = not any(cell.strip() for row in layout.rows[: layout.head.row] for cell in row)
        is_named = layout.has_expected_name and (is_first or layout.fit == best_fit or len(layout.header) == 1)
        has_header = layout.head.end > layout.head.row and not layout.head.is_doubtful and is_first
        return is_named, has_header and layout.fit > 0.5, layout.fit, len(layout.header)

    return max(layouts, key=merit)
