"""The categories and labels that users pass to `fit`, checked and numbered."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse as sp

from sortal import limits
from sortal.codebook import Category, Codebook, as_codebook, leaves_of, levels_of
from sortal.errors import InputError, LimitError
from sortal.inference.tree import Tree
from sortal.matrices import one_hot
from sortal.progress import log
from sortal.text.strings import is_missing, offsets_of, one_column

_CAMEL_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_SEVERAL = (list, tuple, set, frozenset, np.ndarray)


@dataclass(frozen=True)
class Labels:
    """`categories` is sorted, as scikit-learn expects: those named or found in the labels that have none under them."""

    categories: list[Any]
    paths: list[Any]  # the same, unless the labels stand for the names by their places
    entries: list[Category]  # per category: what the codebook says of it
    members: sp.csr_array  # bool (n_texts, n_categories)
    parents: sp.csr_array  # the same: the categories under a text's labels that name only a parent
    known: np.ndarray  # bool (n_texts,): which texts are labelled
    weights: np.ndarray  # float32 (n_texts,): how much each text's labels count
    picked: np.ndarray  # bool (n_texts,): labelled because the model was unsure, so no test of its confidence
    multi_label: bool
    codebook: Codebook  # as it was given

    @classmethod
    def of(
        cls, labels: Any, n_texts: int, categories: Any = None, multi_label: bool = False, other: Any = None
    ) -> "Labels":
        """None, NaN and blank strings mean unlabelled. A list of labels for any text means multi-label."""
        cells = [None] * n_texts if labels is None else _plain_list(labels, "labels")
        if len(cells) != n_texts:
            raise InputError(f"There are {n_texts} texts but {len(cells)} labels. Give None for an unlabelled text.")
        multi_label = multi_label or any(isinstance(cell, _SEVERAL) for cell in cells)
        rows = [_labels_in(cell) for cell in cells]
        known = np.array([bool(row) or isinstance(cell, _SEVERAL) for cell, row in zip(cells, rows, strict=True)], bool)

        if multi_label and _are_indicators(cells, rows):
            raise InputError("The labels look like rows of 0 and 1. Give each text's categories as a list instead.")
        book = as_codebook(categories)
        described = dict.fromkeys([] if other is None else [other]) | dict(zip(book.paths, book, strict=True))
        found = [label for row in rows for label in row]
        distinct, leaves = list(dict.fromkeys(found)), sorted(leaves_of(described), key=_order)
        if coded := known.all() and _are_places(distinct, leaves):
            log.info(f"The labels are numbers, so 0 is read as {leaves[0]!r}, 1 as {leaves[1]!r}, and so on.")
        paths = {label: leaves[label] for label in distinct} if coded else _paths_of(distinct, described)
        everything = sorted({**described, **dict.fromkeys(paths.values())}, key=_order)
        names = leaves_of(everything)
        _check_count(names, multi_label)
        _check_spellings(everything, described)

        places, tree = {name: place for place, name in enumerate(names)}, Tree(names)
        exact, under = (sp.lil_array((len(paths), len(names)), dtype=bool) for _ in range(2))
        for number, path in enumerate(paths.values()):
            below = [places[path]] if path in places else tree.under(path)
            (exact if len(below) == 1 else under)[number, below] = True
        numbers = {label: number for number, label in enumerate(paths)}
        columns = np.array([numbers[label] for label in found], np.int32)
        parts = np.ones(len(columns), bool), columns, offsets_of(list(map(len, rows)))
        given = sp.csr_array(parts, shape=(n_texts, len(paths)))
        members, parents = (sp.csr_array(given @ each.tocsr()) for each in (exact, under))
        if parents.nnz:  # a parent beside one of its children adds nothing
            branches = one_hot(tree.nodes[0], len(names)).astype(bool)
            parents = sp.csr_array(parents > members @ branches @ branches.T)
        members.sort_indices()
        entries = [described.get(name) or Category(name) for name in names]
        categories, weights = list(range(len(names))) if coded else names, np.ones(n_texts, np.float32)
        return cls(
            categories, names, entries, members, parents, known, weights, np.zeros_like(known), multi_label, book
        )

    def take(self, rows: np.ndarray) -> "Labels":
        by_row = {name: getattr(self, name)[rows] for name in ("members", "parents", "known", "weights", "picked")}
        return replace(self, **by_row)

    def indices(self) -> np.ndarray:
        """int32 (n_texts,): each text's first category as a place in `categories`, or -1."""
        firsts = np.append(self.members.indices, -1)[self.members.indptr[:-1]]
        return np.where(np.diff(self.members.indptr), firsts, -1).astype(np.int32)


