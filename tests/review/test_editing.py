import random

import pytest

from sortal.annotation.status import status_of
from sortal.codebook import Category, Codebook
from sortal.errors import InputError


def edit(sitting, verb, *arguments):
    return sitting.project.edit(lambda editor: getattr(editor, verb)(*arguments))


def book_of(sitting):
    return sitting.project.labels.categories.codebook()


def test_labels_of_the_page_and_of_the_file_follow_a_renamed_and_nested_category(start, labels_of):
    sitting = start()
    sitting.project.label([4], ["billing"])
    edit(sitting, "add", Codebook(["Money"]))
    edit(sitting, "change", "billing", Category("Invoices", "Bills", ["A wrong sum"], ["VAT"], parent="money"))
    edit(sitting, "change", "Money", Category("MONEY"))
    for each in (sitting, start()):
        assert labels_of(each)[1::3] == ["MONEY > Invoices"] * 2
        assert book_of(each)["MONEY > Invoices"] == Category("Invoices", "Bills", ["A wrong sum"], ["VAT"], "MONEY")
    counts = [(each["path"], each["labelled"]) for each in status_of(sitting.project)["categories"]]
    assert counts == [("delivery", 0), ("MONEY", 2), ("MONEY > Invoices", 2)]


def test_a_merge_joins_labels_examples_and_subcategories(start, labels_of):
    sitting = start(multi_label=";", labels={})
    edit(
        sitting, "add", Codebook([Category("billing > Late", examples="a"), Category("delivery > late", examples="b")])
    )
    edit(sitting, "add", Codebook(["billing > Cards"]))
    sitting.project.label([0], ["billing > Late", "delivery > late"])
    sitting.project.label([4], ["billing > Cards"])
    edit(sitting, "merge", "billing", "delivery")
    assert labels_of(sitting)[::4] == [["delivery > late"], ["delivery > Cards"]]
    assert book_of(sitting).paths == ["delivery", "delivery > late", "delivery > Cards"]
    assert book_of(sitting)["delivery > late"].examples == ["b", "a"]


def test_the_rows_of_a_removed_category_are_open_again_even_if_its_name_returns(start, labels_of):
    sitting = start()
    edit(sitting, "remove", "billing")
    edit(sitting, "add", Codebook(["billing"]))
    assert labels_of(sitting)[1] is None
    assert sitting.project.labels.is_open[1]


def test_a_split_keeps_the_labels_but_asks_for_finer_ones(start, labels_of):
    labels = (sitting := start()).project.labels
    edit(sitting, "add", Codebook(["invoices", "cards"]), "billing")
    assert (labels_of(sitting)[1], labels.is_open[1], labels.is_read[1]) == ("billing", True, False)
    sitting.project.label([1], ["billing"])
    assert (labels.is_open[1], labels.is_read[1]) == (False, True)


@pytest.mark.parametrize(
    "act",
    [
        lambda sitting: edit(sitting, "change", "cards", Category("cards", parent="billing")),
        lambda sitting: edit(sitting, "add", Codebook(["cards"]), "billing"),
        lambda sitting: sitting.project.label([4], ["billing > cards"], may_add=True),
    ],
)
def test_a_category_that_gets_a_single_part_does_not_lose_its_rows_to_it(start, tmp_path, act):
    sitting = start(categories="billing,delivery,cards", fits=True)
    assert "are now in “billing > billing”" in act(sitting)
    assert sitting.project.refitter.caught_up().learned.columns["predicted"][1] == "billing > billing"
    (book := book_of(sitting)).save(tmp_path / "book.csv")
    sitting.project.undo()
    assert book_of(sitting).paths == ["billing", "delivery", "cards"]
    sitting.project.redo()
    assert book_of(sitting) == book_of(start(categories="billing,delivery,cards")) == book
    assert book_of(start(categories=str(tmp_path / "book.csv"))) == book
    corrected = start(categories="billing,delivery,cards", labels={"Courier lost it": "billing > cards"})
    assert {*book_of(corrected).paths} == {*book.paths}


def test_a_saved_codebook_can_replace_the_first_and_its_later_edits_win(start, labels_of, tmp_path):
    sitting = start()
    edit(sitting, "change", "billing", Category("Money", "Bills", ["A wrong sum"]))
    book = book_of(sitting)
    book["Money"].description = "Typed in Excel"
    book.save(tmp_path / "book.csv")
    again = start(categories=str(tmp_path / "book.csv"))
    assert (book_of(again), labels_of(again)[1]) == (book, "Money")


def test_the_catch_all_stays_so_under_another_name(start):
    sitting = start(other="Misc")
    edit(sitting, "change", "misc", Category("The rest"))
    assert sitting.project.refitter.snapshot().other == "The rest"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("change", "billing", Category("Delivery")), "Merge the two"),
        (("change", "billing", Category("x", parent="billing")), "into itself"),
        (("change", "billing", Category("a;b")), "between categories"),
        (("merge", "billing", "billing"), "into itself"),
        (("remove", "nothing"), "no category"),
        (("add", Codebook(["BILLING"])), "already"),
        (("add", Codebook([" > ".join("abcdefghijklm")])), "levels"),
    ],
)
def test_an_impossible_edit_is_refused(start, arguments, message):
    with pytest.raises(InputError, match=message):
        edit(start(multi_label=";"), *arguments)


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_steps_replays_the_same_and_can_be_undone(start, labels_of, seed):
    def state(sitting):
        return labels_of(sitting), book_of(sitting), sitting.project.labels.is_open.tolist()

    draw, sitting = random.Random(seed), start(multi_label=";")
    states = [state(sitting)]
    while len(states) < 25:
        paths = book_of(sitting).paths or ["gone"]
        path, other, name = draw.choice(paths), draw.choice(paths), draw.choice("abcAB")
        try:
            match draw.randrange(8):
                case 0 | 1:
                    edit(sitting, "add", Codebook([name]), draw.choice([None, path]))
                case 2 | 3:
                    edit(sitting, "change", path, Category(name, str(len(states)), parent=draw.choice([None, other])))
                case 4:
                    edit(sitting, *draw.choice([("merge", path, other), ("merge", other, path), ("remove", path)]))
                case _:
                    sitting.project.label(draw.sample(range(6), 2), [path, other])
        except InputError:
            continue
        states.append(state(sitting))
    sitting = start(multi_label=";")
    while states:
        assert state(sitting) == states.pop()
        if states:
            sitting.project.undo()
