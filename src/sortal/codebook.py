"""The categories that texts are sorted into, with what is known of each."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.files import StrPath

STEP = " > "  # between a parent and its child
_STEP = re.compile(r"\s+>\s+")
_BETWEEN_ITEMS = re.compile(r"[\r\n]|(?<!\\)\|")
_COLUMNS = ("name", "parent", "description", "examples", "always", "concept", "size")


@dataclass
class Category:
    """One category. `Category("Staff > Attitude")` and `Category("Attitude", parent="Staff")` mean the same.

    Parameters
    ----------
    name : str or number
    description : str
        A sentence, or a few typical words.
    examples : list of str
        Texts that belong here.
    always : list of str
        Phrases that give a text this category, whatever the model thinks.
    parent : str, optional
        The name or path of the category above. It need not be listed itself.
    concept : optional
        A `Concept`, its id in the thesaurus, or a list of these. What is narrower counts for the category too.
    size : int, optional
        How many texts `discover` found for it. The classifier does not read it.
    """

    name: Any
    description: str = ""
    examples: list[str] = field(default_factory=list)
    always: list[str] = field(default_factory=list)
    parent: str | None = None
    concept: Any = None
    size: int | None = None

    def __post_init__(self) -> None:
        self.description = (self.description or "").strip()
        self.examples, self.always = _items(self.examples), _items(self.always)
        self.parent, self.concept = self.parent or None, self.concept or None


class Codebook:
    """Categories in the order given. `paths` has each one's whole name, such as "Staff > Attitude"."""

    def __init__(self, categories: Iterable[Category | Any] = ()) -> None:
        self.categories = [each if isinstance(each, Category) else Category(each) for each in categories]
        if len(self.categories) > limits.CATEGORIES:
            raise LimitError(
                f"There are {len(self.categories):,} categories, and the limit is {limits.CATEGORIES:,}. "
                "Check that they are categories, and not ids or free text."
            )
        self.paths = _paths(self.categories)
        seen = set()
        for path in self.paths:
            if (key := (type(path), _key(path))) in seen:
                raise InputError(f"The category {path!r} is listed twice. Merge the two, or rename one.")
            seen.add(key)

    @classmethod
    def read(cls, path: StrPath) -> "Codebook":
        """A table with `name`, and perhaps `description`, `examples`, `always`, `parent` and `concept`."""
        from sortal.tables.categories import read_category_rows

        rows: list[dict[str, Any]] = read_category_rows(path, _COLUMNS)
        for row in rows:
            row["size"] = _count(row.get("size", ""))
        return cls(Category(**row) for row in rows)

    def save(self, path: StrPath | None) -> None:
        """Write a table that `read` opens, in the format of the suffix. None is CSV on standard output."""
        from sortal.tables.categories import write_category_rows

        columns = {name: [_cell(getattr(category, name)) for category in self] for name in _COLUMNS}
        always_shown = ("name", "description", "examples", "always")  # so that a person sees what can be filled in
        write_category_rows(
            path, {name: cells for name, cells in columns.items() if any(cells) or name in always_shown}
        )

    @property
    def leaves(self) -> list[Any]:
        """The paths that have nothing under them: the categories that a text can be sorted into."""
        return leaves_of(self.paths)

    def __iter__(self) -> Iterator[Category]:
        return iter(self.categories)

    def __len__(self) -> int:
        return len(self.categories)

    def __getitem__(self, which: int | str) -> Category:
        """The category at a place, or with a path."""
        if not isinstance(which, str):
            return self.categories[which]
        return dict(zip(self.paths, self.categories, strict=True))[which]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Codebook) and self.categories == other.categories

    def __repr__(self) -> str:
        return f"Codebook({self.paths!r})"


def levels_of(path: Any) -> list[Any]:
    """A path's names, from the top down."""
    return _STEP.split(path) if isinstance(path, str) else [path]


def ancestors_of(path: Any) -> list[str]:
    """The paths above `path`, from the top down."""
    levels = levels_of(path)
    return [STEP.join(levels[:depth]) for depth in range(1, len(levels))]


