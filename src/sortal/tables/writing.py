"""Writing a table back with columns added, in the format that the output's suffix names."""

import csv
import errno
import gzip
import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from sortal.errors import InputError
from sortal.files import StrPath, is_device, replacing, saved_as, seems_locked
from sortal.progress import log
from sortal.tables.parquet import write_parquet
from sortal.tables.streams import is_standard_input, name_of, suffix_of
from sortal.tables.table import FORMULA, Addition, Dialect, Table, as_cells

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".parquet")
_NUMBER = r"^[+-]?\d+([.,]\d+)?$"


def check_output(output: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Refuse, before any long work, a file that cannot be written or whose writing would harm one of `inputs`."""
    target = Path(os.path.realpath(output))
    if target.is_dir():
        raise InputError(f"{output} is a folder. Give a file to write, such as {Path(output) / 'sorted.csv'}.")
    if is_device(output):
        return
    for source in filter(None, inputs):
        with suppress(OSError):  # an input that is no file, or an output that is not there yet
            status = os.fstat(sys.stdin.fileno()) if is_standard_input(source) else Path(source).stat()
            if stat.S_ISDIR(status.st_mode) and target.is_relative_to(Path(source).resolve()):
                raise InputError(f"{output} is inside {source}, and would be read as a text. Write it elsewhere.")
            if os.path.samestat(status, target.stat()):
                raise InputError(f"{output} is also an input, and sortal never changes those. Give another name.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {Path(output).parent}. Make it first.")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"Cannot write {output}: it or its folder is read-only. Give another place.")
    if seems_locked(target):
        log.warning(f"{output} seems to be open in Excel. Close it, or the result may have to go under another name.")


def check_table_output(output: StrPath | None, inputs: Iterable[StrPath | None]) -> None:
    """`check_output` for a table, whose suffix must name a format. None and "-" are standard output."""
    if output is not None and not is_standard_input(output):
        check_output(output, inputs)
        if suffix_of(output) not in ("", *TABLE_SUFFIXES):
            raise InputError(f"Cannot write {output}. End its name in one of {', '.join(TABLE_SUFFIXES)}.")


def write_table(additions: Iterable[Addition], output: StrPath | None) -> StrPath | None:
    """Write each batch with its added columns, and return where it went: beside `output`, if that is locked.

    A file appears whole or not at all. None is CSV on standard output.
    """
    if output is None or is_standard_input(output):
        _write_delimited(additions, sys.stdout.buffer, None)
        sys.stdout.buffer.flush()
        return output
    suffix = suffix_of(output)
    with _opened(output) as file:
        if suffix == ".xlsx":
            from sortal.tables.workbook_writing import write_workbook

            write_workbook(additions, file)
        elif suffix == ".parquet":
            write_parquet(_without_titles(additions, suffix), file)
        elif suffix in (".jsonl", ".ndjson"):
            _write_json_lines(_without_titles(additions, suffix), file)
        else:
            _write_delimited(additions, file, suffix)
    return saved_as(output)


def _without_titles(additions: Iterable[Addition], suffix: str) -> Iterator[Addition]:
    for number, (table, added) in enumerate(additions):
        if not number and any(cell.strip() for row in (*table.titles, *table.subheader) for cell in row):
            log.warning(
                f"A {suffix} file has no place for titles or extra header rows. To keep them, write .csv or .xlsx."
            )
        yield Addition(table, added)


@contextmanager
def _opened(output: StrPath) -> Iterator[Any]:
    try:
        with ExitStack() as opened:
            path = opened.enter_context(replacing(output))
            file: Any = opened.enter_context(path.open("wb"))
            if os.fspath(output).lower().endswith(".gz"):
                file = opened.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
            yield file
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            error.filename = os.fspath(output)
        raise
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"Cannot write {name_of(output)}: {error}. Check that the disk has room, or try another format."
        ) from error


def _dialect(table: Table, suffix: str | None) -> Dialect:
    """The input's own, as far as the suffix allows. Standard output is always plain, for the programs that read it."""
    own = table.dialect
    if suffix is None:
        return Dialect(is_from_r=own.is_from_r)
    separator = own.separator
    if suffix == ".tsv":
        separator = "\t"
    elif separator == " " or (separator == "\t" and suffix_of(table.name) != ".csv"):
        separator = ","
    return replace(own, separator=separator)


def _write_delimited(additions: Iterable[Addition], file: BinaryIO, suffix: str | None) -> None:
    options: dict[str, Any] = {}
    for table, added in additions:
        buffer, dialect = io.BytesIO(), _dialect(table, suffix)
        if not options:
            buffer.write(_head(Addition(table, added), dialect, is_file=suffix is not None).encode())
            options = {"separator": dialect.separator, "line_terminator": dialect.line_end, "include_header": False}
            options["decimal_comma"] = dialect.separator == ";" and _has_decimal_commas(table.frame)
        frame = pl.DataFrame([as_cells(table.cells(name)) for name in table.frame.columns])
        frame = frame.with_columns(map(_defused, added))
        if dialect.is_from_r:
            frame.with_columns(_as_r_writes(pl.col(pl.String))).write_csv(
                buffer, quote_style="never", null_value="NA", **options
            )
        else:
            frame.with_columns(pl.when(pl.col(pl.String) != "").then(pl.col(pl.String))).write_csv(buffer, **options)
        file.write(buffer.getbuffer())


def _head(addition: Addition, dialect: Dialect, is_file: bool) -> str:
    """The lines above the data."""
    table, header, lines = addition.table, addition.header, io.StringIO()
    lines.write("\ufeff" * dialect.byte_order_mark)
    if dialect.names_separator and is_file:
        lines.write(f"sep={dialect.separator}{dialect.line_end}")
    subheader = [[*row, *[""] * (len(header) - len(row))] for row in table.subheader]
    quoting: Any = csv.QUOTE_ALL if dialect.is_from_r else csv.QUOTE_MINIMAL
    for row in (*table.titles, header, *subheader):
        line = io.StringIO()  # with its own line end, the writer quotes either kind in a cell
        csv.writer(line, delimiter=dialect.separator, quoting=quoting).writerow(row if any(row) or len(row) > 1 else [])
        lines.write(line.getvalue().removesuffix("\r\n") + dialect.line_end)
    return lines.getvalue()


def _as_r_writes(cells: pl.Expr) -> pl.Expr:
    quoted = '"' + cells.str.replace_all('"', '""', literal=True) + '"'
    return pl.when(cells.str.contains(r"^(-?(0|[1-9]\d*)(\.\d+)?|TRUE|FALSE)$")).then(cells).otherwise(quoted)


def _has_decimal_commas(frame: pl.DataFrame) -> bool:
    return any(cells.str.contains(r"^-?[\d.]+,\d+$").any() for cells in frame.head(1000) if cells.dtype == pl.String)


def _defused(cells: pl.Series) -> pl.Series:
    """Our own cells, with an apostrophe before any that a spreadsheet would take for a formula."""
    if cells.dtype != pl.String or not (risky := cells.str.contains(f"^{FORMULA}")).any():
        return cells
    return ("'" + cells).zip_with(risky & ~cells.str.contains(_NUMBER), cells).rename(cells.name)


def _write_json_lines(additions: Iterable[Addition], file: BinaryIO) -> None:
    from sortal.tables.json_lines import with_keys  # it loads numba, which a summary does without

    for table, added in additions:
        if table.frame.is_empty():
            continue
        if table.lines is None:
            frame = table.frame.with_columns(pl.col(pl.Binary).bin.encode("base64")).with_columns(added)
            lines = frame.to_struct().struct.json_encode()
        else:
            lines = with_keys(table.lines, added, [name for name in added.columns if name in table.header])
        file.write((lines + "\n").str.join("").cast(pl.Binary).item())
