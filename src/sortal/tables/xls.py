"""The sheets of an old .xls workbook."""

import io

import polars as pl

from sortal.errors import InputError
from sortal.tables.grid import VALUES, Grid
from sortal.tables.number_formats import BOOLEAN, BUILT_IN, DAYS_TO_1904, kind_of


class XlsBook:
    def __init__(self, content: bytes, name: str) -> None:
        import xlrd

        try:
            self._book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
        except Exception as error:  # on a damaged file, xlrd raises whatever it runs into
            raise InputError(
                f"{name} has a password, is damaged, or is an old Office file other than an .xls workbook. "
                "Save it as a plain .xlsx or CSV."
            ) from error
        self.titles = {sheet.name: not sheet.visibility for sheet in self._book.sheets()}
        codes = {key: each.format_str for key, each in self._book.format_map.items()} | BUILT_IN
        self._formats = [codes.get(style.format_key) or "General" for style in self._book.xf_list]

    def grid(self, title: str) -> Grid:
        import xlrd

        sheet, columns = self._book.sheet_by_name(title), {}
        values: list[tuple[int, int, float | None, str]] = []
        for column in range(sheet.ncols):
            cells = sheet.col(column)
            columns[str(column)] = [None if cell.value == "" else str(cell.value) for cell in cells]
            for row, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    values.append((row, column, None, xlrd.error_text_from_code.get(cell.value, "#N/A")))
                elif not isinstance(cell.value, str):
                    code = BOOLEAN if cell.ctype == xlrd.XL_CELL_BOOLEAN else self._formats[cell.xf_index]
                    shift = DAYS_TO_1904 * self._book.datemode * kind_of(code).startswith("date")
                    values.append((row, column, float(cell.value + shift), code))
        merged = [(top, left, bottom - 1, right - 1) for top, bottom, left, right in sheet.merged_cells]
        strings = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        # Cells that have only a format count towards a sheet's size.
        filled = [place for place, cells in enumerate(strings) if cells.count()]
        if not filled:
            return Grid(pl.DataFrame())
        n_rows = strings.select(pl.any_horizontal(pl.all().is_not_null()).arg_true().max()).item() + 1
        strings = strings[:n_rows, filled[0] : filled[-1] + 1]
        return Grid(strings, filled[0], pl.DataFrame(values, VALUES, orient="row"), merged)
