"""A short cut for large, regular CSV files: polars reads one in less time than our parser takes to load."""

import csv
from pathlib import Path

import numpy as np
import polars as pl

from sortal.files import StrPath
from sortal.tables.header import distinct_names
from sortal.tables.table import Dialect, Reading, Table

SMALLEST = 4_000_000  # bytes


def read_plain_csv(path: StrPath, reading: Reading, column: str) -> Table | None:
    """None unless it is large, strict UTF-8 CSV, with `column` named in its first line and filled in its second."""
    file = Path(path)
    is_default = not (reading.encoding or reading.header or reading.quotes or reading.sheet)
    if not (
        is_default and file.suffix.lower() in (".csv", ".tsv") and file.is_file() and file.stat().st_size >= SMALLEST
    ):
        return None
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            line = stream.readline(100_000)
        headers = {
            separator: next(csv.reader([line], delimiter=separator, strict=True))
            for separator in ",;\t"
            if separator in line
        }
        separator = next(separator for separator, header in headers.items() if column in header)
        names = distinct_names(headers[separator])
        frame = pl.read_csv(file, separator=separator, new_columns=names, infer_schema=False, glob=False)
    except (StopIteration, UnicodeError, csv.Error, pl.exceptions.PolarsError):
        return None
    if frame.is_empty() or frame[column][0] in (None, "", column):  # perhaps a second row of names
        return None
    return Table(str(path), frame, headers[separator], np.arange(2, len(frame) + 2), Dialect(separator), header_row=1)
