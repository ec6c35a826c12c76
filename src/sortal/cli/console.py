"""What goes to standard error: notices, progress bars and the closing summary."""

import logging
import sys
import threading
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from sortal.files import saved_as
from sortal.progress import log, tracker

if TYPE_CHECKING:
    from sortal.jobs.answers import Tally
    from sortal.reports.pages import Grid

_PATIENCE_SECONDS = 0.5  # work shorter than this gets no bar
_REFRESH_SECONDS = 0.1
_SUMMARY_LINES = 25


def one_line(text: object) -> str:
    """Users' words end up in messages; their line breaks and terminal codes must not."""
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in str(text))


def say(text: object = "") -> None:
    print(one_line(text), file=sys.stderr, flush=True)


class _Notices(logging.Handler):
    """Each is shown once, however many fits or files of one command give rise to it."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._shown:
            self._shown.add(message)
            say(message)


class _Bars:
    """One display for all the work in hand, which may be nested or on several threads."""

    def __init__(self) -> None:
        self._display: Any = None
        self._lock = threading.Lock()

    def __call__(self, items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        task, due = None, time.monotonic() + _PATIENCE_SECONDS
        try:
            for done, item in enumerate(items):
                if time.monotonic() > due:
                    task = self._add(description, total) if task is None else task
                    self._display.update(task, completed=done)
                    due = time.monotonic() + _REFRESH_SECONDS
                yield item
        finally:
            if task is not None:
                self._remove(task)

    def _add(self, description: str, total: int | None) -> Any:
        from rich import progress
        from rich.console import Console

        with self._lock:
            if self._display is None:
                label = progress.TextColumn("{task.description}", markup=False)
                columns = label, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
                console = Console(stderr=True)
                self._display = progress.Progress(*columns, console=console, transient=True, redirect_stdout=False)
            self._display.start()
            return self._display.add_task(one_line(description), total=total)

    def _remove(self, task: Any) -> None:
        with self._lock:
            self._display.remove_task(task)
            if not self._display.tasks:
                self.close()

    def close(self) -> None:
        if self._display is not None:
            self._display.stop()


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's notices, and on a terminal its progress."""
    notices, bars, level = _Notices(), _Bars(), log.level
    log.addHandler(notices)
    log.setLevel(logging.INFO)
    shown = tracker.set(bars if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        bars.close()
        tracker.reset(shown)
        log.removeHandler(notices)
        log.setLevel(level)


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def summarise(headline: str, tally: "Tally", without_category: str = "(no category)") -> None:
    """Rows per category, largest first, and how many to review."""
    lines = [(str(name), count) for name, count in tally.categories.most_common()]
    if len(lines) > _SUMMARY_LINES:
        lines, rest = lines[: _SUMMARY_LINES - 1], lines[_SUMMARY_LINES - 1 :]
        lines.append((f"({len(rest):,} more categories)", sum(count for _, count in rest)))
    if tally.without_category:
        lines.append((without_category, tally.without_category))
    name_width, count_width = min(40, max(len(name) for name, _ in lines)), len(f"{tally.rows:,}")
    say(headline)
    for name, count in lines:
        say(f"  {name:<{name_width}}  {count:>{count_width},}  {count / max(tally.rows, 1):>4.0%}")
    if tally.to_review:
        say(f"{count_of(tally.to_review, 'row')} to review: the column {tally.review_column!r} says why.")
    if tally.advice:
        say(tally.advice)


def summarise_sorting(tally: "Tally", output: object) -> None:
    from sortal.tables.streams import is_standard_input

    into = f" into {saved_as(output)}" if output and not is_standard_input(str(output)) else ""
    summarise(f"Sorted {count_of(tally.rows, 'row')}{into}:", tally)


def aligned(grid: "Grid") -> Iterator[str]:
    """A table's lines, with its first column to the left and the others to the right."""
    from rich.cells import cell_len

    rows = [list(map(one_line, row)) for row in (grid.columns, *grid.cells())]
    for row, level in zip(rows[1:], grid.levels, strict=False):
        row[0] = "  " * (level - 1) + row[0]
    widths = [min(50, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        name, *figures = ((cell, " " * (width - cell_len(cell))) for cell, width in zip(row, widths, strict=True))
        yield "  ".join(["".join(name), *(space + cell for cell, space in figures)])
