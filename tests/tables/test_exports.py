import io
import json
from zipfile import ZipFile

import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

from sortal.errors import InputError
from sortal.tables.examples import read_examples
from sortal.tables.reading import read_table
from sortal.tables.table import Addition, Reading
from sortal.tables.writing import write_table

TEXTS = ["The invoice is all wrong", "My parcel is very late", "You billed my card twice"]
FRAME = pd.DataFrame({"id": [7, 8, 9], "text": TEXTS})
RECORDS = FRAME.to_dict("records")


def copy(source, name):
    table = read_table(source)
    return write_table([Addition(table, pl.DataFrame({"predicted": ["x"] * len(table.frame)}))], source.with_name(name))


def zipped(members):
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("other", [["11", "12", "13", "14", "15"], ["a", "a", "b", "a", "b"]])
def test_rows_between_two_stray_quotes_are_rows(saved, separator, other):
    rows = list(zip(["fine", '"It is late', "lost", 'a 27"', "fine too"], other, strict=True))
    assert read_table(saved("\n".join(map(separator.join, [("text", "n"), *rows])))).frame.rows() == rows


@pytest.mark.parametrize(
    "content", ['who,text\nAnn,"late\nBo,lost\nCy,a 27"\nDi,fine\n', 'text\n"late\nlost\na 27"\nfine\n\n']
)
def test_stray_quotes_that_may_be_a_cell_are_refused_until_an_option_settles_it(saved, content):
    path = saved(content)
    with pytest.raises(InputError, match=r"quote in row 2 .*--quotes none"):
        read_table(path)
    assert [len(read_table(path, Reading(quotes=quotes)).frame) for quotes in ("none", "doubled")] == [4, 2]


@pytest.mark.parametrize("text", ["Hello, team\nThanks, Ann", "Sums:\nred,5\nblue,6", "Prices:\n1,50 a box"])
def test_a_text_with_commas_on_each_line_is_one_cell(saved, text):
    assert read_table(saved(f'id,text\n1,fine\n2,"{text}"\n3,late\n')).frame["text"][1] == text


@pytest.mark.parametrize(
    ("cells", "texts"),
    [
        ([r'"He said \"hi\", twice"', r'"a 27\", broken"'], ['He said "hi", twice', 'a 27", broken']),
        ([r'"say \"C:\\\"x"', r'"C:\dir\\"'], [r'say "C:\"x', "C:\\dir\\"]),
        ([r'"C:\dir\"', r'"{""a"": ""\""b\""""}"'], ["C:\\dir\\", r'{"a": "\"b\""}']),
    ],
)
def test_quotes_may_be_escaped_by_a_backslash(saved, cells, texts):
    assert read_table(saved("text,id\n" + "".join(f"{cell},1\n" for cell in cells))).frame["text"].to_list() == texts


@pytest.mark.parametrize("inner", ["|order|text|\n", "a;b;c\n", "a\tb\n"])
def test_a_table_inside_a_cell_does_not_choose_the_separator(saved, inner):
    table = read_table(saved("Summary,Key,Description\n" + f'It is late,A-1,"See:\n{inner * 9}"\n' * 3))
    assert (table.header, len(table.frame)) == (["Summary", "Key", "Description"], 3)


@pytest.mark.parametrize(("separator", "quote"), [("\t", '"'), (" ", '"'), ("\t", "")])
def test_rs_row_names_get_a_column(saved, separator, quote):
    rows = [["text", "stars"], *([str(number), text, "2"] for number, text in enumerate(TEXTS, 1))]
    content = "\n".join(separator.join(quote + cell + quote for cell in row) for row in rows)
    table = read_table(saved(content, "a.txt"))
    assert (table.header, table.frame["text"].to_list()) == (["", "text", "stars"], TEXTS)


def test_rs_bare_na_is_missing_and_goes_out_as_it_came(saved):
    path = saved('"text","label","n"\n"late","NA",NA\n"lost",NA,1.5\n')
    assert copy(path, "b.csv").read_text() == '"text","label","n","predicted"\n"late","NA",NA,"x"\n"lost",NA,1.5,"x"\n'
    assert read_examples(path).labels == ["NA", None]


@pytest.mark.parametrize(
    "document",
    [
        json.dumps({"count": 3, "users": [{"name": "Ann"}], "results": RECORDS}),
        json.dumps({"response": {"page": {"n": 1}, "docs": RECORDS}}, indent=1),
        json.dumps({"tickets": RECORDS}),
        json.dumps([list(FRAME), *FRAME.to_numpy().tolist()]),
        json.dumps({"range": "A1:B4", "values": [list(FRAME), *FRAME.to_numpy().tolist()]}),
        json.dumps(FRAME.to_dict("list")),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        *(FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "records")),
        FRAME.to_json(orient="table", index=False),
    ],
    ids=lambda document: document[:24],
)
def test_json_in_any_usual_layout_is_a_table(saved, document):
    assert read_table(saved(document, "a.json")).frame.to_dicts() == RECORDS


def test_json_keeps_an_index_and_may_be_a_list_of_texts_or_one_row(saved):
    assert read_table(saved(FRAME.set_index("id").to_json(), "a.json")).frame["index"].to_list() == ["7", "8", "9"]
    assert read_examples(saved(json.dumps(TEXTS), "a.json")).texts.to_list() == TEXTS
    assert read_examples(saved('{"text": "late", "tags": [{"a": 1}]}', "a.json")).texts.to_list() == ["late"]


