import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import fisher_exact, norm

import sortal
from sortal.errors import InputError
from sortal.evaluation.intervals import difference_score
from sortal.reports.summaries import Question, summarise
from sortal.reports.summaries.tables import group_tables


def cells(table, value="count", keys=("category",)):
    return {row[0] if len(keys) == 1 else row[:-1]: row[-1] for row in table.select(*keys, value).rows()}


def test_counts_and_shares_by_group_keep_the_blank_group_and_merge_spellings():
    frame = pl.DataFrame(
        {"Region": ["North", "north ", "North", "South", "", None], "predicted": ["a", "a", "b", "b", "a", None]}
    )
    table = sortal.summary(frame, by="region")
    assert table.columns[:4] == ["Region", "category", "count", "share"]
    # The last row is empty throughout, so it only spaces the others out.
    expected = [("North", "a", 2, 2 / 3), ("North", "b", 1, 1 / 3), ("South", "b", 1, 1), (None, "a", 1, 1)]
    assert table[:, :4].rows() == expected


def test_rows_without_a_category_count_but_those_that_say_nothing_do_not():
    frame = pl.DataFrame(
        {"predicted": ["a", "a", "b", None, None], "review": ["", "", "", "too doubtful to sort", "empty text"]}
    )
    expected = [("a", 2, 0.5), ("b", 1, 0.25), ("(no category)", 1, 0.25), ("(no answer)", 1, None)]
    assert sortal.summary(frame).rows() == expected


def test_weights_change_shares_and_sums_but_not_counts():
    frame = pl.DataFrame({"predicted": ["a", "a", "b"], "W": [1, 2, 1], "Amount": ["€ 1,000.50", "(2)", "7"]})
    table = sortal.summary(frame, weight="W", sum="Amount")
    assert table.select("count", "share", "weighted_count", "sum_Amount").rows() == [
        (2, 0.75, 3, 996.5),
        (1, 0.25, 1, 7),
    ]


def test_a_cell_that_is_no_number_is_named_and_a_bad_weight_is_refused():
    frame = pl.DataFrame({"predicted": ["a", "a", "b"], "Amount": ["4", "tbc", ""]})
    result = summarise(frame, Question(sum=["Amount"]))
    assert "'tbc' in row 2" in result.notices[0] and cells(result.table, "sum_Amount") == {"a": 4, "b": 0}
    with pytest.raises(InputError, match="'tbc' in row 2, blank in row 3"):
        summarise(frame, Question(weight="Amount"))


def test_a_tree_rolls_up_and_a_respondent_counts_once_for_a_parent():
    frame = pl.DataFrame({"predicted": ["Staff > Skill; Staff > Manner", "Staff", "Food; Staff > Skill", "Food"]})
    table = sortal.summary(frame)
    assert cells(table, "share") == {"Staff": 0.75, "Staff > Skill": 0.5, "Staff > Manner": 0.25, "Food": 0.5}
    assert table["level"].to_list() == [1, 2, 2, 1]


def test_a_comma_in_a_name_is_no_separator_but_one_between_names_is():
    assert cells(sortal.summary(pl.DataFrame({"predicted": ["Food, drink", "Food, diet", "Pay"]}))).keys() == {
        "Food, drink", "Food, diet", "Pay"
    }  # fmt: skip
    assert cells(sortal.summary(pl.DataFrame({"predicted": ["Pay, Team", "Pay", "Team"]}))) == {"Pay": 2, "Team": 2}


@pytest.mark.parametrize("separator", ",;")
def test_a_name_with_the_separator_in_it_stays_whole_among_others(separator):
    name = f"Bills{separator} fees"
    frame = pl.DataFrame({"predicted": [name, f"{name}{separator}Post", "Post"]})
    assert cells(sortal.summary(frame)) == cells(sortal.summary(frame, multi_label=separator)) == {name: 2, "Post": 2}


def test_categories_that_are_only_found_together_are_counted_apart():
    assert cells(sortal.summary(pl.DataFrame({"predicted": ["a;b", "c"]}))) == {"a": 1, "b": 1, "c": 1}


def test_sentiment_is_counted_for_each_theme():
    felt = ["Job > Sick pay: positive; Job > Pay: negative", "Job > Pay: negative"]
    frame = pl.DataFrame({"predicted": ["Job > Sick pay;Job > Pay", "Job > Pay"], "sentiments": felt})
    table = sortal.summary(frame).select("category", "positive", "mixed", "negative")
    assert table.rows() == [("Job", 0, 1, 1), ("Job > Pay", 0, 0, 2), ("Job > Sick pay", 1, 0, 0)]


@pytest.mark.parametrize(
    ("period", "expected"),
    [("day", "2027-01-01"), ("week", "2026-W53"), ("month", "2027-01"), ("quarter", "2027-Q1"), ("year", "2027")],
)
def test_periods(period, expected):
    frame = pl.DataFrame({"Date": [datetime.datetime(2027, 1, 1, 9), None], "predicted": ["a", "a"]})
    assert sortal.summary(frame, by=f"Date:{period}")["Date"].to_list() == [expected, None]


