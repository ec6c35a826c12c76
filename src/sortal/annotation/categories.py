"""A codebook that is being edited. Each category has a number that it keeps, so labels follow it wherever it goes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, takewhile
from typing import Any

from sortal.annotation.journal import Names, Step
from sortal.codebook import STEP, Category, Codebook, ancestors_of, leaves_of, levels_of
from sortal.tables.header import name_key

_numbers = count()


@dataclass(frozen=True, eq=False)
class Categories:
    """Every change gives a new object, so an undo or a running fit can hold on to an old one.

    entries : by number, in the order in which they were added. A name is the whole path, and every parent is listed.
    merged : the number that each merged category became
    """

    entries: dict[int, Category] = field(default_factory=dict)
    merged: dict[int, int] = field(default_factory=dict)

    @classmethod
    def of(cls, book: Codebook) -> "Categories":
        categories = cls().including(book.paths)
        for path, category in zip(book.paths, book, strict=True):
            number = categories.number_of(path)
            categories.entries[number] = replace(category, name=categories.entries[number].name, parent=None, size=None)
        return categories

    @cached_property
    def paths(self) -> list[str]:
        return [entry.name for entry in self.entries.values()]

    @cached_property
    def leaves(self) -> list[str]:
        return leaves_of(self.paths)

    @cached_property
    def in_tree_order(self) -> list[Category]:
        """Each parent, and then what is under it."""
        places = {path: place for place, path in enumerate(self.paths)}
        return sorted(self.entries.values(), key=lambda each: [places[path] for path in lineage(each.name)])

    @cached_property
    def _by_key(self) -> dict[str, int]:
        return {name_key(entry.name): number for number, entry in self.entries.items()}

    def __contains__(self, path: str) -> bool:
        return name_key(path) in self._by_key

    def __getitem__(self, path: str) -> Category:
        return self.entries[self.number_of(path)]

    def number_of(self, path: str) -> int:
        return self._by_key[name_key(path)]

    def names_of(self, numbers: Iterable[int]) -> Names:
        """What these categories are called now. One that was removed is left out."""
        names: dict[str, None] = {}
        for number in numbers:
            while number in self.merged:
                number = self.merged[number]
            if number in self.entries:
                names[self.entries[number].name] = None
        return tuple(names)

    def branch(self, path: str) -> list[str]:
        """`path` and all that is under it."""
        return [each for each in self.paths if is_within(each, path)]

    def codebook(self) -> Codebook:
        parts = ((each, ancestors_of(each.name)) for each in self.in_tree_order)
        return Codebook(
            replace(each, name=levels_of(each.name)[-1], parent=above[-1] if above else None) for each, above in parts
        )

    def after(self, step: Step) -> "Categories":
        categories = self
        for path, target in step.moves.items():
            categories = categories.moved(path, target)
        if step.entries:
            categories = categories.with_fields(step.entries)
        return categories.including(name for names, _ in step.labels for name in names or ())

    def including(self, paths: Iterable[str]) -> "Categories":
        """With each of `paths` that is new in any letter case, and its parents."""
        new = [path for path in paths if path not in self]
        if not new:
            return self
        entries, numbers = dict(self.entries), dict(self._by_key)
        for path in new:
            above: list[str] = []
            for name in levels_of(path):
                whole = STEP.join([*above, name])
                if name_key(whole) not in numbers:
                    numbers[name_key(whole)] = number = next(_numbers)
                    entries[number] = Category(whole)
                above = [entries[numbers[name_key(whole)]].name]
        return replace(self, entries=entries)

    def moved(self, path: str, target: str | None) -> "Categories":
        """With a category and all under it at `target`, merged with what is there; or removed, for None."""
        if path not in self:
            return self
        path = self[path].name
        moving = {number: each for number, each in self.entries.items() if is_within(each.name, path)}
        if target and name_key(target.rpartition(STEP)[0]) == name_key(path):
            # It becomes a part of itself. Any parts that it has were put into a file after this move.
            if target in self:
                return self
            moving = {self.number_of(path): self[path]}
        staying = replace(self, entries={number: each for number, each in self.entries.items() if number not in moving})
        if target is None:
            return staying
        above = ancestors_of(target)[-1:]
        staying = staying.including(above)
        target = STEP.join([*(staying[each].name for each in above), levels_of(target)[-1]])
        # A parent that is new stands where the category stood.
        earlier = dict(takewhile(lambda item: item[1].name != path, self.entries.items()))
        added = {number: each for number, each in staying.entries.items() if number not in self.entries}
        entries, merged = earlier | added | self.entries, dict(self.merged)
        places: dict[str, str] = {}
        for number, entry in sorted(moving.items(), key=lambda item: len(item[1].name)):
            parent, _, name = entry.name.rpartition(STEP)
            place = target if entry.name == path else f"{places[parent]}{STEP}{name}"
            if place in staying:
                merged[number], place = staying.number_of(place), staying[place].name
                del entries[number]
            else:
                entries[number] = replace(entry, name=place)
            places[entry.name] = place
        return Categories(entries, merged)

    def with_fields(self, changes: Mapping[str, Mapping[str, list[Any]]]) -> "Categories":
        """With fields changed from an old value to a new one. A third value is a later edit of the codebook's file."""
        known = self.including(changes)
        entries = dict(known.entries)
        for path, fields in changes.items():
            entry = known[path]
            taken = {name: new for name, (old, new) in fields.items() if (getattr(entry, name) or old) == old}
            entries[known.number_of(path)] = replace(entry, **taken)
        return replace(known, entries=entries)


def lineage(path: str) -> list[str]:
    """The paths from the top down to `path` itself."""
    return [*ancestors_of(path), path]


def is_within(path: str, branch: str) -> bool:
    return path == branch or path.startswith(branch + STEP)
