"""Which categories each row of a sorted table has. A table has few distinct answers, so each is read only once."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from sortal import limits
from sortal.codebook import STEP, ancestors_of, levels_of
from sortal.errors import LimitError
from sortal.reports.summaries.groups import commonest_spellings, distinct
from sortal.tables.label_cells import label_key, labels_in

NO_CATEGORY, NO_ANSWER = "(no category)", "(no answer)"
SENTIMENTS = ("positive", "neutral", "mixed", "negative")


@dataclass(frozen=True)
class Coding:
    """categories : largest first, each followed by those under it; then NO_CATEGORY and NO_ANSWER, if there are any
    answers : each row's distinct answer, as a number
    named : for each distinct answer, the categories that it names
    holds : a row for each `answer` and each `category` that it names or is under, with its `sentiment` or -1
    """

    categories: list[str]
    answers: np.ndarray
    named: list[list[str]]
    holds: pl.DataFrame
    separator: str | None

    @classmethod
    def of(
        cls, cells: pl.Series, feelings: pl.Series | None, separator: str | None, more: Sequence[Any] = ()
    ) -> "Coding":
        """`feelings` are "negative" for a whole row, or "Pay: negative; Team: positive".

        `more` are categories to keep though no row has them.
        """
        typed, answers = distinct(cells)
        felt = [""] * len(typed)
        if feelings is not None:
            kinds, places = distinct(feelings)
            pairs, answers = np.unique(answers.astype(np.int64) * len(kinds) + places, return_inverse=True)
            typed, felt = typed.gather(pairs // len(kinds)), kinds.gather(pairs % len(kinds)).to_list()
        counts = np.bincount(answers, minlength=len(typed)).tolist()
        named = _named(typed, counts, separator)
        held = [_with_sentiments(*each) for each in zip(named, felt, strict=True)]
        categories = _ordered([*held, _with_sentiments(list(map(str, more)), "")], [*counts, 0])
        order = {name: place for place, name in enumerate(categories)}
        rows = [(answer, order[name], feeling) for answer, each in enumerate(held) for name, feeling in each.items()]
        holds = pl.DataFrame(rows, dict.fromkeys(("answer", "category", "sentiment"), pl.Int64), orient="row")
        return cls(categories, answers, named, holds, separator)

    @cached_property
    def parents(self) -> np.ndarray:
        """Each category's parent as a place, or -1."""
        places = {name: place for place, name in enumerate(self.categories)}
        return np.array([places[above[-1]] if (above := ancestors_of(name)) else -1 for name in self.categories])

    @cached_property
    def levels(self) -> list[int]:
        return [len(levels_of(name)) for name in self.categories]

    @cached_property
    def is_theme(self) -> np.ndarray:
        """Which categories are the user's own."""
        return np.array([name not in (NO_CATEGORY, NO_ANSWER) for name in self.categories])

    @cached_property
    def is_answer(self) -> np.ndarray:
        """Which distinct answers count toward shares."""
        return np.array([names != [NO_ANSWER] for names in self.named])

    def members(self, named: list[list[str]]) -> np.ndarray:
        """(len(named), n_categories): a 1 for each category that is named, or is above one."""
        places = {name: place for place, name in enumerate(self.categories)}
        members = np.zeros((len(named), len(places)))
        for row, names in enumerate(named):
            members[row, [places[each] for name in names for each in (*ancestors_of(name), name) if each in places]] = 1
        return members


def find_separator(cells: pl.Series) -> str | None:
    """What stands between several categories in a cell, if the parts that it leaves turn up in other cells too."""
    typed = cells.unique().drop_nulls()
    if typed.str.contains(r";\S").any():  # as we write it, and as no name has it
        return ";"
    alone = set(typed.str.strip_chars())
    for separator in ";|,":
        joined = typed.filter(typed.str.contains(separator, literal=True)).head(5_000)
        split = [
            set(names)
            for names in split_names(joined, separator, _whole_names(typed.head(5_000), separator))
            if len(names) > 1
        ]
        seen = Counter(part for parts in split for part in parts)
        if separator == ",":  # names often have commas of their own
            if 2 * sum(parts <= alone for parts in split) > len(split):
                return separator
        elif any(part in alone or count > 1 for part, count in seen.items()):
            return separator
    return None


def split_names(typed: pl.Series, separator: str | None, known: Collection[str] | None = None) -> list[list[str]]:
    """The names in each cell. `known` are keys of names that stay whole; by default the cells show which."""
    known = _whole_names(typed, separator) if known is None else known
    return [list(labels_in(cell, separator, known) or ()) for cell in typed]


def _whole_names(typed: pl.Series, separator: str | None) -> set[str]:
    """Keys of names such as "Bills, fees and tax": a space follows the separator, and the parts are never apart."""
    if not separator or not typed.str.contains(f"{separator} ", literal=True).any():
        return set()
    runs = {run.strip() for cell in typed for run in re.split(f"{re.escape(separator)}(?! )", cell)}
    keys = {label_key(run): {label_key(part) for part in run.split(separator)} for run in runs}
    seen = Counter(part for parts in keys.values() for part in parts)
    return {key for key, parts in keys.items() if len(parts) > 1 and all(seen[part] == 1 for part in parts)}


def _named(typed: pl.Series, counts: list[int], separator: str | None) -> list[list[str]]:
    cells = split_names(typed, separator)
    sizes: Counter[str] = Counter()
    for names, count in zip(cells, counts, strict=True):
        sizes.update(dict.fromkeys(names, count))
    if len(sizes) > limits.CATEGORIES:
        raise LimitError(
            f"The column {typed.name!r} has {len(sizes):,} categories, and the limit is {limits.CATEGORIES:,}. "
            "Check that they are categories, and not ids or free text."
        )
    paths = [STEP.join(levels_of(name)) for name in sizes]
    spelling = dict(zip(sizes, commonest_spellings(paths, sizes.values()), strict=True))
    return [list(dict.fromkeys(map(spelling.__getitem__, names))) or [NO_CATEGORY] for names in cells]


def _with_sentiments(names: list[str], felt: str) -> dict[str, int]:
    """`names` and all above them. A parent whose children are felt differently about is mixed."""
    held: dict[str, int] = {}
    felt = felt.casefold()
    for name in names:
        word = felt.strip()
        if ":" in felt:
            pieces = felt.split(f"{name.casefold()}:")
            # "Pay:" also ends "Sick pay:", so what comes before it must not end in a word.
            after = [text for before, text in pairwise(pieces) if not before.strip()[-1:].isalnum()]
            word = after[0].strip() if after else ""
        feeling = next((place for place, each in enumerate(SENTIMENTS) if word.startswith(each)), -1)
        for path in (*ancestors_of(name), name):
            held[path] = feeling if held.get(path, feeling) == feeling else SENTIMENTS.index("mixed")
    return held


def _ordered(held: list[dict[str, int]], counts: list[int]) -> list[str]:
    sizes: Counter[str] = Counter()
    for names, count in zip(held, counts, strict=True):
        sizes.update(dict.fromkeys(names, count))

    def place(name: str) -> tuple:
        return name == NO_ANSWER, name == NO_CATEGORY, [(-sizes[each], each) for each in (*ancestors_of(name), name)]

    return sorted(sizes, key=place)
