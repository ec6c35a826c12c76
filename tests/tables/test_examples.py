import polars as pl
import pytest

from sortal import Category
from sortal.errors import InputError
from sortal.jobs.settings import read_categories
from sortal.tables.columns import answer_columns
from sortal.tables.examples import read_examples
from sortal.tables.table import Reading, Table

OURS = ["predicted", "confidence", "because", "review"]


@pytest.fixture
def read(tmp_path):
    def read(content, categories=(), name="table.csv", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return read_examples(tmp_path / name, Reading(**options), categories)

    return read


def test_columns_are_found_in_any_letter_case(read):
    examples = read("ID, TEXT ,Category\n1,late,delivery\n2,dear, \n")
    assert (examples.texts.to_list(), examples.labels) == (["late", "dear"], ["delivery", None])


def test_several_text_columns_are_joined(read):
    examples = read(
        "Subject,Body,Queue\nLate,It never came,a\n,Only this,b\n,,\n", text=["subject", "Body"], label="Queue"
    )
    assert examples.texts.to_list() == ["Late\nIt never came", "Only this", ""]


@pytest.mark.parametrize("text", ["My parcel is very late", "荷物がまだ届いていません"])
def test_the_one_column_of_prose_needs_no_option(read, text):
    examples = read(f"id,status,mail,what\n1,on hold,a@example.org,{text}\n")
    assert examples.text_columns == ["what"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\nit came very late,it came in pieces\n", {}, "Give --text one of 'a', 'b'"),
        ("id,text\n1,late\n", {"text": ["Body"]}, "no column 'Body'. Give --text one of 'id', 'text'"),
        ("id,text\n1,late\n", {"label": "Queue"}, "no column 'Queue'. Give --label"),
        ("text,text\nlate,lost\n", {}, "2 columns called 'text'"),
        ("id,text\n", {}, "has no texts"),
        ("id,comment\n", {}, "has no texts"),
        ("id,text\n1, \n", {}, "has no texts"),
    ],
)
def test_a_wrong_or_doubtful_column_is_refused(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_labels_that_look_like_numbers_or_blanks_stay_as_typed(read):
    assert read("text,label\na,NA\nb,None\nc,01\nd,1\n").labels == ["NA", "None", "01", "1"]


def test_blank_cells_are_empty_texts_and_whole_numbers_have_no_point(tmp_path):
    pl.DataFrame(
        {"text": ["tea", None, "x"], "n": [float("nan"), None, 3], "label": [1, float("nan"), 2.5]}, strict=False
    ).write_parquet(path := tmp_path / "a.parquet")
    examples = read_examples(path, Reading(text=["text", "n"]))
    assert (examples.texts.to_list(), examples.labels) == (["tea", "", "x\n3"], ["1", None, "2.5"])


def test_one_label_typed_several_ways_takes_its_commonest_spelling(read, caplog):
    content = "text,label\na,billing \nb,Billing\nc,BILLING\nd,Billing\ne,billing.\n"
    assert read(content).labels == ["Billing"] * 5
    assert "'BILLING' as 'Billing'" in caplog.text
    assert read(content, ["billing"]).labels == ["billing"] * 5


def test_several_labels_in_a_cell_are_split(read):
    assert read("text,label\na,x; y;X\nb,\nc,;\nd,x\n", multi_label=";").labels == [["x", "y"], None, [], ["x"]]


def test_lists_of_labels_need_multi_label(read):
    content = '{"text": "a", "label": ["x", "y"]}\n{"text": "b", "label": []}\n{"text": "c"}\n'
    assert read(content, name="a.jsonl", multi_label=";").labels == [["x", "y"], [], None]
    with pytest.raises(InputError, match="--multi-label"):
        read(content, name="a.jsonl")


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        (["text"], OURS),
        (["text", *OURS], OURS),
        (["text", "Review"], [*OURS[:3], "sortal_review"]),
        (["text", "review", *OURS[:3], "sortal_review"], [*OURS[:3], "sortal_review"]),
        (["review", *OURS[:3]], [f"sortal_{name}" for name in OURS]),
    ],
)
def test_only_an_earlier_runs_columns_are_replaced(own, expected):
    assert answer_columns(Table.of("", pl.DataFrame(schema=own)), texts=own[:1]) == expected


def test_categories_as_a_list():
    names = [category.name for category in read_categories(' billing ,"oil, crude", Billing,,late delivery')]
    assert names == ["billing", "oil, crude", "late delivery"]


def test_a_long_list_is_not_taken_for_a_path():
    assert len(read_categories(", ".join(f"name {number}" for number in range(900)))) == 900


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "categories"])
def test_categories_as_a_file_of_names(tmp_path, name):
    (tmp_path / name).write_bytes("billing\r\n\r\ncafés, bars\r\n".encode("utf-8-sig"))
    assert list(read_categories(str(tmp_path / name))) == [Category("billing"), Category("cafés, bars")]


def test_categories_as_a_table(tmp_path):
    (tmp_path / "a.csv").write_text("Ours\n\nDescription;Name;concept\nfees, cards;billing;\n;pets;02084071-n\n;;\n")
    expected = [Category("billing", "fees, cards"), Category("pets", concept="02084071-n")]
    assert list(read_categories(str(tmp_path / "a.csv"))) == expected


@pytest.mark.parametrize(
    ("given", "message"), [("missing.csv", "no file"), (" , ", "no categories"), ("", "no categories")]
)
def test_categories_that_are_not_there_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        read_categories(given)


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        (["text"], ["sentiment", "sortal_review"]),
        (["text", "Sentiment"], ["sortal_sentiment", "sortal_review"]),
        (["text", *OURS, "sentiment"], ["sentiment", "sortal_review"]),
        (["text", "sentiment", *OURS], ["sortal_sentiment", "sortal_review"]),
        (["text", "sentiment", *OURS, "sortal_sentiment"], ["sortal_sentiment", "sortal_review"]),
        (["text", *OURS, "sentiment", "sortal_review"], ["sentiment", "sortal_review"]),
    ],
)
def test_further_answer_columns_replace_only_an_earlier_runs(own, expected):
    assert answer_columns(Table.of("", pl.DataFrame(schema=own)), ["text"], ["sentiment", "review"]) == OURS + expected


def test_columns_with_one_name_are_joined(read):
    assert read("Comment,Comment\nHello,It is late\n", text=["comment"]).texts.item() == "Hello\nIt is late"


def test_a_subject_and_a_body_need_no_option(read):
    content = "Id,Subject,Description,Note\n1,It is late,It never came at all,Call them back today\n"
    assert read(content).text_columns == ["Subject", "Description"]


def test_a_text_inside_a_record_is_found_or_named(read):
    content = '{"file": "a b c.csv", "data": {"text": "late", "more": {"note": "lost"}}}'
    assert read(content, name="a.jsonl").texts.item() == "late"
    assert read(content, name="a.jsonl", text=["data.more.note"]).texts.item() == "lost"


def test_categories_with_the_commas_of_other_scripts():
    assert read_categories('账单，配送、"退货，换货"').paths == ["账单", "配送", "退货，换货"]
