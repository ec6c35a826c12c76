"""How often a summary's range holds a category's true share: `python -m scripts.measure_totals [--refits N]`.

Without --refits, each table gets one fit, on 100 labelled rows that are then set aside. Its guesses for the other
rows never saw their labels, so they can serve for any number of draws. With it, each draw makes its own fits, as
`sortal summary` does.
"""

import argparse

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator

import sortal
from benchmarks.harness import SHARED
from sortal.evaluation.intervals import wilson
from sortal.reports.summaries import summarise
from sortal.tables.columns import texts_of
from sortal.tables.table import Table

LABELS, DRAWS = 100, 100


class Replay(BaseEstimator):
    """Gives the probabilities that `fitted` once gave."""

    def __init__(self, classes, chances, categories=None):
        self.classes, self.chances, self.categories = classes, chances, categories
        self.classes_ = classes

    def __sklearn_clone__(self):
        return self

    def fit(self, texts, labels):
        return self

    def predict_proba(self, texts):
        return np.array([self.chances[text] for text in texts])


def sorted_once(table):
    """The rows after the first LABELS, with a guess for each, and an estimator that repeats those guesses."""
    texts = texts_of(Table.of("", table), ["text"]).str.head(2_000).to_list()
    labels = table["label"][:LABELS].to_list() + [None] * (len(table) - LABELS)
    fitted = sortal.ConceptClassifier(sorted(set(table["label"]))).fit(texts, labels)
    chances = fitted.predict_proba(texts)
    guesses = table.with_columns(
        predicted=pl.Series(fitted.classes_[chances.argmax(1)].tolist()), confidence=chances.max(1)
    )
    return guesses[LABELS:], Replay(fitted.classes_, dict(zip(texts, chances, strict=True)))


def at_random(table, random):
    return random.permutation(len(table))[:LABELS]


def evenly(table, random):
    shuffled = table.with_row_index()[random.permutation(len(table))]
    return shuffled.group_by("label").head(LABELS // table["label"].n_unique())["index"].to_numpy()


def hardest(table, random):
    return np.argsort(table["confidence"].to_numpy() + 0.1 * random.random(len(table)))[:LABELS]


def one_draw(table, rows, estimator):
    """None if no range is claimed; or else the sums over categories of the figures that `line` prints."""
    known = pl.int_range(pl.len()).is_in(rows.tolist())
    sheet = table.with_columns(
        label=pl.when(known).then("label"), predicted=pl.when(known).then("label").otherwise("predicted")
    )
    summary = summarise(sheet, estimator=estimator)
    if not summary.is_corrected:
        return None
    truth = table["label"].value_counts(normalize=True, name="truth").rename({"label": "category"})
    both = summary.table.join(truth, "category")
    true, share, low, high, count = both["truth", "share", "share_low", "share_high", "count"].to_numpy().T
    alone = np.array([(table["label"].gather(rows) == name).mean() for name in both["category"]])
    ends = wilson(alone, len(rows))
    errors = [abs(each - true) for each in (share, alone, count / len(table))]
    return np.sum([np.ones(len(true)), (low <= true) & (true <= high), high - low, ends[1] - ends[0], *errors], axis=1)


def line(name, draws):
    claimed = [draw for draw in draws if draw is not None]
    count, *sums = np.sum(claimed, axis=0) if claimed else np.full(7, np.nan)
    holding, *points = (f"{100 * each / count:.1f}" for each in sums)
    print(f"| {name} | {len(claimed)} of {len(draws)} | {holding}% | {' | '.join(points)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refits", type=int, metavar="N", help="so many draws for each table, each with its own fits")
    refits = parser.parse_args().refits
    print("| Labels | Draws with ranges | Ranges that hold | Width | Labels alone | Error | Labels alone | As sorted |")
    print("|---|---|---|---|---|---|---|---|")
    results = {at_random: [], evenly: [], hardest: []}
    for path in sorted((SHARED / "tables/single").glob("*.csv.gz")):
        table, estimator = sorted_once(pl.read_csv(path, infer_schema=False))
        counts = {at_random: refits} if refits else {at_random: DRAWS, evenly: DRAWS // 10, hardest: DRAWS // 10}
        for pick, count in counts.items():
            random = np.random.default_rng(0)
            results[pick] += [one_draw(table, pick(table, random), None if refits else estimator) for _ in range(count)]
        line(f"at random, {path.name.removesuffix('.csv.gz')}", results[at_random][-counts[at_random] :])
    for pick, draws in results.items():
        if draws:
            line(pick.__name__.replace("_", " "), draws)
