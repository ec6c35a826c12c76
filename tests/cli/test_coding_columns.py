"""The further columns of a tree, of sentiment and of --columns."""

import polars as pl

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
