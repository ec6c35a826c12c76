"""A folder of text files, with a subfolder for each category; or of the parts of one table."""

import os
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.progress import log, track
from sortal.tables.formats import is_binary, refusal
from sortal.tables.streams import BLOCK_BYTES, Utf8Blocks, open_bytes, suffix_of
from sortal.tables.table import INPUT_SUFFIXES, Table

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "_success"}
_NOT_TEXT = {
    ".pdf", ".doc", ".docx", ".odt", ".xls", ".xlsx", ".ppt", ".pptx", ".zip", ".png", ".jpg", ".jpeg", ".gif",
    ".ods", ".parquet", ".sav", ".dta", ".rtf", ".msg",
}  # fmt: skip


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_FILES


def table_parts(folder: Path) -> list[Path]:
    """The files of a folder that holds one table in parts, as Spark writes it; none if it holds texts."""
    if (folder / "_delta_log").is_dir():
        raise refusal(str(folder), "a Delta table, with its deleted rows still in it", "Export it as Parquet")
    parts = []
    for file in _visible_files(folder):
        if file.name.startswith("_"):
            continue
        is_sorted = not all("=" in name for name in file.relative_to(folder).parts[:-1])
        if suffix_of(file) != ".parquet" and (is_sorted or suffix_of(file) not in INPUT_SUFFIXES):
            return []
        parts += [file] * bool(file.stat().st_size)
    # A JSON file may be one document, as a text file is.
    return [] if any(suffix_of(part) == ".json" and not part.name.startswith("part-") for part in parts) else parts


def read_folder(folder: Path, encoding: str | None) -> Iterator[Table]:
    """Batches with the columns `file`, `text` and `label`. A file outside any subfolder has no label."""
    files = list(_visible_files(folder))
    if skipped := [file for file in files if file.suffix.lower() in _NOT_TEXT]:
        log.warning(f"Left out files that are not plain text: {len(skipped):,}, such as {skipped[0]}.")
        files = [file for file in files if file.suffix.lower() not in _NOT_TEXT]
    if not files:
        raise InputError(f"The folder {folder} has no text files. Put them in it, or in a subfolder per category.")
    rows, size = [], 0
    for count, file in enumerate(track(files, f"Reading {folder}", len(files)), 1):
        place = os.fsencode(file.relative_to(folder).as_posix()).decode(errors="replace")
        rows.append((place, _read(file, encoding), place.partition("/")[0] if "/" in place else ""))
        size += len(rows[-1][1])
        if size > BLOCK_BYTES or count == len(files):
            frame = pl.DataFrame(rows, dict.fromkeys(["file", "text", "label"], pl.String), orient="row")
            yield Table.of(str(folder), frame, count - len(rows) + 1)
            rows, size = [], 0


def _visible_files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link back up
        return
    for path in sorted(folder.iterdir()):
        if not is_hidden(path.name):
            yield from [path] if path.is_file() else _visible_files(path, (*above, real)) if path.is_dir() else []


def _read(file: Path, encoding: str | None) -> str:
    text = b""
    with open_bytes(file, limited=False) as stream:
        for block in Utf8Blocks(stream, str(file), encoding):
            if len(text := text + block) > limits.TEXT_BYTES:
                raise LimitError(f"{file} is longer than the limit of {limits.TEXT_BYTES:,} bytes a text. Split it.")
    if is_binary(text):
        raise InputError(f"{file} is not plain text. Take it out of the folder.")
    return text.decode()
