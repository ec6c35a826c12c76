"""Writing an Excel workbook: a copy of the user's own with columns added, or else a new one."""

import datetime
import io
import re
from collections.abc import Iterable
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from lxml import etree

from sortal.errors import InputError, LimitError
from sortal.progress import log, track
from sortal.tables.sheet_xml import column_letters, column_number, split_sheet, with_cells
from sortal.tables.table import MAX_COLUMNS, Addition, Sheet, as_cells
from sortal.tables.workbook import refusing_damage
from sortal.tables.xlsx import parse_xml, related_parts

_MAX_ROWS, _MAX_CHARACTERS, _EXACT_DIGITS = 1_048_576, 32_767, 15
_WIDTH = 24
_RANGE = re.compile(r"([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)")


def write_workbook(additions: Iterable[Addition], file: BinaryIO) -> None:
    batches = iter(additions)
    first = next(batches)
    if (sheet := first.table.sheet) is not None and not first.table.header_row:
        log.warning(f"{first.table.name} has no row for the new columns' names, so only its values were written.")
    elif sheet is not None:
        with refusing_damage(first.table.name), ZipFile(io.BytesIO(sheet.workbook)) as source:
            if b"spreadsheetml.sheet.main" in source.read("[Content_Types].xml"):
                return _copy_with_columns(source, sheet, first, file)
        log.warning(f"{first.table.name} has macros or is a template, so only its table's values were written.")
    _write_new(first, chain([first], batches), file)


def _copy_with_columns(source: ZipFile, sheet: Sheet, addition: Addition, file: BinaryIO) -> None:
    own, added = addition.table.frame.columns, addition.added
    new = dict(enumerate((name for name in added.columns if name not in own), sheet.free_column))
    places = {name: sheet.first_column + column for column, name in enumerate(own)}
    places |= {name: column for column, name in new.items()}
    _check_size(0, max(places.values()) + 1)

    before, data, after = split_sheet(source.read(sheet.part))
    changed = {}
    if new:
        before, after = _widened_sheet(before, after, sheet, new)
        for part in related_parts(source, sheet.part, "table").values():
            changed[part] = _widened_table(source.read(part), sheet, new)
    rows = [tuple(added.columns), *[(None,) * added.width] * len(addition.table.subheader), *added.rows()]
    with ZipFile(file, "w", ZIP_DEFLATED) as copy:
        for member in dict.fromkeys(source.namelist()):
            if member != sheet.part:
                copy.writestr(member, changed.get(member) or source.read(member))
                continue
            pieces = with_cells(data, [places[name] for name in added.columns], sheet.header_row, rows)
            with copy.open(member, "w", force_zip64=len(data) > 1 << 30) as stream:
                stream.writelines(chain([before], track(pieces, "Writing the workbook", len(rows)), [after]))


def _widened_sheet(before: bytes, after: bytes, sheet: Sheet, new: dict[int, str]) -> tuple[bytes, bytes]:
    """The XML around a sheet's cells, with the new columns in its extent and its filter, and wide enough to read."""
    root = parse_xml(before + after)
    for dimension in root.iterfind("{*}dimension"):
        if (found := _RANGE.fullmatch(dimension.get("ref", ""))) and column_number(found[3]) < max(new):
            dimension.set("ref", f"{found[1]}{found[2]}:{column_letters(max(new))}{found[4]}")
    for auto_filter in root.iterfind("{*}autoFilter"):
        _widen(auto_filter, sheet, new)
    data = root.find("{*}sheetData")
    if (widths := root.find("{*}cols")) is None:
        data.addprevious(widths := root.makeelement(data.tag.replace("sheetData", "cols")))
    _show_columns(widths, min(new) + 1, max(new) + 1)
    data.text = "\n"  # keeps its two tags apart
    before, _, after = split_sheet(_serialised(root))
    return before, after


def _show_columns(widths: Any, first: int, last: int) -> None:
    """Give columns `first` to `last`, from 1, a width of their own, cutting them out of any range that hides them."""
    ranges = [{"min": first, "max": last, "width": _WIDTH, "customWidth": 1}]
    for width in widths.iterfind("{*}col"):
        low, high = int(width.get("min")), int(width.get("max"))
        parts = (low, min(high, first - 1)), (max(low, last + 1), high)
        ranges += [{**width.attrib, "min": start, "max": end} for start, end in parts if start <= end]
    del widths[:]
    for each in sorted(ranges, key=lambda each: each["min"]):
        etree.SubElement(widths, widths.tag.removesuffix("s"), {key: str(value) for key, value in each.items()})


