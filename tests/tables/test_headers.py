import csv

import openpyxl
import polars as pl
import pytest

from sortal.errors import InputError
from sortal.tables.examples import read_examples
from sortal.tables.reading import read_table
from sortal.tables.table import Addition, Reading
from sortal.tables.writing import write_table

TEXTS = ["The invoice is all wrong", "My parcel is very late", "You billed my card twice", "The box came in pieces"]
TICKETS = [[str(100 + number), f"2026-03-0{number + 1}", text, "web"] for number, text in enumerate(TEXTS)]
NAMES = ["id", "day", "comment", "channel"]
IMPORT_IDS = [f'{{"ImportId":"QID{number}"}}' for number in range(4)]
QUESTIONS = ["Response ID", "Start Date", "Tell the shop about the last order", "Channel used"]
ONE_COLUMN = [[text] for text in TEXTS]
WORDS = [[name, "north", text] for name, text in zip(["Ann", "Bo", "Cy", "Di"], TEXTS, strict=True)]

# The rows above the data, which of them has the names, and the data.
HEADS = {
    "a title": ([["Complaints"], ["Internal"], [], NAMES], 3, TICKETS),
    "details as wide as the table": ([["Exported", "2026-04-01"], ["id", "what"]], 1, [row[::2] for row in TICKETS]),
    "a last column with no name": ([[*NAMES[:3], ""]], 0, TICKETS),
    "only the texts named": ([["", "", "comment", ""]], 0, TICKETS),
    "words, and a last column with no name": ([["who", "where", ""]], 0, WORDS),
    "groups": ([["Ticket", "", "Customer", "Handling"], NAMES], 1, TICKETS),
    "repeated groups": ([["Ticket", "Ticket", "Customer", "Customer"], NAMES], 1, TICKETS),
    "groups over words": ([["Customer", "", "Ticket"], ["who", "where", "comment"]], 1, WORDS),
    "Qualtrics": ([["ResponseId", "StartDate", "Q1", "Q2"], QUESTIONS, IMPORT_IDS], 0, TICKETS),
    "Qualtrics' two rows": ([["ResponseId", "StartDate", "Q1", "Q2"], QUESTIONS], 0, TICKETS),
    "SurveyMonkey": (
        [["Respondent ID", "Day", "Why?", "How?"], ["", "", "Open-Ended Response", "Response"]],
        0,
        TICKETS,
    ),
    "SurveyMonkey's tick boxes": ([["ID", "Why?", "", ""], ["", "Day", "Open-Ended Response", "Web"]], 0, TICKETS),
    "SurveyMonkey's ticks, which repeat their choice": (
        [["ID", "Day", "Why?", "How?"], ["", "", "Open-Ended Response", "web"]],
        0,
        TICKETS,
    ),
    "questions over words alone": ([["Q1", "Q2"], ["What went wrong?", "Which way?"]], 0, [row[2:] for row in TICKETS]),
    "Orange": ([NAMES, ["continuous", "time", "string", "web mail"], ["", "", "meta", "class"]], 0, TICKETS),
    "Google Forms": ([["Number", "Timestamp", "Something went wrong with the order", "I came by"]], 0, TICKETS),
    "years as names": ([["comment", "2024", "2025"]], 0, [[text, "3", "4"] for text in TEXTS]),
    "pandas' numbers as names": ([["0", "1"]], 0, [[text, "1"] for text in TEXTS]),
    "an answer that says text": ([["How can we help?"]], 0, [["Text"], *ONE_COLUMN]),
    "an answer that says text, under a name": ([["Antwort"]], 0, [["Text"], *ONE_COLUMN]),
    "an answer that says text, beside a name": ([["who", "where", "Why?"]], 0, [["Ed", "north", "Text"], *WORDS]),
    "a title over one column": ([["Complaints in March"], ["text"]], 1, ONE_COLUMN),
    "a title over one column of comments": ([["Complaints in March"], [], ["Comments"]], 2, ONE_COLUMN),
    "remarks over one column": ([["# Exported today"], ["# By the shop"], ["Antwort"]], 2, ONE_COLUMN),
    "a first row with gaps": ([NAMES], 0, [["n/a", "", "ok", "web"], *TICKETS]),
    "no header": ([], None, TICKETS),
    "no header, and only words": ([], None, WORDS),
    "a title, and no header": ([["Bank statement"]], None, TICKETS),
}