def test_pandas_in_gives_pandas_out_whatever_its_cells_hold():
    frame = pd.DataFrame({"Ward": [10, 2, 2], "Note": [1, "x", None], "predicted": pd.Categorical(["a", "b", "b"])})
    assert sortal.summary(frame, by=["Ward"]).iloc[:, :3].to_numpy().tolist() == [[2, "b", 2], [10, "a", 1]]


def test_a_table_of_labels_alone_is_counted_and_a_column_of_the_shops_own_is_no_label():
    assert cells(sortal.summary(pl.DataFrame({"label": ["a", "a", "b"]}))) == {"a": 2, "b": 1}
    frame = pl.DataFrame({"category": ["shoes", "hats"], "predicted": ["late", "late"]})
    assert cells(sortal.summary(frame)) == {"late": 2}
    assert sortal.summary(frame, by="category").columns[:2] == ["category:group", "category"]


def test_labels_are_found_under_any_name_and_win_unless_a_correction_is_newer():
    frame = pl.DataFrame({"Theme": ["a", None, "b"], "predicted": ["a", "a", "b"]})
    assert summarise(frame).sheet.is_labelled.tolist() == [True, False, True]
    marks = {"confidence": 0.9, "because": ["late [a]", "late [a]", "late [a]"], "review": ""}
    frame = pl.DataFrame({"label": ["b", "a", "a"], "predicted": ["a", "c", "a"], **marks})
    assert cells(sortal.summary(frame)) == {"a": 1, "b": 1, "c": 1}


def test_a_page_splits_a_large_tree_only_at_the_top_and_where_a_child_differs():
    children = [f"Staff > kind {n}" for n in range(30)]
    frame = pl.DataFrame({"G": ["x"] * 60 + ["y"] * 60, "predicted": children * 3 + ["Food > cold"] * 30})
    result = summarise(frame, Question(by=["G"]))
    (grid,) = group_tables(result, result.breakdowns[0])
    assert [row[0] for row in grid.cells()] == ["Staff", "Food", "cold", "Number of texts"]


def tickets(seed, size=2400, rise=0.0):
    """Delivery is a fifth of the rows, and `rise` more in the north from May on."""
    random = np.random.default_rng(seed)
    region, month = random.choice(["North", "South", "West"], size), random.integers(1, 9, size)
    is_delivery = random.random(size) < 0.2 + rise * ((region == "North") & (month >= 5))
    predicted = np.where(is_delivery, "delivery", random.choice(["billing", "returns", "app"], size))
    return pl.DataFrame({"Region": region, "Date": [f"2026-{each:02}-15" for each in month], "predicted": predicted})


def test_a_real_change_is_found_and_put_in_words():
    result = summarise(tickets(0, rise=0.25), Question(by=["Region", "Date:month"]))
    sentences = [finding.sentence for finding in result.findings]
    assert any("doubled where Region is North" in each and "from May 2026 on" in each for each in sentences)
    by_region = sortal.summary(tickets(0, rise=0.25), by="Region")
    assert cells(by_region, "differs", ("Region", "category"))["North", "delivery"] == "higher"


def test_chance_seldom_gives_a_finding_however_many_groups_are_compared():
    question = Question(by=["Region", "Date:month"])
    assert sum(bool(summarise(tickets(seed, 600), question).findings) for seed in range(40)) <= 3


def test_large_weights_do_not_make_a_difference_significant():
    frame = pl.DataFrame({"G": ["x"] * 10 + ["y"] * 10, "predicted": list("aaaaaaabbb" + "aaabbbbbbb"), "W": 1000})
    assert not summarise(frame, Question(by=["G"], weight="W")).findings


@pytest.mark.parametrize(
    "table", [[[12, 8], [30, 150]], [[3, 0], [20, 400]], [[60, 440], [100, 400]], [[0, 40], [90, 300]]]
)
def test_the_score_of_a_difference_is_near_fishers_exact_test(table):
    (a, b), (c, d) = table
    score = difference_score(a / (a + b), a + b, c / (c + d), c + d)
    exact = norm.isf(fisher_exact(table, "greater" if score > 0 else "less").pvalue)
    assert abs(score) == pytest.approx(exact, rel=0.1)


def test_quotes_are_typical_and_varied_and_leave_out_doubtful_rows():
    late, lost = "My parcel came {} days late, which is too slow", "The courier lost the box that I ordered in {}"
    texts = [late.format(n) for n in range(5)] + [lost.format(n) for n in ("May", "June", "July")]
    frame = pl.DataFrame({"text": [*texts, "The orchestra played Mozart all evening long"], "predicted": "delivery"})
    quotes = summarise(frame.with_columns(confidence=pl.Series([0.9] * 8 + [0.3]))).quotes["delivery"]
    assert [quote.text.split()[1] for quote in quotes[:2]] == ["parcel", "courier"]
    assert "Mozart" not in quotes[0].text + quotes[-1].text
