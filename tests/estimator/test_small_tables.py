"""What must hold on a small, terse table, the commonest kind."""

import csv

import numpy as np
import pytest

from sortal import ConceptClassifier


@pytest.fixture(scope="module")
def table(shared):
    with (shared / "data/small-tickets.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    return [row["text"] for row in rows], np.array([row["label"] for row in rows])


def sort(table, labelled=(), extra=()):
    texts, truth = table
    model = ConceptClassifier([*sorted(set(truth)), *extra])
    answers = model.fit_answer(texts, [label if row in labelled else None for row, label in enumerate(truth)])
    return model.classes_[answers.category]


def gain_over_names(table, categories, each, draw=0):
    truth = table[1]
    labelled = [row for category in categories for row in np.flatnonzero(truth == category)[draw * each :][:each]]
    rest = np.delete(np.arange(len(truth)), labelled)
    return (sort(table, labelled) == truth)[rest].mean() - (sort(table) == truth)[rest].mean()


def test_two_labels_for_each_category_help_on_average(table):
    assert np.mean([gain_over_names(table, set(table[1]), each=2, draw=draw) for draw in range(4)]) > 0


@pytest.mark.parametrize("categories", [("billing", "delivery"), ("returns", "account")])
def test_labels_for_only_two_categories_do_no_harm(table, categories):
    assert gain_over_names(table, categories, each=4) >= 0


@pytest.mark.parametrize("absent", ["legal", "gardening", "software bug"])
def test_a_category_that_never_occurs_gets_at_most_three_rows(table, absent):
    assert (sort(table, extra=[absent]) == absent).sum() <= 3
