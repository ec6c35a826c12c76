import numpy as np
import pytest

from sortal.annotation.listing import Query
from sortal.errors import InputError


def rows_of(sitting, **query):
    return sitting.listings[sitting.listings.add(Query(**query))].rows.tolist()


def test_search_finds_every_word_as_typed_in_any_case(start):
    sitting = start()
    assert [rows_of(sitting, search=words) for words in ("late PARCEL", "(twice", ".*")] == [[0, 2], [4], []]


def test_every_match_of_a_common_word_can_be_reached(start):
    listings = start([f"parcel {number}" for number in range(700)]).listings
    page = listings.page(listings.add(Query(search="parcel")), 650, 750)
    assert [row.excerpt for row in page] == [f"parcel {number}" for number in range(650, 700)]


def test_filters_narrow_each_other(start):
    sitting = start()
    sitting.project.label([4], ["billing > cards"], may_add=True)
    sitting.project.skip(5)
    assert rows_of(sitting, category="billing") == rows_of(sitting, show="labelled") == [1, 4]
    assert rows_of(sitting, category="billing", column="Region", equals="North") == [4]
    assert rows_of(sitting, category="", column="Region", contains="sou") == [3, 5]
    assert rows_of(sitting, show="skipped") == [5]
    assert sitting.listings.values("Region") == [("North", 3), ("South", 3)]


def test_rows_are_ordered_by_confidence_or_by_likeness(start):
    sitting = start(
        ["My parcel is late", "Wrong invoice", "Hello", "A refund of my bill", "The package was delayed"],
        fits=True,
        encoder="auto",
        sentiment=True,
    )
    sitting.project.refitter.caught_up()
    *guessed, labelled = sitting.listings.page(sitting.listings.add(Query(order="least sure")), 0, 9)
    assert [row.confidence for row in guessed] == sorted(row.confidence for row in guessed)
    assert (labelled.row, labelled.by) == (1, "file")
    assert rows_of(sitting, like=0)[:2] == [0, 4]
    assert (
        0
        in rows_of(sitting, sentiment="negative")
        == sorted(r.row for r in (*guessed, labelled) if r.sentiment == "negative")
    )
    assert rows_of(sitting, show="flagged") == sorted(row.row for row in (*guessed, labelled) if row.flag)


def test_accepting_takes_the_guesses_that_were_listed_and_is_one_step(start, labels_of):
    project = (sitting := start(fits=True)).project
    project.refitter.caught_up()
    number = sitting.listings.add(Query())
    seen = [row.categories and row.categories[0] for row in sitting.listings.page(number, 0, 9)]
    with project.turn:  # a newer fit, which disagrees
        fit = project.refitter.fit
        project.refitter.fit = fit._replace(guesses=np.full(6, project.labels.code_of(["delivery"])))
    listing = sitting.listings[number]
    assert project.accept(listing.selected([(0, 2), (2, 6)]), listing.fit) == "Accepted 4 rows"
    assert labels_of(sitting) == seen
    assert seen[4] == "billing"
    with pytest.raises(InputError, match="no guess"):
        project.accept(listing.rows, listing.fit)
    project.undo()
    assert project.labels.is_labelled.sum() == 1
