import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.metrics import mutual_info_score

from sortal.errors import InputError
from sortal.theses.selection import mutual_information, select_features

# Everywhere; absent; frequent in one text; exactly in the first category.
COUNTS = csr_array(np.array([[2, 0, 5, 1], [2, 0, 0, 1], [2, 0, 0, 0], [2, 0, 0, 0]]))


@pytest.mark.parametrize(
    ("method", "ranking"), [("frequency", [0, 2, 3]), ("tfidf", [2, 3, 0]), ("mutual_information", [3, 2, 0])]
)
def test_each_method_ranks_the_features_that_occur(method, ranking):
    labels = np.array([0, 0, 1, 1])
    assert select_features(COUNTS, None, method, labels).tolist() == ranking
    assert select_features(COUNTS, 2, method, labels).tolist() == ranking[:2]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1), st.integers(-1, 3))))
def test_mutual_information_agrees_with_scikit_learn_on_the_labelled_rows(rows):
    table = np.array([*rows, (1, 0, 2)])
    known = table[table[:, 2] >= 0]
    expected = [mutual_info_score(column > 0, known[:, 2]) for column in known.T[:2]]
    assert mutual_information(csr_array(table[:, :2]), table[:, 2]) == pytest.approx(expected, abs=1e-12)


def test_mutual_information_asks_for_labels():
    with pytest.raises(InputError, match="needs labelled texts"):
        select_features(COUNTS, 2, "mutual_information")
