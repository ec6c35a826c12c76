import pandas as pd
import polars as pl
import pytest

import sortal
from sortal.cli import run
from sortal.errors import InputError

QUICK = {"thesaurus": None, "encoder": None}
TEXTS = [
    "My parcel never came",
    "The invoice is wrong",
    None,
    "The courier lost the parcel",
    "Billed twice on one invoice",
]
ANSWERS = ["predicted", "confidence", "because", "review"]


def test_a_pandas_frame_keeps_its_index_and_types_and_numbers_stay_labels():
    frame = pd.DataFrame(
        {
            "Comment": TEXTS,
            7: pd.Categorical(list("aabbc")),
            "Mixed": [1, "x", None, 2.5, []],
            "Code": [2, 1, None, None, None],
        },
        index=pd.MultiIndex.from_tuples([("z", 1), ("z", 1), ("y", 2), ("x", 0), ("w", 9)]),
    )
    before = frame.copy()
    result = sortal.classify(frame, text="comment", label="Code", **QUICK)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(result.iloc[:, :4], before, check_column_type=False)
    assert list(result.columns[4:]) == ANSWERS
    assert result["predicted"].fillna(0).tolist() == [2, 1, 0, 2, 1]


def test_a_polars_frame_gets_what_the_command_line_writes(tmp_path):
    frame = pl.DataFrame({"text": TEXTS, "id": range(5), "label": [None, "Billing", None, None, None]})
    frame.write_parquet(tmp_path / "in.parquet")
    options = ["--categories", "billing,delivery", "--thesaurus", "none", "--encoder", "none", "--columns"]
    assert run(["classify", str(tmp_path / "in.parquet"), *options, "-o", str(tmp_path / "out.parquet")]) == 0
    result = sortal.classify(frame, categories=["billing", "delivery"], columns=True, **QUICK)
    assert result.equals(pl.read_parquet(tmp_path / "out.parquet"))
    counts = result["predicted"].fill_null("(no answer)").value_counts()
    assert dict(sortal.summary(result)["category", "count"].rows()) == dict(counts.rows())


def test_lists_of_labels_mean_several_categories():
    frame = pd.DataFrame({"text": TEXTS, "label": [["delivery", "billing"], ["billing"], None, ["delivery"], None]})
    assert sortal.classify(frame, **QUICK)["predicted"][0] == "billing;delivery"


def test_what_is_no_frame_is_refused():
    with pytest.raises(InputError, match="DataFrame, not a list"):
        sortal.classify(TEXTS, categories=["a", "b"])


def test_pandas_periods_bins_and_ordered_categories_are_groups_in_their_order():
    frame = pd.DataFrame(
        {
            "month": pd.PeriodIndex(["2026-02", "2026-01", None], freq="M"),
            "age": pd.cut([70, 7, 100], [5, 10, 99]),
            "urgency": pd.Categorical(["high", "low", None], ["low", "mid", "high"], ordered=True),
            "predicted": ["a", "a", None],
        }
    )
    groups = {by: sortal.summary(frame, by=by)[by].tolist() for by in frame.columns[:3]}
    assert groups == {"month": ["2026-01", "2026-02"], "age": ["(5, 10]", "(10, 99]"], "urgency": ["low", "high"]}


def test_texts_are_found_in_a_categorical_column():
    frame = pl.DataFrame({"id": range(5), "Comment": pl.Series(TEXTS, dtype=pl.Categorical)})
    assert sortal.classify(frame, ["invoice", "parcel"], **QUICK)["predicted"][:2].to_list() == ["parcel", "invoice"]
