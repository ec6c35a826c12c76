"""Finding the rows that name the columns, between any title and the data."""

import re
from collections.abc import Collection, Sequence
from statistics import median_high, median_low

from sortal.tables import cell_kinds as kinds
from sortal.tables.cell_kinds import FITS, MISFITS, NAME_LIKE, PROSE, Row
from sortal.tables.header import ANSWER_COLUMNS, LABEL_NAMES, Head, Hints, name_key

_MOST_TITLES = 3
_PREAMBLE = re.compile(r"```|sep=|#\s+[^\W\d]")
_IMPORT_ID = re.compile(r"""\{\s*["']importid""")  # Qualtrics' third row
_SURVEY_MONKEY = {"response", "open-ended response"}
_ORANGE_TYPES = {"discrete", "continuous", "string", "time", "d", "c", "s", "t"}
_ORANGE_ROLES = re.compile(r"class|meta|weight|ignore|[cmwi]|\S+=\S+")


def find_head(rows: Sequence[Row], hints: Hints) -> Head:
    """Where the header is among a file's first rows."""
    start = _Start(rows)
    if hints.rows:
        first, last = hints.rows
        if not first:
            top = min(start.used, default=0)
            return Head(top, top)
        return Head(first - 1, last or start.end_of_header(first - 1))
    if not start.used:
        return Head(0, 1)
    guess = start.likeliest_header()
    if (named := start.row_with_names(guess, hints.expected)) is not None:
        return Head(named, start.end_of_header(named))
    votes = start.votes(guess)
    is_numbered = list(rows[guess]) == [str(place) for place in range(len(rows[guess]))]  # as pandas names them
    has_name = any(map(kinds.is_plain_name, rows[guess]))
    is_one_column = len(rows[guess]) == 1 and any(rows[index] != rows[guess] for index in start.used if index > guess)
    if is_one_column and not (hints.is_certain or is_numbered or has_name or MISFITS in votes):
        return _head_of_one_column(rows[guess][0].strip(), guess, votes[0])
    may_be_data = (FITS in votes and not has_name) or (PROSE in votes and NAME_LIKE not in votes)
    if hints.is_certain or is_numbered or MISFITS in votes or not may_be_data:
        return Head(guess, start.end_of_header(guess))
    if FITS in votes and (min(votes) >= 0 or sum(votes) > FITS):
        return Head(guess, guess)
    return Head(guess, guess + 1, is_doubtful=True)


def _head_of_one_column(cell: str, row: int, vote: float) -> Head:
    """With no other column to go by, a first cell is a name only if something sets it apart from those below."""
    is_lone_word = vote < 0 and kinds.word_count(cell) == 1
    is_apart = (
        vote == NAME_LIKE or is_lone_word or (vote <= 0 and (kinds.is_name_like(cell) or kinds.may_name_things(cell)))
    )
    return Head(row, row) if vote == FITS else Head(row, row + 1, is_doubtful=not is_apart, is_guess=True)


