"""The edits that a person can make to a codebook, each checked and put as one step."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sortal import limits
from sortal.annotation.categories import Categories, is_within
from sortal.annotation.journal import Step
from sortal.annotation.labels import Labels
from sortal.codebook import STEP, Category, Codebook, levels_of
from sortal.errors import InputError, LimitError

_FIELDS = ("description", "examples", "always", "concept")


@dataclass(frozen=True)
class Editor:
    """`separator` stands between a row's categories, if it may have several."""

    categories: Categories
    separator: str | None

    def existing(self, path: str) -> str:
        """`path` as the codebook spells it."""
        if path not in self.categories:
            raise InputError(f"There is no category {path!r} now. Choose another, or add it.")
        return self.categories[path].name

    def usable(self, path: str) -> str:
        """`path` as the codebook spells it, or else tidied, if a new category can have it."""
        if path in self.categories:
            return self.existing(path)
        levels = levels_of(" ".join(path.split()))
        for name in levels:
            kinds = set(map(unicodedata.category, name))
            # Format characters are welcome: they join emoji, and Persian cannot be spelled without them.
            if kinds <= {"Cf", "Zs"} or kinds & {"Cc", "Cs"}:
                raise InputError(f"{path!r} cannot be a category: it is blank, or has a control code. Type it again.")
            if ">" in name.split():
                raise InputError(f"{path!r} lacks a name on one side of '>'. Write it like 'Staff > Attitude'.")
        if self.separator and self.separator in path:
            raise InputError(f"{path!r} has {self.separator!r}, which stands between categories. Leave that out.")
        if len(levels) > limits.LEVELS:
            raise LimitError(f"{path!r} has more than {limits.LEVELS} levels. Use fewer.")
        return STEP.join(levels)

    def add(self, book: Codebook, under: str | None = None) -> Step:
        """Add categories, or split the category `under` into them. One that exists gains what `book` says of it."""
        above = [self.existing(under)] if under else []
        paths = [self.usable(STEP.join([*above, str(path)])) for path in book.paths]
        grown = self.categories.including(paths)
        Codebook(grown.paths)  # which refuses too many
        entries = {
            grown[path].name: _changes(grown[path], _joined(category, grown[path]))
            for path, category in zip(paths, book, strict=True)
        }
        entries = {path: changes for path, changes in entries.items() if changes or path not in self.categories}
        if not entries:
            raise InputError(f"There is already a category {paths[0]!r}." if paths else "Give at least one name.")
        what = _quoted(list(entries))
        return Step("edit", f"Split “{under}” into {what}" if under else f"Added {what}", entries=entries)

    def change(self, path: str, changed: Category) -> Step:
        """Rename, nest and describe a category at once. Its concept stays."""
        path = self.existing(path)
        above = [self.existing(changed.parent)] if changed.parent else []
        target = STEP.join([*above, " ".join(changed.name.split())])
        if self.usable(target) != path:
            self._check_move(path, self.usable(target))
            if target in self.categories:
                raise InputError(f"There is already a category {target!r}. Merge the two, or choose another name.")
        changed.concept = self.categories[path].concept
        entries = {target: _changes(self.categories[path], changed)}
        if target == path:
            return Step("edit", f"Changed “{path}”", entries=entries)
        verb = "Renamed" if levels_of(path)[:-1] == levels_of(target)[:-1] else "Moved"
        return Step("edit", f"{verb} “{path}” to “{target}”", moves={path: target}, entries=entries)

    def merge(self, path: str, target: str) -> Step:
        """`target` takes the labels, examples, rules and subcategories of `path`."""
        path, target = self.existing(path), self.existing(target)
        self._check_move(path, target)
        after, entries = self.categories.moved(path, target), {}
        for number in after.merged.keys() - self.categories.merged.keys():
            heir = after.entries[after.merged[number]]
            entries[heir.name] = _changes(heir, _joined(heir, self.categories.entries[number]))
        return Step("edit", f"Merged “{path}” into “{target}”", moves={path: target}, entries=entries)

    def remove(self, path: str) -> Step:
        path = self.existing(path)
        return Step("edit", f"Removed “{path}”", moves={path: None})

    def _check_move(self, path: str, target: str) -> None:
        if is_within(target, path):
            raise InputError(f"{path!r} cannot go into itself, or into what is under it. Choose another category.")
        for moved in self.categories.moved(path, target).paths:
            self.usable(moved)


def keeping_own_rows(step: Step, labels: Labels) -> Step:
    """A parent's rows all go to its parts. So one in use that `step` gives a single part becomes a second part."""
    before, after = labels.categories, labels.categories.after(step)
    if after is before:
        return step
    parts = Counter(path.rpartition(STEP)[0] for path in after.paths)
    counts, moves = labels.meanings.counts(labels.rows["code"]), {}
    for path in before.leaves:
        own = f"{path}{STEP}{levels_of(path)[-1]}"
        is_in_use = counts[path] or _changes(before[path], Category(path))
        if is_in_use and parts[path] == 1 and own not in after:
            moves[path] = own
    kept = f". The rows of {_quoted(list(moves))} are now in {_quoted(list(moves.values()))}" if moves else ""
    return replace(step, summary=step.summary + kept, moves={**moves, **step.moves})


def _joined(first: Category, second: Category) -> Category:
    descriptions = dict.fromkeys(filter(None, [first.description, second.description]))
    return Category(
        first.name,
        "\n".join(descriptions),
        list(dict.fromkeys(first.examples + second.examples)),
        list(dict.fromkeys(first.always + second.always)),
        concept=first.concept or second.concept,
    )


def _changes(old: Category, new: Category) -> dict[str, list[Any]]:
    pairs = {name: [getattr(old, name), getattr(new, name)] for name in _FIELDS}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _quoted(paths: Sequence[str]) -> str:
    return f"“{paths[0]}”" if len(paths) == 1 else f"{len(paths):,} categories"