def test_json_may_wrap_bare_texts_and_says_when_it_has_other_rows_too(saved):
    assert read_examples(saved(json.dumps({"n": 3, "answers": TEXTS}), "a.json")).texts.to_list() == TEXTS
    assert "--sheet" in read_table(saved(json.dumps({"train": RECORDS, "test": RECORDS[:1]}), "a.json")).part


def test_fasttexts_labels_are_no_words_of_the_text(saved):
    path = saved("no label\n__label__a late\n__label__a __label__b lost\n", "a.txt")
    examples = read_examples(path, Reading(multi_label=","))
    assert (examples.texts.to_list(), examples.labels) == (["no label", "late", "lost"], [None, ["a"], ["a", "b"]])


def test_a_zip_of_one_table_is_that_table(saved):
    FRAME.to_excel(book := io.BytesIO(), index=False)
    for name, content in {"a.csv": FRAME.to_csv(index=False), "a.xlsx": book.getvalue()}.items():
        members = {f"export/{name}": content, f"__MACOSX/._{name}": "x", "README.txt": "x"}
        assert read_examples(saved(zipped(members), "a.zip")).texts.to_list() == TEXTS


def test_a_zip_of_several_tables_needs_a_choice(saved):
    path = saved(zipped({"a.csv": "text\nlate", "b.csv": "text\nlost"}), "a.zip")
    with pytest.raises(InputError, match=r"--sheet one of 'a\.csv', 'b\.csv'"):
        read_table(path)
    assert read_table(path, Reading(sheet="b.csv")).frame.item() == "lost"


@pytest.mark.parametrize("suffix", ["snappy.parquet", "csv", "json"])
def test_a_folder_of_parts_is_one_table(saved, tmp_path, suffix):
    writers = {"csv": "write_csv", "json": "write_ndjson"}
    saved("", "out/_SUCCESS")
    for number, record in enumerate(RECORDS):
        write = getattr(pl.DataFrame([record]), writers.get(suffix, "write_parquet"))
        write(saved("", f"out/shop={'ab'[number // 2]}/part-{number}.{suffix}"))
    table = read_table(tmp_path / "out")
    assert table.frame["text", "shop"].rows() == list(zip(TEXTS, "aab", strict=True))


@pytest.mark.parametrize("index", [pd.RangeIndex(1, 4, name="n"), pd.Index(["c", "a", "b"], name="n")])
def test_pandas_gets_its_index_and_its_categories_back(tmp_path, index):
    urgency = pd.Categorical(["low", "high", "low"], ["low", "medium", "high"], ordered=True)
    (frame := FRAME.assign(urgency=urgency).set_index(index)).to_parquet(tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(copy(tmp_path / "a.parquet", "b.parquet"))[frame.columns], frame)
    assert pd.read_csv(copy(tmp_path / "a.parquet", "b.csv"))["n"].tolist() == index.tolist()


def test_sparks_own_list_of_columns_is_not_passed_on(tmp_path):
    key = b"org.apache.spark.sql.parquet.row.metadata"
    pq.write_table(pl.DataFrame(RECORDS).to_arrow().replace_schema_metadata({key: "{}"}), tmp_path / "a.parquet")
    assert key not in pq.read_metadata(copy(tmp_path / "a.parquet", "b.parquet")).metadata


def test_a_web_pages_table_is_read_whatever_the_file_is_called(saved):
    rows = '<tr><td rowspan="2">a</td><td>It is<br>\n late &amp; <b>lost</b></td></tr><tr><td>dear</td></tr>'
    examples = read_examples(saved(f"<html><table><tr><th>label</th><th>text</th></tr>{rows}</table>", "a.xls"))
    assert (examples.texts.to_list(), examples.labels) == (["It is\nlate & lost", "dear"], ["a", "a"])


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"$FL2@(#) SPSS DATA FILE", "survey", "SPSS.*CSV"),
        (b"<stata_dta><header>", "a.csv", "Stata"),
        (b"SQLite format 3\0", "a.db", "database"),
        (b"BZh91AY&SY", "a.csv.bz2", "bzip2"),
        (b'<?xml version="1.0"?><Workbook/>', "a.xls", "XML"),
        (b"<html><p>Log in</p></html>", "a.csv", "HTML page without a table"),
        (b"% notes\n@relation a\n", "a.txt", "ARFF"),
        (zipped({"word/document.xml": ""}), "a.docx", "Word"),
        (b"\x01\x02ab" * 99, "a.dat", "is not CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_format_that_is_not_read_is_named(saved, content, name, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content, name))


def test_pandas_own_types_in_parquet_can_be_written_as_csv(tmp_path):
    FRAME.assign(band=pd.interval_range(0, 3)).to_parquet(tmp_path / "a.parquet")
    write_table([Addition(read_table(tmp_path / "a.parquet"), pl.DataFrame({"predicted": TEXTS}))], tmp_path / "a.csv")
    assert json.loads(pl.read_csv(tmp_path / "a.csv")["band"][0]) == {"left": 0, "right": 1}


def test_texts_that_parquet_stores_as_bytes_are_read_and_other_bytes_refused(tmp_path):
    pl.DataFrame({"text": ["café".encode(), None], "photo": [b"\xff", None]}).write_parquet(
        path := tmp_path / "a.parquet"
    )
    assert read_examples(path).texts.to_list() == ["café", ""]
    with pytest.raises(InputError, match="bytes, not texts"):
        read_examples(path, Reading(text=["photo"]))
