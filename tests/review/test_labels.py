import os
import shutil
from pathlib import Path

import pytest

from sortal.annotation.cards import card_of, next_card
from sortal.annotation.journal import Journal, Step
from sortal.annotation.status import status_of
from sortal.errors import InputError

FROZEN = Path(__file__).parents[1] / "frozen/journal-1"
FROZEN_TEXTS = [line.partition(",")[0] for line in (FROZEN / "tickets.csv").read_text("utf-8").splitlines()[1:]]


def test_each_open_text_is_offered_once_and_its_copies_get_its_label(start, labels_of):
    sitting, offered = start(), []
    while card := next_card(sitting.project):
        offered.append(card.row.row)
        sitting.project.label([card.row.row], [" DELIVERY "])
    assert sorted(offered) in ([0, 4, 5], [2, 4, 5])
    assert labels_of(sitting) == ["delivery", "billing", "delivery", None, "delivery", "delivery"]


def test_a_restart_resumes_even_if_the_rows_have_moved(start, labels_of):
    first = start().project
    first.label([0], ["lost post"], may_add=True)
    first.skip(4)
    first.label([1], ["delivery"])
    second = start(first.examples.texts.to_list()[::-1])
    assert labels_of(second) == [None, None, None, "lost post", "delivery", "lost post"]
    assert next_card(second.project).row.row == 0
    assert [second.project.undo()[1] for _ in range(3)] == [4, 1, 3]
    assert start().project.labels.categories.paths == ["billing", "delivery"]


def test_a_journal_of_the_first_release_opens_whole_and_goes_on(start, labels_of, tmp_path):
    shutil.copy(FROZEN / "single.csv.labels.jsonl", tmp_path)
    sitting = start(FROZEN_TEXTS, output="single.csv")
    assert labels_of(sitting) == ["delivery", "delivery", "delivery", "billing", "delivery", "colis égaré", None, None]
    assert next_card(sitting.project).row.row == 7
    assert card_of(sitting.project, 1).row.flag == "the file says billing"  # it cannot know which came later
    sitting.project.undo()
    sitting.project.label([7], ["delivery"])
    assert labels_of(start(FROZEN_TEXTS, output="single.csv"))[4:] == ["billing", "colis égaré", None, "delivery"]


def test_a_multi_label_journal_of_the_first_release_opens_whole(start, labels_of, tmp_path):
    shutil.copy(FROZEN / "multi.csv.labels.jsonl", tmp_path)
    both = ["delivery", "billing"]
    sitting = start(FROZEN_TEXTS, output="multi.csv", multi_label=";")
    assert labels_of(sitting) == [both, ["billing"], both, None, None, None, [], ["damage"]]
    with pytest.raises(InputError, match="--multi-label"):
        start(FROZEN_TEXTS, output="multi.csv")


@pytest.mark.parametrize("at_first", ["", "billing"])
def test_a_later_correction_in_the_file_wins_and_is_shown(start, labels_of, at_first):
    start(labels={"Courier lost it": at_first}).project.label([5], ["delivery"])
    same = start(labels={"Courier lost it": at_first.upper()})
    assert (labels_of(same)[5], status_of(same.project)["clashes"]) == ("delivery", 0)

    corrected = start(labels={"Courier lost it": "claims"})
    assert (labels_of(corrected)[5], status_of(corrected.project)["clashes"]) == ("claims", 1)
    assert card_of(corrected.project, 5).row.flag == "corrected in the file; on this page it was delivery"
    corrected.project.label([5], ["delivery"])
    again = start(labels={"Courier lost it": "claims"})
    assert (labels_of(again)[5], status_of(again.project)["clashes"]) == ("delivery", 0)


def test_a_second_sitting_on_one_output_is_refused_until_the_first_ends(start, open_bench, table, tmp_path):
    first, bench = start(), open_bench()
    with pytest.raises(InputError, match="in use by another"):
        bench.open_file(table(), tmp_path / "out.csv")
    first.close()
    assert bench.open_file(table(), tmp_path / "out.csv")


def test_a_line_cut_short_by_a_crash_costs_no_other(tmp_path):
    path, steps = tmp_path / "journal", [Step("label", "Saved", [(("a}",), [text])]) for text in "xyz"]
    Journal(path).add(steps[0])
    line = path.read_bytes()
    for cut in range(0, len(line) - 1, 3):
        path.write_bytes(line + line[:cut])
        Journal(path).add(steps[2])
        assert Journal(path).steps == steps[::2]


def test_another_file_is_not_taken_for_a_journal(tmp_path):
    (tmp_path / "journal").write_text("my notes\n")
    with pytest.raises(InputError, match="Line 1"):
        Journal(tmp_path / "journal")


def test_a_label_that_cannot_reach_the_disk_counts_neither_now_nor_later(start, labels_of, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    sitting = start()
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        sitting.project.label([0], ["delivery"])
    assert labels_of(sitting)[0] is None
    sitting.project.label([4], ["billing"])
    assert labels_of(start())[::4] == [None, "billing"]


def test_what_was_undone_can_be_redone_until_something_else_is_done(start, labels_of):
    project = (sitting := start()).project
    project.label([4, 5], ["billing"])
    project.label([1, 5], None)
    project.undo(), project.undo(), project.redo()
    assert labels_of(sitting) == [None, "billing", None, None, "billing", "billing"]
    project.skip(0)
    with pytest.raises(InputError, match="nothing to redo"):
        project.redo()


@pytest.mark.parametrize(
    ("row", "categories"),
    [
        (-1, ["a"]),
        (6, ["a"]),
        (3, ["a"]),
        (0, []),
        (0, ["a", "b"]),
        (0, [" "]),
        (0, ["\u200d"]),
        (0, ["a\x1b"]),
        (0, ["a >"]),
    ],
)
def test_a_bad_label_is_refused_and_not_saved(start, row, categories):
    project = start().project
    with pytest.raises(InputError):
        project.label([row], categories, may_add=True)
    assert not project.labels.journal.path.exists()


def test_a_category_is_made_only_on_purpose(start):
    with pytest.raises(InputError, match="no category 'bill'"):
        start().project.label([0], ["bill"])


@pytest.mark.parametrize("name", ["👩\u200d⚕️ staff", "نرم\u200cافزار", "🏴\U000e0067\U000e0062\U000e007f"])
def test_a_name_may_have_joiners(start, labels_of, name):
    start().project.label([0], [name], may_add=True)
    assert labels_of(start())[0] == name
