import csv
import gzip
import io
import json
import logging
import os
import sys

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.tables import delimited, streams
from sortal.tables.cells import split_cells
from sortal.tables.examples import read_examples
from sortal.tables.reading import read_batches, read_table
from sortal.tables.table import Reading

CLEAN = 'id,text,label\n007,"The café bill, again",billing\n008,My parcel is late,\n'
ROWS = [("007", "The café bill, again", "billing"), ("008", "My parcel is late", "")]
SEMICOLONS = "id;text;label\r\n007;The café bill, again;billing\r\n008;My parcel is late;\r\n"
CELLS = st.text(st.sampled_from([*'ab ,;"\n\r\t\0é表', "👍"]), max_size=6)


@pytest.fixture
def piped(monkeypatch):
    def pipe(content):
        reading, writing = os.pipe()
        os.write(writing, content.encode() if isinstance(content, str) else content)
        os.close(writing)
        monkeypatch.setattr(sys, "stdin", os.fdopen(reading))
        return "-"

    return pipe


SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "semicolons in Windows-1252": SEMICOLONS.encode("cp1252"),
    "tabs in UTF-16": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "bars": SEMICOLONS.replace(";", "|"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("billing\n", "billing\n\n   \n") + "\n\n",
    "a title": "Tickets\n" + CLEAN,
    "a title as Excel saves it": ("Tickets, March;;\r\n;;\r\n" + SEMICOLONS).encode("utf-8-sig"),
    "export details": "Exported,2025-03-03\nCategory,All\n\n" + CLEAN,
    "a separator hint": "sep=;\n" + SEMICOLONS,
    "a short row": CLEAN.replace("late,", "late"),
    "spare separators": CLEAN.replace("late,", "late,,, "),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "gzipped": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("header", ["text", "Comment"])
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved, way, header):
    content = SAVED_AS[way]
    table = read_table(saved(content.replace("text", header) if isinstance(content, str) else content))
    assert table.frame.rows() == ROWS


@given(st.integers(2, 4).flatmap(lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n))), st.sampled_from(",;\t"))
def test_the_parser_agrees_with_the_csv_module(rows, separator):
    written = io.StringIO()
    csv.writer(written, delimiter=separator).writerows(rows)
    cells = split_cells(written.getvalue().encode(), separator, max_rows=len(rows) + 1)
    assert [cells.row(index) for index in range(len(cells))] == rows


@given(st.text('a ,"\\\n\ré', max_size=40), st.integers(1, 9), st.sampled_from(["", ","]))
def test_where_blocks_are_cut_makes_no_difference(text, size, separator):
    def rows(blocks):
        batches = delimited._batches(blocks, separator, None, 2, "", 1)
        return [(first + index, cells.row(index)) for cells, first in batches for index in range(len(cells))]

    data = text.encode()
    assert rows(data[at : at + size] for at in range(0, len(data), size)) == rows([data])


@pytest.mark.parametrize(
    "text", ['a 5" disk', '"Great" service', '"never closed', 'say "a" or "b"', '"He said "hi" twice"']
)
def test_a_stray_quote_is_a_character_like_any_other(saved, text):
    table = read_table(saved(f'text,id\n{text},1\nplain,2\n"a, b",3\n'))
    assert table.frame.rows() == [(text, "1"), ("plain", "2"), ("a, b", "3")]


def test_a_row_with_too_many_cells_is_refused_by_its_number(saved):
    with pytest.raises(InputError, match=r"Row 4 .* has 3 cells.* quotes"):
        read_table(saved("text,label\nfine,a\n\nlate, again,b\n"))


@pytest.mark.parametrize("name", ["text", "comment"])
def test_one_column_keeps_its_commas_and_its_blank_cells(saved, name):
    table = read_table(saved(f'{name}\nHello, world\n\nLate, again\n"a ""b"""\n\n'))
    assert table.frame.to_dict(as_series=False) == {name: ["Hello, world", "", "Late, again", 'a "b"']}


def test_a_line_break_and_a_megabyte_in_a_cell_are_one_text_each(saved):
    long = "word " * 600_000
    assert read_table(saved(f'text,id\n"a\r\nb",1\n"{long}",2\n')).frame["text"].to_list() == ["a\r\nb", long]


def test_a_cell_that_says_text_is_not_taken_for_the_header(saved):
    table = read_table(saved("comment,channel\nIt came late,email\nIt never came,text\n"))
    assert table.frame.shape == (2, 2)


