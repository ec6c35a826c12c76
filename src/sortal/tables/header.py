"""Finding the row that names the columns, below any title, and making names of it."""

import unicodedata
from collections.abc import Collection, Sequence
from statistics import median_high, median_low

from sortal.progress import log

SAMPLE_ROWS = 50
LABEL_NAMES = ("label", "category")
ANSWER_COLUMNS = ("predicted", "confidence", "because", "review")


def name_key(name: str) -> str:
    """What two spellings of one column's or category's name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """Which of a file's first rows names its columns. `expected` are keys of names that the caller will look for."""
    filled = [[column for column, cell in enumerate(row) if cell.strip()] for row in rows]
    used = [index for index, columns in enumerate(filled) if columns]
    if not used:
        return 0

    def is_title(place: int) -> bool:
        """Whether a row is narrower, or much emptier, than the rows below it."""
        own, below = filled[used[place]], [filled[index] for index in used[place + 1 :]]
        if not below:
            return False
        extra = rows[used[place + 1]][len(rows[used[place]]) :]
        if extra and all(cell.startswith(" ") for cell in extra):
            return False  # the next row is wider only by the commas in its prose
        is_narrower = own[-1] < median_high(row[-1] for row in below) or (own == [0] and len(below[0]) > 1)
        return is_narrower or 2 * len(own) < median_low(map(len, below))

    guess = next(index for place, index in enumerate(used) if not is_title(place))
    if rows[guess][filled[guess][0]].strip()[0].isdigit():  # an id or a date: what seemed a title names fewer columns
        guess = used[max(used.index(guess) - 1, 0)]
    for index in [guess, *used]:
        keys = {name_key(rows[index][column]) for column in filled[index]}
        # Further down, a cell that says "text" may be data: its row must look like the start of a table.
        starts_table = index <= guess or not filled[index - 1] or keys <= {*expected, *LABEL_NAMES}
        if starts_table and not keys.isdisjoint(expected):
            return index
    return guess


def note_title(above: Sequence[Sequence[str]], name: str) -> None:
    """Say so if anything is written in the rows above the header."""
    if any(cell.strip() for row in above for cell in row):
        log.info(f"Took row {len(above) + 1} of {name} for the column names, and what is above it for a title.")


def distinct_names(header: Sequence[str]) -> list[str]:
    """Names for a frame: trimmed, with its position added to a name that is empty or repeated."""
    names: dict[str, None] = {}
    for position, typed in enumerate(header, 1):
        name = typed.strip() or f"column {position}"
        while name in names:
            name += f" ({position})"
        names[name] = None
    return list(names)
