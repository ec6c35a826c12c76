import numpy as np

from sortal.annotation.categories import Categories
from sortal.annotation.codes import CodeMeanings


def test_codes_are_counted_once_under_a_parent_and_may_come_later():
    categories = Categories().including(["a > x", "a > y", "b", "gone"])
    labels = [[], ["a > x", "a > y"], ["b", "a"], ["gone"]]
    codes = [None, *(tuple(map(categories.number_of, names)) for names in labels)]
    meanings, rows = CodeMeanings(categories.moved("gone", None)), np.array([0, 1, 2, 2, 3, 4])
    meanings.extend(codes[:2])
    meanings.extend(codes)
    assert meanings.counts(rows) == {"a": 3, "a > x": 2, "a > y": 2, "b": 1}
    assert np.flatnonzero(meanings.is_label(rows)).tolist() == [1, 2, 3, 4]
    assert np.flatnonzero(meanings.has_any(rows)).tolist() == [2, 3, 4]
    assert np.flatnonzero(meanings.has_any(rows, ["a"])).tolist() == [4]
