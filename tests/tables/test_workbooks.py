import datetime
import re
from zipfile import ZipFile

import openpyxl
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.tables.reading import read_table
from sortal.tables.table import Addition, Reading
from sortal.tables.writing import write_table

SHEET = "xl/worksheets/sheet2.xml"
ANSWERS = ["=1+1", None, "<b>late</b> & lost"]


@pytest.fixture
def workbook(tmp_path):
    """A notes sheet, then a table at B3 under a title, with a formula, an empty row and a formatted empty cell."""
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Notes").write_column(0, 0, ["Read me"] * 9)
        sheet, bold = book.add_worksheet("Tickets"), book.add_format({"bold": True})
        sheet.write("B1", "Tickets in March")
        sheet.write_row("B3", ["id", "day", "text", "twice", "label"], bold)
        sheet.write_row("B4", [7, None, "It is late", None, "NA"])
        sheet.write_row("B6", [8, None, "It is lost", None, 1])
        sheet.write("C4", datetime.date(2025, 3, 3), book.add_format({"num_format": "d mmm yyyy"}))
        sheet.write_formula("E4", "=B4*2", None, 14)
        sheet.write_blank("G4", None, bold)
        sheet.write_blank("Z4", None, bold)
        sheet.autofilter("B3:F6")
    return tmp_path / "in.xlsx"


def add(source, answers=ANSWERS, name="out.xlsx"):
    added = pl.DataFrame({"predicted": answers, "confidence": [answer and 0.5 for answer in answers]}, strict=False)
    write_table([Addition(read_table(source), added)], source.with_name(name))
    return source.with_name(name)


def members(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, member, change):
    content = members(path)
    with ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, change(data) if name == member else data)


def test_the_table_is_found_and_its_cells_keep_their_types(workbook):
    table = read_table(workbook)
    first = (7, datetime.date(2025, 3, 3), "It is late", 14, "NA")
    assert table.frame.rows() == [first, (None,) * 5, (8, None, "It is lost", None, "1")]
    assert table.row_numbers.tolist() == [4, 5, 6]


def test_a_sheet_is_chosen_by_name_or_number(workbook):
    assert (
        read_table(workbook, Reading(sheet="notes")).header
        == read_table(workbook, Reading(sheet="1")).header
        == ["Read me"]
    )
    with pytest.raises(InputError, match="one of: Notes, Tickets"):
        read_table(workbook, Reading(sheet="Orders"))


def test_columns_are_added_and_all_else_stays(workbook):
    written = add(workbook)
    assert {**members(written), SHEET: None} == {**members(workbook), SHEET: None}
    sheet = openpyxl.load_workbook(written)["Tickets"]
    assert [cell.value for cell in sheet["G"]] == [None, None, "predicted", *ANSWERS]
    assert (sheet["G4"].data_type, sheet["H4"].value, sheet["G3"].font.b, sheet["Z4"].font.b) == ("s", 0.5, True, True)
    assert (sheet["E4"].value, sheet["C4"].number_format, sheet.auto_filter.ref) == ("=B4*2", "d mmm yyyy", "B3:H6")
    assert openpyxl.load_workbook(written, data_only=True)["Tickets"]["E4"].value == 14


def test_a_second_run_replaces_the_first_runs_columns(workbook):
    frame = read_table(add(add(workbook), [None, None, "new"], "again.xlsx")).frame
    assert frame.columns[-3:] == ["label", "predicted", "confidence"]
    assert frame["predicted"].to_list() == [None, None, "new"]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: re.sub(rb' r="([C-F]3|4)"', b"", xml),
        lambda xml: xml.replace(b"><c", b">\n  <c").replace(b"</row>", b"\n</row>\n"),
    ],
    ids=["a namespace prefix", "implied places", "indented"],
)
def test_other_programs_xml_is_understood(workbook, change):
    expected = read_table(add(workbook)).frame
    rewrite(workbook, SHEET, change)
    assert read_table(add(workbook)).frame.equals(expected)


def test_an_excel_table_grows_so_that_sorting_it_moves_our_columns_too(tmp_path):
    pl.DataFrame({"id": [1, 2, 3], "text": ["a", "b", "c"]}).write_excel(tmp_path / "in.xlsx")
    (table,) = openpyxl.load_workbook(add(tmp_path / "in.xlsx")).active.tables.values()
    assert (table.ref, table.autoFilter.ref) == ("A1:D4", "A1:D4")
    assert [(column.id, column.name) for column in table.tableColumns[2:]] == [(3, "predicted"), (4, "confidence")]


def test_a_formula_that_was_never_computed_is_not_overwritten(tmp_path):
    book = openpyxl.Workbook()
    for row in [["text"], ["a", "=LEN(A2)"]]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    assert list(openpyxl.load_workbook(add(tmp_path / "in.xlsx", ["x"])).active.values)[1] == (
        "a",
        "=LEN(A2)",
        "x",
        0.5,
    )


def test_a_workbook_with_macros_gives_its_values_and_says_so(workbook, caplog):
    rewrite(workbook, "[Content_Types].xml", lambda xml: xml.replace(b"spreadsheetml.sheet.main", b"macroEnabled.main"))
    assert openpyxl.load_workbook(add(workbook)).active["D4"].value == 14
    assert "only its table's values" in caplog.text


@given(st.lists(st.sampled_from([*'a =<&"\n\r\t\x01é', "👍", "_x0041_", "]]>"]), min_size=1, max_size=6).map("".join))
def test_any_text_survives_a_workbook(tmp_path_factory, text):
    source = tmp_path_factory.mktemp("book") / "in.jsonl"
    pl.DataFrame({"text": [text]}).write_ndjson(source)
    assert read_table(add(add(source, ["x"]), [text], "again.xlsx")).frame.row(0) == (text, text, 0.5)


def test_a_workbook_past_the_limits_is_refused(workbook, monkeypatch):
    rewrite(workbook, SHEET, lambda xml: xml.replace(b'"F6"', b'"XFD999999"').replace(b'r="6"', b'r="999999"'))
    with pytest.raises(LimitError, match="stray cell"):
        read_table(workbook)
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 1_000)
    with pytest.raises(LimitError, match="unpacks"):
        read_table(workbook)