def test_repeated_and_missing_names_are_kept_apart(saved):
    table = read_table(saved(",note,text,note\n0,a,b,c\n"))
    assert table.header == ["", "note", "text", "note"]
    assert table.frame.columns == ["column 1", "note", "text", "note (4)"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("size", range(20, 26))
def test_the_encoding_is_found_wherever_the_first_accent_comes(saved, monkeypatch, encoding, size):
    monkeypatch.setattr(streams, "BLOCK_BYTES", size * 2)
    texts = ["plain words"] * 3 + ["“é€é€é€”" if encoding == "cp1252" else "😊é😊é😊"] * 3
    assert read_table(saved("\n".join(texts).encode(encoding), "a.txt")).frame["text"].to_list() == texts


def test_another_encoding_can_be_named_and_a_guess_is_reported(saved, caplog):
    path = saved("text\nпосылка\n".encode("cp1251"))
    with caplog.at_level(logging.INFO, "sortal"):
        read_table(path)
    assert "--encoding" in caplog.text
    assert read_table(path, Reading(encoding="cp1251")).frame.item() == "посылка"
    with pytest.raises(InputError, match="not text in utf-8"):
        read_table(path, Reading(encoding="utf-8"))
    with pytest.raises(InputError, match="Unknown encoding"):
        read_table(path, Reading(encoding="zlib"))


def test_a_broken_byte_in_utf8_is_named_rather_than_every_accent_garbled(saved):
    with pytest.raises(InputError, match="Line 3 of"):
        read_table(saved("text\ncafé crème\n".encode() + b"cut caf\xc3\n"))


def test_a_text_file_has_one_text_per_line_whatever_is_in_it(saved):
    lines = ['"quoted", and', "", "a\ttab; too"]
    assert read_table(saved("\r\n".join(lines) + "\n\n", "a.txt")).frame["text"].to_list() == lines


def test_excels_unicode_text_is_a_table(saved):
    assert read_table(saved(SAVED_AS["tabs in UTF-16"], "a.txt")).frame.rows() == ROWS


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (CLEAN, ["The café bill, again", "My parcel is late"]),
        ("id,comment\n1,It is very late\n", ["It is very late"]),
        ("Hello, it is late\nSorry, it broke\n", ["Hello, it is late", "Sorry, it broke"]),
        ("[urgent] it is late", ["[urgent] it is late"]),
        ('{"text": "late"}\n', ["late"]),
        (pl.DataFrame({"text": ["late"]}).write_parquet, ["late"]),
        (pl.DataFrame({"text": ["late"]}).write_excel, ["late"]),
    ],
)
def test_standard_input_is_known_by_its_content(piped, content, texts):
    if callable(content):
        content(written := io.BytesIO())
        content = gzip.compress(written.getvalue())
    assert read_examples(piped(content)).texts.to_list() == texts


def test_json_lines_may_differ_in_keys_and_types(saved, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 16)
    records = [
        {"text": "a", "n": 1},
        {"n": float("nan")},
        {"text": "cut \ud83d", "more": float("inf"), "n": "x", "late": {"k": [1]}},
    ]
    batches = list(read_batches(saved("\n\n".join(map(json.dumps, records)), "a.jsonl")))
    assert len(batches) > 1
    rows = pl.concat(batch.frame for batch in batches).drop("more").rows()
    assert rows == [("a", "1", None), (None, None, None), ("cut ?", "x", {"k": [1]})]


def test_one_json_array_reads_like_its_lines(saved):
    assert read_table(saved(json.dumps([{"text": "a"}, {"text": "é"}], indent=2), "a.json")).frame.rows() == [
        ("a",),
        ("é",),
    ]


@pytest.mark.parametrize("line", ['{"text": "b",}', '"b"', '{"text": "b"} {"text": "c"}', '{"a":' + "[" * 100_000])
def test_a_bad_json_line_is_named(saved, line):
    with pytest.raises(InputError, match="Line 3 of"):
        read_table(saved(f'{{"text": "a"}}\n\n{line}\n', "a.jsonl"))


def test_hidden_files_in_a_folder_are_no_texts(saved, tmp_path):
    for name in ["sport/a.txt", "sport/.DS_Store", "sport/Thumbs.db", "sport/scan.pdf", ".git/HEAD"]:
        saved("goal", name)
    (tmp_path / "sport/loop").symlink_to(tmp_path)
    assert read_table(tmp_path).frame.rows() == [("sport/a.txt", "goal", "sport")]


def test_a_file_outside_the_subfolders_is_unlabelled(saved, tmp_path):
    saved("café".encode("cp1252"), "a.txt")
    saved("goal", "sport/2024/b")
    examples = read_examples(tmp_path)
    assert (examples.texts.to_list(), examples.labels) == (["café", "goal"], [None, "sport"])


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "is empty"),
        (b"\xef\xbb\xbf \n", "a.xlsx.txt", "is empty"),
        (gzip.compress(CLEAN.encode())[:-9], "a.csv.gz", "damaged gzip"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "a.xls", "password"),
        (b"PK\x03\x04" + bytes(99), "a.xlsx", "damaged"),
        (b"PAR1\x15" + bytes(99), "a.parquet", "damaged Parquet"),
        (CLEAN, "a.xlsx", "not the kind of file"),
        (b"%PDF-1.7\n", "a.pdf", "is a PDF"),
        (CLEAN.encode("utf-16-le"), "a.csv", "utf-16-le"),
        (bytes(range(256)), "a.csv", "not text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_an_unreadable_file_is_refused_with_the_cause(saved, content, name, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content, name))


def test_what_unpacks_past_the_limit_is_refused_unless_it_is_streamed(saved, monkeypatch):
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 10_000)
    path = saved(gzip.compress(b"late\n" * 5_000), "a.txt.gz")
    with pytest.raises(LimitError, match="unpacks to more"):
        read_table(path)
    assert sum(len(batch.frame) for batch in read_batches(path)) == 5_000


def test_a_row_past_the_limit_is_refused_before_the_rest_is_read(saved, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 1_000)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 100)
    with pytest.raises(LimitError, match=r"Row 3 .* never closed"):
        read_table(saved('text,id\na,1\n"open,2\n' + "b,3\n" * 1_000))
