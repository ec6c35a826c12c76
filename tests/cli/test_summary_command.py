import csv
from pathlib import Path

import openpyxl
import pytest
from lxml import html

HOSTILE = "=1+cmd|<b>x</b>"


@pytest.fixture
def sheet(command):
    rows = [
        (f"{HOSTILE} the parcel is late, number {n}", f"{13 + n % 9}/0{1 + n % 4}/2026", HOSTILE if n % 2 else "", n)
        for n in range(40)
    ]
    with Path("out.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Comment", "Date", "Region", "Amount", "predicted", "confidence", "sentiment"])
        writer.writerows([*row, HOSTILE if row[-1] % 2 else "delivery", 0.9, "negative"] for row in rows)
    return "out.csv"


def test_the_terminal_shows_tables_and_findings_and_says_that_nothing_was_checked(command, sheet):
    status, out, err = command("summary", sheet, "--by", "Region", "--sum", "Amount")
    assert status == 0 and "(blank)" in out and "“delivery” is more common where Region is (blank)" in out
    assert ["delivery", "50.0%", "20", "380"] in [line.split() for line in out.splitlines()]
    assert "no range is given" in err


def test_the_long_table_goes_to_a_file_or_standard_output(command, sheet):
    rows = command("summary", sheet, "--by", "Date:month", "-o", "-").rows
    assert list(rows[0])[:4] == ["Date", "category", "count", "share"]
    assert [(row["Date"], row["category"], row["count"]) for row in rows if row["count"] != "0"][:2] == [
        ("2026-01", "delivery", "10"), ("2026-02", f"'{HOSTILE}", "10")
    ]  # fmt: skip


def test_users_text_stays_text_in_the_page_and_in_the_workbook_which_has_charts(command, sheet):
    assert command("summary", sheet, "--by", "Region", "--by", "Date:month", "-o", "s.html", "-o", "s.xlsx").status == 0
    page = html.parse("s.html").getroot()
    assert not page.xpath("//b | //script | //link | //img")
    assert len(page.xpath("//blockquote[contains(., '<b>x</b> the parcel is late')]")) >= 2
    book = openpyxl.load_workbook("s.xlsx")
    written = [cell for tab in book for row in tab.iter_rows() for cell in row]
    assert not [cell for cell in written if cell.data_type == "f"] and HOSTILE in [cell.value for cell in written]
    assert [tab.title for tab in book if tab._charts][:3] == ["Totals", "By Region", "By month (Date)"]
    assert sum(row[3] for row in book["Data"].iter_rows(min_row=2, values_only=True)) == 40


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "Place"], "no column 'Place'"),
        (["--by", "When:month"], "no column 'When'"),
        (["--by", "Date:decade"], "'decade' in --by Date:decade is no period"),
        (["--by", "Comment:month"], "no date"),
        (["--sum", "Comment"], "no number"),
        (["-o", "s.pdf"], ".html, .xlsx or .csv"),
        (["-o", "out.csv"], "also an input"),
    ],
)
def test_mistakes_get_one_line(command, sheet, arguments, message):
    status, _, err = command("summary", sheet, *arguments)
    assert status == 1 and message in err.splitlines()[-1]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    "row", ['"a, ""b""\nc",North,1,x', "", 'a 5" nail,North,1,x', "caf\xe9,North,1,x", "short,South"]
)
def test_the_short_cut_for_large_files_changes_nothing(command, monkeypatch, separator, row):
    lines = ["text,Region,Amount,predicted", "late,North,2,x", row, "lost,,tbc,y"]
    Path("in.csv").write_bytes("\r\n".join(lines).replace(",", separator).encode("cp1252"))
    arguments = "summary", "in.csv", "--by", "Region", "--sum", "Amount", "-o", "-"
    usual = command(*arguments)
    monkeypatch.setattr("sortal.tables.plain_csv.SMALLEST", 0)
    assert usual.status == 0 and command(*arguments) == usual


def test_a_table_that_is_not_sorted_yet_is_refused(command, examples):
    assert "sortal classify" in command("summary", examples / "tickets.csv").err


def test_quotes_come_from_the_column_that_was_sorted(command, tmp_path):
    (tmp_path / "a.csv").write_text(
        "Notes,What happened?,predicted,confidence,because,review\n"
        'we rang them back today,The invoice is all wrong,billing,0.9,"invoice (bill), wrong [billing]",\n'
        "we wrote to them twice,My parcel is very late,delivery,0.9,parcel [delivery],\n"
    )
    assert command("summary", "a.csv", "-o", "a.html").status == 0
    page = (tmp_path / "a.html").read_text()
    assert "My parcel is very late" in page
    assert "we wrote" not in page
