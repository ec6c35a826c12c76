from pathlib import Path

import numpy as np
import polars as pl
import pytest

from sortal.cli import run
from sortal.inference.meanings import Meanings
from sortal.inference.review import non_answer_entries
from sortal.inference.table import FoldedTable, quantise
from sortal.model import Model
from sortal.text.index import entries_of
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words


@pytest.fixture(scope="session")
def tiny_model():
    """Knows that `courier` is about delivery, `invoice` about billing, and `café` a little about both."""
    entries = [entries_of(hash_words(["courier", "invoice", "café"]), np.arange(3), 10), non_answer_entries()]
    weights = np.array([[-3, 3], [4, -4], [2, 2.1]], np.float32)
    table = FoldedTable(np.concatenate(entries), *quantise(weights), np.full((2, 2), -0.5), np.ones(3))
    senses, broader = np.array([0, -1, -1], np.int32), np.array([1, -1], np.int32)
    meanings = Meanings(senses, senses >= 0, broader, Strings.of(["c1", "c2"]), Strings.of(["courier", "messenger"]))
    return Model(["billing", "delivery"], table, meanings)


CODEBOOK = """name,always
Staff > Attitude,
Staff > Knowledge,
Money > Prices,
Money > Refunds,chargeback
Food,
"""
COMMENTS = [
    "The waiter was rude, but the soup was delicious.",
    "  Far too expensive ",
    "I will start a chargeback",
    "staff",
    "Nobody could tell us what was in the sauce, and I want my money back",
    "<p>Lovely <b>pizza</b> &amp; salad</p><style>refund {}</style>",
    "Friendly people\n\nOn 3 May 2024, Shop wrote:\n> Your refund is on its way",
    "the car park",
    "n/a",
    None,
]


@pytest.fixture(scope="session", params=[("--min-confidence", "0.5"), ("--multi-label", "|")], ids=["one", "several"])
def predicted(request, tmp_path_factory):
    """The file of a model with the encoder, a tree, a rule and sentiment; and the rows that `sortal predict` gives."""
    folder = tmp_path_factory.mktemp("predicted")
    book, table, model, output = (str(folder / name) for name in ("book.csv", "in.parquet", "m.sortal", "out.parquet"))
    Path(book).write_text(CODEBOOK)
    pl.DataFrame({"text": COMMENTS}).write_parquet(table)
    assert run(["train", table, "--categories", book, "--sentiment", *request.param, "-o", model]) == 0
    assert run(["predict", model, table, "-o", output]) == 0
    rows = pl.read_parquet(output).with_columns(pl.col("because").str.replace(r" ?\[[^\[]*\]$", ""))
    assert {"level_2", "sentiment"} < {*rows.columns}
    return model, rows.to_dicts()
