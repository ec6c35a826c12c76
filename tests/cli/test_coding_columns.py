"""The further columns of a tree, of sentiment and of --columns."""

import polars as pl
import pytest

TABLE = "text\nThe nurse was rude\nThe soup was delicious\nLunch costs far too much\n"
TREE = "Staff > Attitude, Food > Taste, Food > Price"


def test_each_level_category_and_sentiment_has_a_column_that_a_rerun_keeps_true(command, tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    assert command("classify", "in.csv", "--categories", TREE, "--columns", "--sentiment", "-o", "a.csv").status == 0
    first = pl.read_csv(tmp_path / "a.csv")
    assert first.select("level_1", "level_2", "sentiment", "Food > Taste").rows() == [
        ("Staff", "Attitude", "negative", 0),
        ("Food", "Taste", "positive", 1),
        ("Food", "Price", "negative", 0),
    ]
    assert command("classify", "a.csv", "--categories", "people, meals", "-o", "b.csv").status == 0
    second = pl.read_csv(tmp_path / "b.csv")
    assert second.columns == first.columns
    assert second.select("level_1", "level_2", "sentiment").null_count().row(0) == (3, 3, 3)


@pytest.mark.parametrize("options", [["--columns"], []])
def test_a_rerun_with_other_categories_keeps_the_columns_of_0_and_1_true(command, tmp_path, options):
    (tmp_path / "in.csv").write_text(
        "text,predicted,confidence,because,review,staff,meals,checked\n"
        "The nurse was rude,meals,0.9,rude [meals],,0,1,1\n"
        "The soup was cold,meals,0.9,soup [meals],,0,1,0\n"
    )
    rows = command("classify", "in.csv", "--categories", "staff, food", "--multi-label", ";", *options).rows
    assert [row["predicted"] for row in rows] == ["staff", "food"]
    assert [(row["staff"], row["meals"], row["checked"]) for row in rows] == [("1", "0", "1"), ("0", "0", "0")]
