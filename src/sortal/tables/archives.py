"""A zip of one table."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile

from sortal.errors import InputError
from sortal.tables.columns import listed
from sortal.tables.folders import is_hidden
from sortal.tables.formats import refuse_foreign_zip
from sortal.tables.streams import Unpacked, check_unpacked_size, suffix_of
from sortal.tables.table import INPUT_SUFFIXES


def table_member(archive: ZipFile, name: str, wanted: str | None) -> str:
    """The only file that is a table, or the only file, or else the `wanted` one."""
    refuse_foreign_zip(archive.namelist(), name)
    files = [file for file in archive.namelist() if file[-1:] != "/" and not any(map(is_hidden, file.split("/")))]
    tables = [file for file in files if suffix_of(file) in INPUT_SUFFIXES] or files
    chosen = [file for file in files if wanted in (file, PurePosixPath(file).name)] or tables
    if not chosen:
        raise InputError(f"{name} is empty.")
    if len(chosen) > 1:
        raise InputError(f"{name} is a zip of several files. Unpack it, or give --sheet one of {listed(tables, 20)}.")
    return chosen[0]


@contextmanager
def open_member(archive: ZipFile, member: str, name: str, limited: bool) -> Iterator[io.BufferedReader]:
    if limited:
        check_unpacked_size(archive.getinfo(member).file_size, name)
    try:
        content = archive.open(member)
    except (RuntimeError, BadZipFile) as error:
        raise InputError(f"{name} has a password, is damaged, or is packed in a rare way. Unpack it first.") from error
    with content:
        yield io.BufferedReader(Unpacked(content, name, limited))
