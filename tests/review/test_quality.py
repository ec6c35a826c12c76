import numpy as np
import pytest

from sortal.annotation import checking
from sortal.annotation.status import quality_of

TEXTS = [f"{word} {number}" for number in range(60) for word in ("bill", "parcel")]


def truth(row):
    return ["delivery" if row % 2 else "billing"]


def label_at_random(project, count, label=truth):
    for _ in range(count):
        row, is_drawn = project.queue.next(np.zeros(0, int), only_random=True)
        assert is_drawn
        project.label([row], label(row), may_add=True)


def checked(project, guess):
    """The check of a classifier that answers `guess(text, the labels that it was shown)`."""

    def fit(_, recipe, snapshot, texts, cells, asked):
        shown = {text: cell for text, cell in zip(texts, cells, strict=True) if cell}
        return [(guess(text, shown),) for text in texts.gather(asked)]

    snapshot, groups = project.refitter.snapshot(), project.labels.copies.groups
    return checking.check(fit, project.recipe, project.examples.texts, snapshot, groups, project.queue.sample())


def test_every_third_row_is_drawn_at_random(start):
    project, drawn = start(TEXTS).project, []
    for _ in range(9):
        row, is_drawn = project.queue.next(np.arange(120))
        project.label([row], truth(row))
        drawn += [row] * is_drawn
    assert len(drawn) == 3
    assert set(drawn) <= set(project.queue.sample())


def test_the_sample_has_its_share_of_the_rows_that_were_suggested_first(start):
    project = start(TEXTS).project
    for row in range(60):
        project.label([row], truth(row))
    label_at_random(project, 30)
    assert 0.35 < np.mean(project.queue.sample() < 60) < 0.65


def test_rows_that_were_labelled_in_bulk_count_only_once_they_are_read(start):
    project = start(TEXTS).project
    project.label(range(120), ["billing"])
    assert len(project.queue.sample()) == 0
    label_at_random(project, 5)
    assert len(project.queue.sample()) == 5


def test_a_model_that_learns_by_heart_gets_no_credit_even_for_copies(start):
    project = start(TEXTS[:40] * 3).project
    label_at_random(project, 30)
    check = checked(project, lambda text, shown: shown.get(text) or ("billing" if "parcel" in text else "delivery"))
    assert check.tested > 30
    assert check.accuracy.value == 0


def test_weak_categories_come_first_and_untested_ones_stand_apart(start):
    project = start(TEXTS, categories="billing,delivery,returns").project
    label_at_random(project, 40)
    check = checked(project, lambda *_: "billing")
    weakest, best = check.categories
    assert (weakest.name, weakest.found, weakest.mistaken_for) == ("delivery", 0, "billing")
    assert (best.wrongly_given, check.untested) == (weakest.has, ["returns"])
    assert check.accuracy.low < check.accuracy.value == best.has / 40 < check.accuracy.high


@pytest.mark.parametrize(("needed", "count", "verdict"), [(40, 90, "yes"), (0, 90, "no"), (0, 12, "unknown")])
def test_labels_help_if_the_second_half_of_them_did(start, needed, count, verdict):
    project = start(TEXTS).project
    label_at_random(project, count)
    check = checked(project, lambda text, shown: "delivery" if "parcel" in text and len(shown) >= needed else "billing")
    assert check.labels_help == verdict


def test_any_child_is_right_where_the_person_chose_only_the_parent(start):
    project = start(TEXTS, categories="billing > cards,billing > bills,delivery").project
    label_at_random(project, 12, lambda row: ["billing > bills" if row % 2 else "billing"])
    check = checked(project, lambda *_: "billing > cards")
    assert check.accuracy.value == np.mean(project.queue.sample() % 2 == 0)
    assert check.top_level.value == 1


def test_the_range_of_a_gain_holds_it_95_times_in_100():
    changes = np.random.default_rng(0).choice([1, -1, 0], (400, 60), p=[0.12, 0.05, 0.83])
    assert np.mean([(gain := checking._gain(each < 0, each > 0)).low <= 0.07 <= gain.high for each in changes]) >= 0.93


def test_the_page_gets_a_measurement_of_the_real_classifier(start, until):
    project = start([f"{word} {how}" for word in ("billing", "delivery") for how in "abcdefghij"], fits=True).project
    assert quality_of(project)["check"] is None
    with project.turn:
        label_at_random(project, 10, lambda row: truth(row // 10))
    quality = until(lambda: (found := quality_of(project)) and not found["pending"] and found)
    assert (quality["check"]["tested"], quality["check"]["accuracy"].value) == (10, 1)
