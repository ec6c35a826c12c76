"""The categories and labels that users pass to `fit`, checked and numbered."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from sortal import limits
from sortal.codebook import Category, as_codebook
from sortal.errors import InputError, LimitError
from sortal.text.strings import is_missing, offsets_of, one_column

_CAMEL_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_SEVERAL = (list, tuple, set, frozenset, np.ndarray)


@dataclass(frozen=True)
class Labels:
    """`categories` is sorted, as scikit-learn expects: the union of those named and those found in the labels."""

    categories: list[Any]
    entries: list[Category]  # per category: what the codebook says of it
    members: sp.csr_array  # bool (n_texts, n_categories)
    known: np.ndarray  # bool (n_texts,): which texts are labelled
    multi_label: bool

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
        names = sorted({**described, **dict.fromkeys(found)}, key=lambda name: (isinstance(name, str), name))
        _check_count(names, multi_label and bool(known.any()))
        _check_spellings(names, described)
        places = {name: place for place, name in enumerate(names)}
        columns = np.array([places[label] for label in found], np.int32)
        parts = np.ones(len(columns), bool), columns, offsets_of(list(map(len, rows)))
        members = sp.csr_array(parts, shape=(n_texts, len(names)))
        return cls(names, [described.get(name) or Category(name) for name in names], members, known, multi_label)

    def indices(self) -> np.ndarray:
        """int32 (n_texts,): each text's first category as a place in `categories`, or -1."""
        firsts = np.append(self.members.indices, -1)[self.members.indptr[:-1]]
        return np.where(np.diff(self.members.indptr), firsts, -1).astype(np.int32)


def name_as_words(category: Any) -> str:
    """A category's name as a text: `lateDelivery` and `late_delivery` both read as two words."""
    return _CAMEL_JOINT.sub(" ", category).replace("_", " ") if isinstance(category, str) else ""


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
