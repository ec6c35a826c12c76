import csv
import datetime
from zipfile import ZipFile

import openpyxl
import polars as pl
import pytest
import xlwt

from sortal.tables.examples import read_examples
from sortal.tables.number_formats import shown
from sortal.tables.reading import read_table
from sortal.tables.table import Addition
from sortal.tables.writing import write_table

HEADER = ["label", "text", "dose", "called", "ratio", "zip", "waited", "day"]
# Each cell of the first row: its value, its format in Excel, and how OpenDocument writes it.
CELLS = [
    (1.5e-12, "General", 'office:value-type="float" office:value="1.5E-12"><text:p>1.5E-12'),
    (9.5 / 24, "h:mm", 'office:value-type="time" office:time-value="PT09H30M00S"><text:p>9:30'),
    ("#DIV/0!", "General", 'office:value-type="string" calcext:value-type="error"><text:p>#DIV/0!'),
    (2134, "00000", 'office:value-type="float" office:value="2134"><text:p>02134'),
    (26.5 / 24, "[h]:mm", 'office:value-type="time" office:time-value="PT26H30M00S"><text:p>26:30'),
    (46084, "d mmm yyyy", 'office:value-type="date" office:date-value="2026-03-03"><text:p>3 Mar 2026'),
]
NOTES = [None, "lost", *["n/a"] * 5, None]


def save_xlsx(path):
    book = openpyxl.Workbook()
    for row in [HEADER, ["a", "late", *(value for value, *_ in CELLS)], NOTES]:
        book.active.append(row)
    for cell, (_, code, _) in zip(book.active[2][2:], CELLS, strict=True):
        cell.number_format = code
    book.active.merge_cells("A2:A3")
    book.save(path)


def save_xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("Tickets", cell_overwrite_ok=True)
    for row, cells in enumerate([HEADER, [None, "late"], NOTES]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    for column, (value, code, _) in enumerate(CELLS, 2):
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=code))
    sheet.row(1).set_cell_error(4, "#DIV/0!")
    sheet.write_merge(1, 2, 0, 0, "a")
    book.save(str(path))


def save_ods(path, cells=tuple(cell for *_, cell in CELLS)):
    def cell(inside):
        return f"<table:table-cell {inside}</text:p></table:table-cell>"

    def strings(texts, more=""):
        return "".join(cell(f'{more} office:value-type="string"><text:p>{text}') for text in texts)

    first = strings("a", 'table:number-rows-spanned="2"') + strings(["late"]) + "".join(map(cell, cells))
    rows = [strings(HEADER), first, "<table:covered-table-cell/>" + strings(NOTES[1:-1])]
    spaces = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text", "calcext")
    )
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {" ".join(spaces)}><office:body><office:spreadsheet><table:table table:name="A">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )


def with_answers(source, name):
    table = read_table(source)
    added = pl.DataFrame(dict.fromkeys(["predicted", "confidence"], ["x"] * len(table.frame)))
    return write_table([Addition(table, added)], source.with_name(name))


@pytest.mark.parametrize(("name", "save"), [("a.xlsx", save_xlsx), ("a.xls", save_xls), ("a.ods", save_ods)])
def test_cells_reach_a_csv_file_as_the_sheet_shows_them_and_a_merged_label_covers_its_rows(tmp_path, name, save):
    save(path := tmp_path / name)
    _, first, second = csv.reader(with_answers(path, "out.csv").read_text("utf-8-sig").splitlines())
    assert first[:8] == ["a", "late", "1.5e-12", "09:30", "#DIV/0!", "02134", "26:30", "2026-03-03"]
    assert second[:8] == [cell or "" for cell in NOTES]
    examples = read_examples(path)
    assert (examples.labels, examples.table.frame["day"][0]) == (["a", "a"], datetime.date(2026, 3, 3))


def test_an_ods_file_in_a_zip_is_read_and_its_amounts_keep_their_currency(tmp_path):
    save_ods(
        path := tmp_path / "a.ods",
        [
            f'office:value-type="currency" office:value="{n}"><text:p>{t}'
            for n, t in [(-5.5, "-$5.50"), (1234.5, "1.234,50 €")]
        ],
    )
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, "a.ods")
    _, first, _ = csv.reader(with_answers(tmp_path / "a.zip", "out.csv").read_text("utf-8-sig").splitlines())
    assert first[2:4] == ["-$5.5", "1234.5 €"]


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (0.25, "0%", "25%"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-1234.5, r"#,##0.00_);[Red]\(#,##0.00\)", "(1,234.50)"),
        (-3, "0.0;[Red]0.0", "-3.0"),
        (5, r"#,##0.00\ [$€-407]", "5.00 €"),
        (1.23456, "0.00", "1.23456"),
        (12345678, r"000\-00\-0000", "012-34-5678"),
        (1500, '0,"k"', "1500"),
        (0.5, "# ?/?", "0.5"),
        (123456789012345, "General", "123456789012345"),
        (46084.75, "dd/mm/yyyy", "2026-03-03 18:00:00"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (-1, "yyyy-mm-dd", "-1"),
        (90 / 86400, "[mm]:ss", "01:30"),
        (1, "boolean", "TRUE"),
    ],
)
def test_a_format_dresses_a_number_but_never_rounds_it(number, code, text):
    assert shown(pl.Series([float(number)]), code).item() == text


def test_a_workbook_that_counts_days_from_1904_has_the_same_dates(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = datetime.datetime(1904, 1, 1)
    for row in [["text", "day"], ["late", datetime.date(2026, 3, 3)]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx").frame["day"].item() == datetime.date(2026, 3, 3)


def test_answers_stand_clear_of_merged_cells_and_are_not_hidden(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "text"], [1, "late"]]:
        book.active.append(row)
    book.active.merge_cells("B2:D2")
    book.active.column_dimensions.group("C", "XFD", outline_level=0, hidden=True)
    book.save(tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(with_answers(tmp_path / "a.xlsx", "out.xlsx")).active
    assert [cell.value for cell in sheet[1]] == ["id", "text", None, None, "predicted", "confidence"]
    ranges = [(each.min, each.max, each.hidden) for each in sheet.column_dimensions.values()]
    assert ranges == [(3, 4, True), (5, 6, False), (7, 16384, True)]