def _widened_table(xml: bytes, sheet: Sheet, new: dict[int, str]) -> bytes:
    """Sorting an Excel table moves only its own columns, so ours must be among them."""
    table = parse_xml(xml)
    is_plain = table.get("headerRowCount") != "0" and table.get("tableType", "worksheet") == "worksheet"
    if not is_plain or not _widen(table, sheet, new):
        return xml
    for auto_filter in table.iterfind("{*}autoFilter"):
        _widen(auto_filter, sheet, new)
    columns = table.find("{*}tableColumns")
    for number, name in enumerate(new.values(), max(int(column.get("id")) for column in columns) + 1):
        etree.SubElement(columns, columns.tag.removesuffix("s"), id=str(number), name=name)
    columns.set("count", str(len(columns)))
    return _serialised(table)


def _widen(element: Any, sheet: Sheet, new: dict[int, str]) -> bool:
    """Stretch a range over the new columns, if it starts at the header and ends beside them."""
    found = _RANGE.fullmatch(element.get("ref", ""))
    if not found or int(found[2]) != sheet.header_row + 1 or column_number(found[3]) + 1 != min(new):
        return False
    element.set("ref", f"{found[1]}{found[2]}:{column_letters(max(new))}{found[4]}")
    return True


def _serialised(root: Any) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _write_new(first: Addition, additions: Iterable[Addition], file: BinaryIO) -> None:
    import xlsxwriter

    with TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "remove_timezone": True, "nan_inf_to_errors": True}
        packed = io.BytesIO()
        book = xlsxwriter.Workbook(packed, {**options, "use_zip64": True})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        styles = {datetime.date: "yyyy-mm-dd", datetime.datetime: "yyyy-mm-dd hh:mm:ss", datetime.time: "hh:mm:ss"}
        formats = {kind: book.add_format({"num_format": style}) for kind, style in styles.items()}
        header, titles = first.header, first.table.titles
        head = [*titles, header, *first.table.subheader]
        for row, cells in enumerate(head):
            for column, cell in enumerate(cells):
                if cell:
                    sheet.write_string(row, column, cell, bold if row == len(titles) else None)
        n_rows = len(head)
        for table, added in additions:
            _check_size(n_rows + len(added), len(header))
            frame = pl.DataFrame([_for_sheet(cells) for cells in table.frame.with_columns(added)])
            for row, values in enumerate(track(frame.iter_rows(), "Writing the workbook", len(frame)), n_rows):
                for column, value in enumerate(values):
                    if isinstance(value, str):
                        sheet.write_string(row, column, value)
                    else:
                        sheet.write(row, column, value, formats.get(type(value)))
            n_rows += len(frame)
        sheet.set_column(0, len(header) - 1, _WIDTH)
        sheet.autofilter(len(titles), 0, n_rows - 1, len(header) - 1)
        sheet.freeze_panes(len(titles) + 1, 0)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())


def _for_sheet(cells: pl.Series) -> pl.Series:
    """A column that a sheet can hold without loss."""
    cells = as_cells(cells)
    is_exact = cells.dtype.is_integer() or cells.dtype.is_decimal()
    if is_exact and (cells.cast(pl.String).str.count_matches(r"\d") > _EXACT_DIGITS).any():
        return cells.cast(pl.String)
    if cells.dtype.is_float():
        return cells.fill_nan(None)
    if cells.dtype == pl.String and (cells.str.len_chars() > _MAX_CHARACTERS).any():
        raise InputError(
            f"The column {cells.name!r} has a text of {cells.str.len_chars().max():,} characters, "  # type: ignore[str-bytes-safe]
            f"and a workbook's cell holds {_MAX_CHARACTERS:,}. Write a .csv or .parquet file."
        )
    return cells.replace("", None) if cells.dtype == pl.String else cells


def _check_size(n_rows: int, n_columns: int) -> None:
    if n_rows > _MAX_ROWS or n_columns > MAX_COLUMNS:
        raise LimitError(f"A sheet holds {_MAX_ROWS:,} rows by {MAX_COLUMNS:,} columns. Write a .csv or .parquet file.")
