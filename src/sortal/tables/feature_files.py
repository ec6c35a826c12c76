"""Numeric features and a category per row, in the formats that other learning tools read: ARFF, CSV and svmlight."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import polars as pl
from scipy.sparse import csr_array

from sortal.errors import InputError

CATEGORY_COLUMN = "(category)"  # "class" and "category" are words, and so may be features

_FORMATS = {".arff": "arff", ".csv": "csv", ".svmlight": "svmlight", ".svm": "svmlight", ".libsvm": "svmlight"}
_ARFF_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
_CELLS_AT_ONCE = 2_000_000


def feature_format(path: Path) -> str:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"Cannot write features to {path}. End the name with one of: {', '.join(_FORMATS)}.")
    return _FORMATS[path.suffix.lower()]


@dataclass(frozen=True)
class FeatureTable:
    values: csr_array  # with sorted indices
    names: Sequence[str]
    labels: Sequence[str | None]
    categories: Sequence[str]  # with none, there is no category column

    def write(self, stream: BinaryIO, file_format: str, sparse: bool = False) -> None:
        """`sparse` chooses between the two forms of ARFF."""
        if file_format == "arff":
            self._write_arff(stream, sparse)
        elif file_format == "csv":
            for at, part in enumerate(self._dense_parts(self.labels)):
                stream.write(part.write_csv(include_header=at == 0).encode())
        else:
            self._write_svmlight(stream)

    def _write_arff(self, stream: BinaryIO, sparse: bool) -> None:
        header = ["@relation sortal", "", *(f"@attribute {_quoted(name)} numeric" for name in self.names)]
        if self.categories:
            header.append(f"@attribute {_quoted(CATEGORY_COLUMN)} {{{','.join(map(_quoted, self.categories))}}}")
        stream.write("\n".join([*header, "", "@data", ""]).encode())
        labels = ["?" if label is None else _quoted(label) for label in self.labels]
        if not sparse:
            for part in self._dense_parts(labels):
                stream.write(part.write_csv(include_header=False, quote_style="never").encode())
            return
        for cells, label in zip(self._sparse_rows(" ", first=0), labels, strict=True):
            category = [f"{len(self.names)} {label}"] if self.categories else []
            stream.write(f"{{{','.join(cells + category)}}}\n".encode())

    def _write_svmlight(self, stream: BinaryIO) -> None:
        """Features and categories are numbered from 1, as in `svmlight_key`. An unlabelled row has category 0."""
        numbers = {category: number for number, category in enumerate([None, *self.categories])}
        for cells, label in zip(self._sparse_rows(":", first=1), self.labels, strict=True):
            stream.write(f"{' '.join([str(numbers[label]), *cells])}\n".encode())

    def svmlight_key(self) -> bytes:
        """JSON of what the numbers stand for. The format has no place for it that every reader accepts."""
        key = {"categories": dict(enumerate(self.categories, 1)), "features": dict(enumerate(self.names, 1))}
        return json.dumps(key, ensure_ascii=False, indent=1).encode()

    def _dense_parts(self, labels: Sequence[str | None]) -> Iterator[pl.DataFrame]:
        step = max(1, _CELLS_AT_ONCE // len(self.names))
        for start in range(0, len(labels), step):
            part = pl.from_numpy(self.values[start : start + step].toarray(), list(self.names), orient="row")
            category = pl.Series(CATEGORY_COLUMN, labels[start : start + step], pl.String)
            yield part.with_columns(category) if self.categories else part

    def _sparse_rows(self, separator: str, first: int) -> Iterator[list[str]]:
        cells = pl.Series(self.values.indices + first).cast(str) + separator + pl.Series(self.values.data).cast(str)
        for start, end in pairwise(self.values.indptr.tolist()):
            yield cells[start:end].to_list()


def _quoted(name: str) -> str:
    return f"'{name.translate(_ARFF_ESCAPES)}'"
