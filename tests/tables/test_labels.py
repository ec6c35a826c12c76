import json
import logging

import pytest

from sortal.errors import InputError
from sortal.tables.examples import read_examples
from sortal.tables.table import Reading


@pytest.fixture
def labels(tmp_path, caplog):
    def labels(content, categories=(), **options):
        is_json = isinstance(content, list)
        path = tmp_path / ("a.jsonl" if is_json else "a.csv")
        path.write_text("\n".join(json.dumps({"text": "t"} | row) for row in content) if is_json else content, "utf-8")
        return read_examples(path, Reading(**options), categories).labels

    caplog.set_level(logging.INFO, "sortal")
    return labels


def column(*cells):
    return "text,label\n" + "".join(f't,"{cell}"\n' for cell in cells)


def test_one_line_says_what_was_read(labels, caplog):
    labels("id,Comment,Label\n1,it is very late,A > x\n2,it is all wrong,\n", ["A", "A > y", "B"])
    (said,) = caplog.messages
    assert said.endswith("a.csv: 2 rows, texts in 'Comment', 1 label in 'Label', 3 categories.")


@pytest.mark.parametrize(
    ("cells", "categories", "expected"),
    [
        (["1.0", "2.0", "1", ""], [], ["1", "2", "1", None]),
        (["1", "2,0"], ["1.0", "2"], ["1.0", "2"]),
        (["1.0", "1.1"], [], ["1.0", "1.1"]),
        (["Staff>Attitude", "Staff  >  Attitude", "Staff >Pay"], [], ["Staff > Attitude"] * 2 + ["Staff > Pay"]),
        (["age >65", "a->b"], [], ["age >65", "a->b"]),
        (["attitude", "Other"], ["A > Attitude", "A > Other", "B > Other"], ["A > Attitude", "Other"]),
        (["0", "2", "-1"], [], ["0", "2", None]),
        (["0", "1", "-1.0"], ["0", "1"], ["0", "1", None]),
        (["0", "2", "-1"], ["-1"], ["0", "2", "-1"]),
        (["-2", "2", "-1"], [], ["-2", "2", "-1"]),
        (["['a']", "[]", "[urgent]", "(1)"], [], ["a", None, "[urgent]", "(1)"]),
    ],
)
def test_a_label_is_read_as_it_was_meant(labels, cells, categories, expected):
    assert labels(column(*cells), categories) == expected


@pytest.mark.parametrize("blank", ["-1", "NA"])
def test_a_label_that_may_mean_unlabelled_gets_a_notice_and_an_option(labels, caplog, blank):
    assert labels(column(0, 1, blank)) == ["0", "1", blank]
    assert f"--unlabelled={blank}" in caplog.text
    assert labels(column(0, 1, blank), unlabelled=blank) == ["0", "1", None]


@pytest.mark.parametrize("cell", ["['a, b', 'c']", '[""a, b"",""c""]', "['a, b' 'c']", "a, b, c", "A,B,c"])
def test_lists_and_names_with_the_separator_in_them_are_cut_rightly(labels, cell):
    assert labels(column(cell), ["a, b", "c"], multi_label=",") == [["a, b", "c"]]


def test_columns_of_marks_are_labels(labels):
    content = "text,Billing,delivery\nt,0,1\nt,x,\nt,,\nt,0,0\n"
    assert labels(content, ["billing", "delivery"]) == ["delivery", "billing", None, None]
    assert labels(content, label=["billing", "delivery"], multi_label=";") == [["delivery"], ["Billing"], None, []]
    assert labels(content, label="delivery") == ["1", None, None, "0"]


def test_an_earlier_runs_columns_of_marks_are_no_labels(labels):
    assert labels("text,predicted,confidence,because,review,a,b\nt,a,0.9,t [a],,1,0\n", ["a", "b"]) is None


def test_several_label_columns_are_all_read(labels):
    content = "text,code,code,more\nt,a,b,c\nt,,b,\nt,,,\n"
    assert labels(content, label=["code", "more"], multi_label=";") == [["a", "b", "c"], ["b"], None]
    with pytest.raises(InputError, match=r"Row 2 .* 'a', 'b'.*--multi-label"):
        labels(content, label="code")


def test_a_column_called_labels_is_read_unless_it_holds_something_else(labels, caplog):
    assert labels("text,labels\nt,a\n") == labels("text,labels\nt,a\n", ["a", "b"]) == ["a"]
    assert labels("text,labels\nt,web\n", ["a", "b"]) is None
    assert "--label labels" in caplog.text


def annotation(choice, cancelled=False):
    return {"was_cancelled": cancelled, "result": [{"type": "choices", "value": {"choices": [choice]}}]}


@pytest.mark.parametrize(
    "records",
    [
        [{"label": ["a"]}, {"label": []}],
        [{"cats": {"a": 1.0, "b": 0.0}}, {"cats": None}],
        [{"label": "a", "answer": "accept"}, {"label": "a", "answer": "reject"}],
        [{"accept": ["a"], "answer": "accept"}, {"accept": ["b"], "answer": "ignore"}],
        [{"annotations": [annotation("b"), annotation("a"), annotation("c", True)]}, {"annotations": []}],
    ],
    ids=["doccano", "spaCy", "Prodigy's yes or no", "Prodigy's choices", "Label Studio"],
)
def test_annotation_tools_exports(labels, records):
    assert labels(records) == ["a", None]
    assert labels(records, multi_label=";") == [["a"], None]


def test_a_label_may_be_inside_a_record(labels):
    assert labels([{"meta": {"topic": "a"}}], label="meta.topic") == ["a"]
    assert labels([{"tags": [{"slug": "a"}]}], label="tags.slug") == ["a"]
    with pytest.raises(InputError, match="Name its field"):
        labels([{"meta": {"topic": "a"}}], label="meta")


def test_free_text_is_refused_as_labels_unless_they_are_the_categories(labels):
    notes = [f"ask about the order {number}" for number in range(150)]
    with pytest.raises(InputError, match="'label' has 150 different labels"):
        labels(column(*notes))
    assert labels(column(*notes), notes) == notes


@pytest.mark.parametrize("cell", ["[a, b]", "{a,b}", 'c(""a"", ""b"")'])
def test_a_list_as_spark_postgresql_or_r_writes_it_is_its_items(labels, cell):
    assert labels(column(cell, "[b]"), multi_label=",") == [["a", "b"], ["b"]]


@pytest.mark.parametrize("cell", ["a, b", "a|b", "a\nb"])
def test_given_categories_in_one_cell_are_no_new_category(labels, cell):
    assert labels(column(cell), ["a", "b"], multi_label=";") == [["a", "b"]]
    with pytest.raises(InputError, match="--multi-label"):
        labels(column(cell), ["a", "b"])


def test_a_header_among_the_rows_is_no_category(labels):
    assert labels(column("a") + "\ufeff" + column("b")) == ["a", None, "b"]


def test_the_option_in_a_notice_can_be_pasted_into_a_shell(labels, caplog):
    labels(column("a", "<NA>"))
    assert '--unlabelled="<NA>"' in caplog.text


def test_marks_may_be_named_as_pandas_names_them(labels):
    assert labels("text,label_a,label_b\nt,0,1\nt,,\n", ["a", "b"]) == ["b", None]


def test_a_column_of_the_categories_under_another_name_gets_a_notice(labels, caplog):
    assert labels("text,Region,Theme\nt,north,A\nt,south,\n", ["a", "b"]) is None
    assert '--label "Theme"' in caplog.text
    assert "Region" not in caplog.text
