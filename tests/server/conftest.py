import numpy as np
import pytest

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
