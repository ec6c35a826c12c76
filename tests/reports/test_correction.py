"""Corrected shares, on made-up sortings whose truth is known."""

import numpy as np
import polars as pl
import pytest

import sortal
from sortal.evaluation.intervals import wilson
from sortal.reports.summaries import Question, summarise

NAMES = np.array(["billing", "delivery", "returns", "app"])


def sorting(seed, size=2000, names=NAMES):
    """A fifth of the rows are called billing whatever they are, so counting the guesses is biased."""
    random = np.random.default_rng(seed)
    truth = random.choice(names, size, p=[0.2, 0.5, 0.22, 0.08])
    predicted = np.where(random.random(size) < 0.2, names[0], truth)
    return pl.DataFrame({"truth": truth, "predicted": predicted, "Region": random.choice(["North", "South"], size)})


def labelled(frame, which):
    return frame.with_columns(label=pl.when(which).then("truth"))


def first(count):
    return pl.int_range(pl.len()) < count


def with_truth(frame, by=()):
    truth = (
        frame.group_by(*by, category="truth")
        .len()
        .with_columns(true=pl.col("len") / pl.sum("len").over(by or pl.lit(0)))
    )
    return sortal.summary(frame.drop("truth"), by=by).join(truth, [*by, "category"])


def test_ranges_hold_and_are_narrower_than_those_of_the_labels_alone():
    table = pl.concat(with_truth(labelled(sorting(seed), first(100))) for seed in range(60))
    assert table["true"].is_between(table["share_low"], table["share_high"]).mean() >= 0.93
    low, high = wilson(table["true"].to_numpy(), 100)
    assert (table["share_high"] - table["share_low"]).mean() < 0.85 * (high - low).mean()
    billing = table.filter(category="billing")
    assert billing["share"].mean() == pytest.approx(0.2, abs=0.015) and billing["count"].mean() / 2000 > 0.33


def test_groups_add_up_to_the_corrected_whole_and_have_ranges_only_with_labels_enough():
    frame = labelled(sorting(0), first(200))
    whole, groups = with_truth(frame), with_truth(frame, ["Region"])
    draws = pl.concat(with_truth(labelled(sorting(seed), first(200)), ["Region"]) for seed in range(30))
    assert draws["true"].is_between(draws["share_low"], draws["share_high"]).mean() >= 0.93
    assert groups.group_by("Region").agg(pl.sum("share"))["share"].to_numpy() == pytest.approx(1)
    rows = (
        groups.with_columns(rows=pl.col("share") * pl.sum("count").over("Region"))
        .group_by("category")
        .agg(pl.sum("rows"))
    )
    assert rows.sort("category")["rows"].to_numpy() / 2000 == pytest.approx(whole.sort("category")["share"].to_numpy())
    assert with_truth(labelled(sorting(0), first(40)), ["Region"])["share_low"].null_count() == 8


def test_a_corrected_parent_is_the_sum_of_its_children():
    frame = labelled(sorting(1, names=np.array(["A > x", "A > y", "B > x", "B > y"])), first(100))
    shares = dict(sortal.summary(frame)["category", "share"].rows())
    assert shares["A"] == pytest.approx(shares["A > x"] + shares["A > y"], abs=1e-4)
    assert shares["A"] + shares["B"] == pytest.approx(1)


def test_weights_count_in_the_correction():
    frame = labelled(sorting(2), first(400)).with_columns(W=1 + 3 * (pl.col("truth") == "app"))
    true = frame.filter(truth="app")["W"].sum() / frame["W"].sum()
    app = sortal.summary(frame, weight="W").row(by_predicate=pl.col("category") == "app", named=True)
    assert 0.15 < app["share_low"] < true < app["share_high"]


@pytest.mark.parametrize(
    ("which", "reason"),
    [
        (pl.int_range(pl.len()).over("truth") < 25, "each category has about as many"),
        (first(400) & pl.col("truth").is_in(["returns", "billing"]), "about other things"),
        (first(200) & (pl.col("Region") == "North"), "unevenly over Region"),
        (first(10), "Too few rows"),
        (first(0), "No row has a label"),
    ],
)
def test_no_range_is_claimed_without_a_random_sample(which, reason):
    summary = summarise(labelled(sorting(0), which), Question(by=["Region"]))
    assert reason in summary.reliability and "share_low" not in summary.table.columns


def test_answers_that_have_seen_the_labels_are_not_taken_for_guesses():
    frame = labelled(sorting(0), first(100)).with_columns(predicted=pl.coalesce("label", "predicted"))
    billing = with_truth(frame).row(by_predicate=pl.col("category") == "billing", named=True)
    assert billing["share_low"] < billing["true"] < billing["share_high"] < billing["count"] / 2000


def test_new_fits_narrow_the_ranges_where_the_labels_have_replaced_the_guesses():
    words = {"billing": "invoice charge", "delivery": "parcel courier", "returns": "send back", "app": "screen crash"}
    frame = labelled(sorting(0, 300), first(60)).with_columns(predicted=pl.coalesce("label", "predicted"))
    texts = pl.format("About the {} of order {}", pl.col("truth").replace(words), pl.int_range(pl.len()))
    estimator = sortal.ConceptClassifier(list(words), thesaurus=None, encoder=None)
    refitted, alone = summarise(frame.with_columns(text=texts), estimator=estimator).table, sortal.summary(frame)
    widths = [(each["share_high"] - each["share_low"]).mean() for each in (refitted, alone)]
    assert widths[0] < 0.7 * widths[1]
    assert refitted.filter(category="delivery")["share"].item() == pytest.approx(
        (frame["truth"] == "delivery").mean(), abs=0.03
    )
