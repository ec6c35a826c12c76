import csv
import datetime
import gzip
import io
import json
import os
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sortal.errors import InputError
from sortal.tables import streams
from sortal.tables.reading import read_batches, read_table
from sortal.tables.table import Addition
from sortal.tables.writing import check_table_output, write_table

CELLS = st.text(
    st.sampled_from(
        [
            *'a0 ,;="<&\n\r\t\x01é表',
            "👍",
        ]
    ),
    max_size=6,
) | st.just("_x0041_")
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | CELLS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=4,
)


def copy(source, target, predicted="x", confidence=0.5):
    def added(table):
        return pl.DataFrame({"predicted": [predicted], "confidence": [confidence]})[[0] * len(table.frame)]

    write_table((Addition(table, added(table)) for table in read_batches(source)), target)
    return target


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(["csv", "tsv.gz", "jsonl", "parquet"])
)
def test_every_cell_comes_back_as_typed(folder, rows, suffix):
    with (folder / "in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *rows])
    assert read_table(copy(folder / "in.csv", folder / f"out.{suffix}")).frame["id", "text"].rows() == rows


@given(st.lists(st.dictionaries(st.sampled_from(["text", "n", "predicted"]), JSON), min_size=1, max_size=4))
def test_json_lines_keep_their_keys_and_values(folder, records):
    records = [*records, {"text": "a"}]
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    lines = copy(folder / "in.jsonl", folder / "out.jsonl").read_bytes().splitlines()
    assert list(map(json.loads, lines)) == [{**record, "predicted": "x", "confidence": 0.5} for record in records]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", b"id,text\n007,\n", "id,text,predicted,confidence\n007,,x,0.5\n"),
        ("a.csv", b",a,a, text\r\n1,2,3,4", ",a,a, text,predicted,confidence\r\n1,2,3,4,x,0.5\r\n"),
        ("a.csv", b"id;text\r\n1;caf\xe9, hot\r\n", "\ufeffid;text;predicted;confidence\r\n1;café, hot;x;0.5\r\n"),
        ("a.csv", b"sum;text\n1,50;a\n", "\ufeffsum;text;predicted;confidence\n1,50;a;x;0,5\n"),
        ("a.tsv", b"id\ttext\n1\ta, b\n", 'id,text,predicted,confidence\n1,"a, b",x,0.5\n'),
        ("a.csv", b"predicted,text\nold,a\n", "predicted,text,confidence\nx,a,0.5\n"),
        ("a.csv", b"id,text\n", "id,text,predicted,confidence\n"),
    ],
)
def test_a_csv_file_goes_out_as_it_came_in(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content)
    assert copy(tmp_path / name, tmp_path / "out.csv").read_bytes().decode() == expected


@pytest.mark.parametrize(("ours", "written"), [("=1+1", "'=1+1"), ("@SUM(A1)", "'@SUM(A1)"), ("-1", "-1"), ("+", "+")])
def test_our_cells_are_never_formulas_in_a_csv_file(tmp_path, ours, written):
    (tmp_path / "in.csv").write_text("text\n=2+2\n")
    assert copy(tmp_path / "in.csv", tmp_path / "out.csv", ours).read_text().split()[1] == f"=2+2,{written},0.5"


TYPED = pl.DataFrame(
    {
        "text": ["=1+1", "<b>late</b>"],
        "id": [2**60, None],
        "day": [datetime.date(2025, 3, 3), None],
        "price": [Decimal("1.50"), None],
        "tags": [["a", "b"], None],
        "wait": [datetime.timedelta(hours=30), None],
        "raw": [b"\xff", None],
        "kind": pl.Series(["a", None], dtype=pl.Categorical),
    }
)


def test_parquet_columns_keep_their_types(tmp_path):
    TYPED.write_parquet(tmp_path / "in [1].parquet")
    assert pl.read_parquet(copy(tmp_path / "in [1].parquet", tmp_path / "out.parquet"))[TYPED.columns].equals(TYPED)


def test_any_type_can_go_to_any_format(tmp_path):
    TYPED.write_parquet(source := tmp_path / "in.parquet")
    expected = ["=1+1", str(2**60), "2025-03-03", "1.50", '["a","b"]', "P1DT6H", "/w==", "a", "x", "0.5"]
    assert list(csv.reader(io.StringIO(copy(source, tmp_path / "out.csv").read_text())))[1] == expected
    assert json.loads(copy(source, tmp_path / "out.jsonl").read_text().splitlines()[0])["id"] == 2**60
    row = openpyxl.load_workbook(copy(source, tmp_path / "out.xlsx")).active[2]
    assert [cell.value for cell in row[:4]] == ["=1+1", str(2**60), datetime.datetime(2025, 3, 3), 1.5]
    assert row[0].data_type == "s"


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "jsonl", "parquet", "xlsx"])
def test_batches_join_up(tmp_path, monkeypatch, suffix):
    texts = [f"text {number}" for number in range(50)]
    (tmp_path / "in.txt.gz").write_bytes(gzip.compress("\n".join(texts).encode()))
    with monkeypatch.context() as patch:
        patch.setattr(streams, "BLOCK_BYTES", 64)
        copy(tmp_path / "in.txt.gz", tmp_path / f"out.{suffix}")
    assert read_table(tmp_path / f"out.{suffix}").frame["text"].to_list() == texts


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_table_may_have_over_a_thousand_columns(tmp_path, suffix):
    wide = pl.DataFrame({f"q{number}": [f"a{number}"] for number in range(1_100)})
    wide.write_csv(tmp_path / "in.csv")
    assert read_table(copy(tmp_path / "in.csv", tmp_path / f"out.{suffix}")).frame[wide.columns].equals(wide)


def test_a_text_too_long_for_a_workbook_is_refused_not_cut(tmp_path):
    (tmp_path / "in.txt").write_text("a" * 40_000)
    with pytest.raises(InputError, match="32,767"):
        copy(tmp_path / "in.txt", tmp_path / "out.xlsx")
    assert os.listdir(tmp_path) == ["in.txt"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("in.csv", "also an input"),
        ("texts/../in.csv", "also an input"),
        ("soft.csv", "also an input"),
        ("hard.csv", "also an input"),
        ("texts/out.csv", "is inside"),
        ("texts", "is a folder"),
        ("missing/out.csv", "no folder"),
        ("out.xls", "End its name in"),
    ],
)
def test_an_output_that_would_fail_or_do_harm_is_refused_at_once(tmp_path, output, message):
    (source := tmp_path / "in.csv").write_text("text\na\n")
    (tmp_path / "texts").mkdir()
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    with pytest.raises(InputError, match=message):
        check_table_output(tmp_path / output, ["billing, delivery" * 99, None, tmp_path / "texts", source])