def save(path, rows):
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([cell or None for cell in row])
        book.save(path)
    return path


def cells_of(table):
    return [list(row) for row in zip(*map(table.strings, table.frame.columns), strict=True)]


def trimmed(rows):
    return [[cell for cell in row if cell] for row in rows]


@pytest.mark.parametrize("suffixes", ["csv csv", "csv xlsx", "xlsx xlsx"])
@pytest.mark.parametrize("kind", HEADS)
def test_the_data_is_found_and_the_rows_above_it_reach_the_output(tmp_path, kind, suffixes):
    (head, header, data), (source, target) = (
        HEADS[kind],
        (tmp_path / f"{n}.{s}" for n, s in enumerate(suffixes.split())),
    )
    table = read_table(save(source, head + data))
    assert cells_of(table) == data
    assert table.header == (head[header] if header is not None else [f"column {n + 1}" for n in range(len(data[0]))])

    ours = dict.fromkeys(["predicted", "confidence", "because"], ["x"] * len(data))
    write_table([Addition(table, pl.DataFrame(ours))], target)
    again = read_table(target)
    assert cells_of(again) == [[*row, "x", "x", "x"] for row in data]
    assert trimmed([*again.titles, *again.subheader]) == trimmed(row for at, row in enumerate(head) if at != header)


def test_a_first_row_that_may_be_a_text_is_refused_until_an_option_settles_it(tmp_path):
    path = save(tmp_path / "a.csv", ONE_COLUMN)
    with pytest.raises(InputError, match=r"header may be missing.*--header none.*--header 1"):
        read_table(path)
    assert cells_of(read_table(path, Reading(header="none"))) == ONE_COLUMN
    assert read_table(path, Reading(header="1")).header == read_table(path, Reading(text=TEXTS[:1])).header == TEXTS[:1]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_the_header_can_be_given(tmp_path, name):
    path = save(tmp_path / name, [*[["note"]] * 60, NAMES, *TICKETS])
    assert cells_of(read_table(path, Reading(header="61"))) == TICKETS
    assert cells_of(read_table(path, Reading(header="61-62"))) == TICKETS[1:]
    for given, message in [("99", "has 65 rows"), ("top", "Give a row's number"), ("3-2", "Give a row's number")]:
        with pytest.raises(InputError, match=message):
            read_table(path, Reading(header=given))


def test_a_column_can_be_named_by_its_question(tmp_path):
    path = save(tmp_path / "a.csv", HEADS["Qualtrics"][0] + TICKETS)
    assert read_examples(path, Reading(text=QUESTIONS[2:3], label="q2")).texts.to_list() == TEXTS


def test_a_format_with_no_place_for_titles_says_so(tmp_path, caplog):
    table = read_table(save(tmp_path / "a.csv", [["Complaints"], NAMES, *TICKETS]))
    write_table([Addition(table, pl.DataFrame({"predicted": TEXTS}))], tmp_path / "a.jsonl")
    assert "no place for titles" in caplog.text


@pytest.mark.parametrize("rows", [[["Late parcel"], *ONE_COLUMN], [["milk"], ["bread"], ["bus ticket"]]])
def test_one_column_does_not_lose_a_short_first_text_to_the_header(tmp_path, rows):
    with pytest.raises(InputError, match="--header none"):
        read_table(save(tmp_path / "a.csv", rows))


@pytest.mark.parametrize(
    ("name", "is_noted"), [("Comments", False), ("col_1", True), ("Product name", True), ("Why was it late?", True)]
)
@pytest.mark.parametrize("rows", [ONE_COLUMN, [["milk"], ["bread"]]])
def test_a_header_that_is_only_likely_gets_a_notice(tmp_path, caplog, name, is_noted, rows):
    assert cells_of(read_table(save(tmp_path / "a.csv", [[name], *rows]))) == rows
    assert ("--header none" in caplog.text) == is_noted
