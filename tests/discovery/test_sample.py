from itertools import product
from string import ascii_lowercase

import pytest

from sortal.discovery.sample import Sample
from sortal.text.strings import as_texts

WORDS = ["".join(letters) for letters in product(ascii_lowercase, repeat=3)]


def test_a_large_table_gives_a_bounded_sample_that_keeps_its_shares_in_any_order():
    texts = [f"{'bill' if at % 4 else 'parcel'} {word}" for at, word in enumerate(WORDS)] + ["Pay"] * 2_000
    sample, backwards = Sample.of(as_texts(texts)), Sample.of(as_texts(texts[::-1]))

    def rows(start):
        return sum(weight for text, weight in zip(sample.texts, sample.weights, strict=True) if text.startswith(start))

    assert sample.distinct == 3_000
    assert (sample.texts, sample.weights.tolist()) == (backwards.texts, backwards.weights.tolist())
    assert [rows("parcel"), rows("Pay")] == pytest.approx([len(WORDS) / 4, 2_000], rel=0.08)


def test_texts_that_differ_in_case_numbers_or_addresses_are_one():
    sample = Sample.of(as_texts(["Order 12 is late", "order 7 is LATE!", "@shop Order 3 is late http://a.example/b"]))
    assert sample.weights.tolist() == [3]