class _Start:
    """A file's first rows. `used` are those with something in them."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.filled = [[column for column, cell in enumerate(row) if cell.strip()] for row in rows]
        self.keys = [{name_key(cell[:500]) for cell in row} - {""} for row in rows]
        self.used = [index for index, columns in enumerate(self.filled) if columns]

    def votes(self, index: int) -> list[float]:
        return kinds.votes(self.rows[index], self.rows[index + 1 :])

    def _reads_as_names(self, index: int, strength: float) -> bool:
        votes = self.votes(index)
        return FITS not in votes and sum(vote for vote in votes if vote <= NAME_LIKE) <= strength

    def _is_title(self, place: int) -> bool:
        """Whether a used row is narrower, or much emptier, than the rows below it."""
        used = self.used
        own, below = self.filled[used[place]], [self.filled[index] for index in used[place + 1 :]]
        if below and own == [0] and _PREAMBLE.match(self.rows[used[place]][0]) and len(below[0]) == 1:
            return True
        if not below or self._is_tools_row(used[place + 1]):
            return False
        extra = self.rows[used[place + 1]][len(self.rows[used[place]]) :]
        if extra and all(cell.startswith(" ") for cell in extra):
            return False  # the next row is wider only by the commas in its prose
        is_narrower = own[-1] < median_high(row[-1] for row in below) or (own == [0] and len(below[0]) > 1)
        return is_narrower or 2 * len(own) < median_low(map(len, below))

    def likeliest_header(self) -> int:
        """The first row that is no title, unless the row before or after it reads more like names."""
        place = next(place for place in range(len(self.used)) if not self._is_title(place))
        guess = self.used[place]
        if place and self.used[place - 1] == guess - 1:  # what seemed a title may only leave a column unnamed
            score, above = sum(self.votes(guess)), self.filled[guess - 1]
            names_texts = kinds.is_prose(kinds.filled_cells(self.rows[guess:], above[0]))
            if score >= 0 if len(above) > 1 else score > PROSE and (names_texts or len(self.filled[guess]) <= 2):
                return guess - 1
        for following in self.used[place + 1 : place + 1 + _MOST_TITLES]:  # below a row of groups, or of details
            is_fuller = len(self.keys[following]) > len(self.keys[guess])
            is_detail = not self.filled[following - 1] or "date" in map(kinds.shape_of, self.rows[guess])
            if self._is_tools_row(following) or not (is_fuller or is_detail):
                break
            if self._reads_as_names(following, NAME_LIKE if is_fuller and following == guess + 1 else 3 * NAME_LIKE):
                guess = following
            elif not is_detail:
                break
        return guess

    def row_with_names(self, guess: int, expected: Collection[str]) -> int | None:
        """The header, if it has an `expected` name or is that of an earlier output."""
        for index in self.used:
            if self.keys[index].issuperset(ANSWER_COLUMNS[:3]):
                return index
        for index in [guess, *self.used]:
            if not self.keys[index].isdisjoint(expected) and (
                index <= guess or self._starts_table(index, guess, expected)
            ):
                return index
        for index in self.used[: _MOST_TITLES + 1]:  # one column, with a name such as "Comments" below a title
            name, *others = self.keys[index]
            is_name = not others and kinds.word_count(name) == 1 and kinds.is_name_like(name)
            if is_name and index > guess and self._starts_table(index, guess, ()):
                return index
        return None

    def _starts_table(self, index: int, guess: int, expected: Collection[str]) -> bool:
        """Below the likeliest header, a cell that says "text" may be somebody's answer."""
        keys, is_apart = self.keys[index], not self.filled[index - 1]
        if self._is_tools_row(index):
            return False
        if len(keys) > 1:
            is_all_expected = keys <= {*expected, *LABEL_NAMES}
            return is_all_expected or self._reads_as_names(index, 0 if is_apart else 3 * NAME_LIKE)
        if keys <= {*expected} - {"text"}:
            return is_apart or len(self.keys[guess]) == 1
        title = " ".join(self.rows[guess])
        is_title = is_apart or (kinds.word_count(title) > 1 and not kinds.is_name_like(title))
        is_early = self.used.index(index) <= _MOST_TITLES and len(self.keys[guess]) == 1
        return is_title and is_early and not kinds.is_question(title)

    def end_of_header(self, header: int) -> int:
        """The first row after `header` that does not describe the columns."""
        end = header + 1
        while end < len(self.rows) and (self._is_tools_row(end) or self._describes_columns(end)):
            end += 1
        return end

    def _describes_columns(self, index: int) -> bool:
        """Whether a row has a different word over each column of numbers or dates, as questions and units do."""
        votes = self.votes(index)
        pairs = zip(self.rows[index - 1], self.rows[index], strict=False)
        spells_out = any(" " in cell and cell.replace(" ", "").lower() == name.lower() for name, cell in pairs)
        needed = 1 if spells_out else 2 + votes.count(PROSE) - (NAME_LIKE in votes)
        is_varied = len(self.keys[index]) == len(self.filled[index])
        return is_varied and FITS not in votes and votes.count(MISFITS) >= needed

    def _is_tools_row(self, index: int) -> bool:
        """Whether this is a second or third header row of Qualtrics, SurveyMonkey, Orange or Markdown."""
        if not 0 < index < len(self.rows):
            return False
        keys, row = self.keys[index], self.rows[index]
        if any(each and all(map(_IMPORT_ID.match, each)) for each in self.keys[index : index + 2]):
            return True
        if len(row) < 2:
            return False
        is_choices = not keys.isdisjoint(_SURVEY_MONKEY) and (not row[0].strip() or keys <= _SURVEY_MONKEY)
        is_choices = is_choices and FITS not in kinds.votes(self._without_tick_boxes(index), self.rows[index + 1 :])
        is_rule = bool(keys) and all(re.fullmatch(r":?-{3,}:?", key) for key in keys)
        return is_choices or is_rule or self._is_orange(index) or self._is_orange(index - 1)

    def _without_tick_boxes(self, index: int) -> Row:
        """A tick box's column repeats its choice in each row that has it, so that the choice looks like data."""
        below = self.rows[index + 1 :]
        return [
            "" if set(kinds.filled_cells(below, column)) == {cell.strip()} else cell
            for column, cell in enumerate(self.rows[index])
        ]

    def _is_orange(self, index: int) -> bool:
        """Whether this row gives each column's type, and the next its role."""
        types = [cell.strip() for cell in self.rows[index] if cell.strip() in _ORANGE_TYPES]
        if not types or 2 * len(types) < len(self.filled[index]) or not 0 < index < len(self.rows) - 1:
            return False
        roles = " ".join(self.keys[index + 1]).split()
        return (
            all(map(_ORANGE_ROLES.fullmatch, roles)) and not set(types) <= self.keys[min(index + 2, len(self.rows) - 1)]
        )