def with_ancestors(paths: Iterable[Any]) -> list[Any]:
    """All that a label may name."""
    return list(dict.fromkeys(name for path in paths for name in (*ancestors_of(path), path)))


def leaves_of(paths: Iterable[Any]) -> list[Any]:
    paths = list(paths)
    parents = {ancestor for path in paths for ancestor in ancestors_of(path)}
    return [path for path in paths if path not in parents]


def as_codebook(categories: Any) -> Codebook:
    """A codebook from one, from names or `Category` objects, or from a mapping of names to descriptions.

    A description is a text, a `Concept`, or a list of these. Blank names and bare repeats are passed over.
    """
    from sortal.text.strings import is_missing, one_column

    def is_blank(value: Any) -> bool:
        return is_missing(value) or (isinstance(value, str) and not value.strip())

    def plain(value: Any) -> Any:
        return value.item() if hasattr(value, "item") else value

    def described(name: Any, description: Any) -> Category:
        parts = list(description) if isinstance(description, list | tuple | set) else [description]
        words = sorted(str(part) for part in parts if not hasattr(part, "thesaurus") and not is_missing(part))
        return Category(plain(name), ". ".join(words), concept=[part for part in parts if hasattr(part, "thesaurus")])

    if isinstance(categories, Codebook):
        return categories
    if categories is None:
        return Codebook()
    is_keyed_series = hasattr(categories, "iloc") and categories.ndim == 1 and categories.index.dtype.kind not in "iu"
    if isinstance(categories, Mapping) or is_keyed_series:
        return Codebook(described(name, description) for name, description in categories.items() if not is_blank(name))
    column = one_column(categories, "categories")
    listed = column if isinstance(column, list) else column.to_pylist() if hasattr(column, "to_pylist") else [*column]
    distinct = {id(each) if isinstance(each, Category) else plain(each): plain(each) for each in listed}
    return Codebook(each for each in distinct.values() if not is_blank(each))


def _paths(categories: list[Category]) -> list[Any]:
    places: dict[str, list[int]] = {}
    for place, category in enumerate(categories):
        places.setdefault(_key(category.name), []).append(place)

    def path_of(place: int, below: tuple[int, ...]) -> Any:
        name, parent = categories[place].name, categories[place].parent
        if place in below:
            circle = STEP.join(str(categories[each].name) for each in (place, *reversed(below[below.index(place) :])))
            raise InputError(f"The parents go round in a circle: {circle}. Clear the parent of one of them.")
        if len(below) > limits.LEVELS:
            raise LimitError(f"The category {name!r} is in a tree of more than {limits.LEVELS} levels. Use fewer.")
        if parent is None:
            return name
        namesakes = places.get(_key(parent), [])
        listed = [each for each in namesakes if each != place] or namesakes
        listed = [each for each in listed if categories[each].parent is None] or listed
        if len(listed) > 1:
            raise InputError(f"{name!r} has the parent {parent!r}, and several are called so. Give its whole path.")
        above = str(path_of(listed[0], (*below, place)) if listed else parent)
        return name if _key(name).startswith(_key(above) + STEP) else f"{above}{STEP}{name}"

    def first_spelling(path: Any) -> Any:
        """So that "staff > Pay" stands under an earlier "Staff"."""
        if not isinstance(path, str):
            return path
        spelled: list[str] = []
        for name in levels_of(path):
            spelled.append(spellings.setdefault(_key(STEP.join([*spelled, name])), name))
        return STEP.join(spelled)

    spellings: dict[str, str] = {}
    return [first_spelling(path_of(place, ())) for place in range(len(categories))]


def _key(name: Any) -> str:
    return " ".join(str(name).split()).casefold()


def _items(given: Iterable[str] | str | None) -> list[str]:
    if isinstance(given, str):
        given = [item.replace("\\|", "|") for item in _BETWEEN_ITEMS.split(given)]
    return [" ".join(str(item).split()) for item in ([] if given is None else given) if str(item).strip()]


def _count(cell: str) -> int | None:
    return int(cell) if cell.isdecimal() else None


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return "\n".join(str(_cell(item)).replace("|", "\\|") for item in value) or None
    return getattr(value, "id", None if value == "" else value)