def name_as_words(category: Any) -> str:
    """A category's name as a text: `lateDelivery` and `late_delivery` both read as two words."""
    return _CAMEL_JOINT.sub(" ", category).replace("_", " ") if isinstance(category, str) else ""


def _order(name: Any) -> tuple[bool, Any]:
    return isinstance(name, str), name


def _paths_of(labels: Iterable[Any], described: Mapping[Any, Any]) -> dict[Any, Any]:
    """What each label stands for: itself, or the one listed category of which it is the last name."""
    uses = Counter(name for path in described for name in levels_of(path))
    short = {levels_of(path)[-1]: path for path in described if uses[levels_of(path)[-1]] == 1}
    return {label: short.get(label, label) for label in labels}


def _are_places(labels: list[Any], names: list[Any]) -> bool:
    """scikit-learn's `cross_val_predict` and `VotingClassifier` give labels as their places among the sorted names."""
    are_words = len(names) > 1 and all(isinstance(name, str) and not name.strip().isdigit() for name in names)
    return are_words and bool(labels) and all(type(label) is int and 0 <= label < len(names) for label in labels)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _plain_list(values: Any, what: str) -> list[Any]:
    column = one_column(values, what)
    if isinstance(column, list):
        return column
    return column.to_pylist() if hasattr(column, "to_pylist") else column.to_list()


def _labels_in(cell: Any) -> list[Any]:
    if cell is None or type(cell) is str:
        return [cell] if cell and cell.strip() else []
    if isinstance(cell, Mapping):
        raise InputError(f"A label is a string, a number, or a list of them, but one is {cell!r}.")
    labels = dict.fromkeys(map(_plain, cell if isinstance(cell, _SEVERAL) else [cell]))
    return [label for label in labels if not is_missing(label) and (not isinstance(label, str) or label.strip())]


def _check_count(names: list[Any], multi_label: bool) -> None:
    if not names:
        raise InputError("There are no categories. Name them (categories=, or --categories), or label some texts.")
    if len(names) == 1 and not multi_label:
        raise InputError(
            f"There is only one category, {names[0]!r}, and sorting needs two. "
            'Name another; "other" catches whatever does not fit.'
        )
    if len(names) > limits.CATEGORIES:
        raise LimitError(
            f"There are {len(names):,} categories, and the limit is {limits.CATEGORIES:,}. "
            "Check that the labels are categories, and not ids or free text."
        )


def _are_indicators(cells: list[Any], rows: list[list[Any]]) -> bool:
    widths = {len(cell) if isinstance(cell, _SEVERAL) else 1 for cell in cells if cell is not None}
    return len(widths) == 1 and min(widths) > 1 and all(label in (0, 1) for row in rows for label in row)


def _check_spellings(names: list[Any], described: Mapping[Any, Any]) -> None:
    """A label that is nearly a given category would silently become a second one."""
    spelt = {str(name).strip().casefold(): name for name in described}
    for name in names:
        if (twin := spelt.get(str(name).strip().casefold(), name)) != name:
            raise InputError(f"{name!r} is nearly the category {twin!r}. Write both the same way.")
