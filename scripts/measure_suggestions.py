"""Labelling what `suggest` picks against labelling at random: `python -m scripts.measure_suggestions [SET ...]`.

From names only, 5 labels per category on average are added in a few rounds, but at least 30 and at most 200.
A set of the suite is learned on 1,000 texts of its pool, and scored on 500 test texts. A table is learned on all its
rows, gets its labels among the first half, and is scored on the second.
"""

import sys
from typing import NamedTuple

import numpy as np
import polars as pl

import sortal
from benchmarks.classifier import SUITE, split_of
from benchmarks.harness import SHARED

PER_CATEGORY, FEWEST, MOST = 5, 30, 200
ROUNDS, RANDOM_DRAWS = 4, 3
POOL, TESTED = 1_000, 500
KINDS = ("single", "other", "tree", "multi", "languages")
TABLES = {path.name.split(".")[0]: path for kind in KINDS for path in sorted((SHARED / "tables" / kind).glob("*.gz"))}


class Task(NamedTuple):
    """Only the first texts, which have `labels`, can be asked about."""

    texts: list
    labels: list
    test_texts: list
    test_labels: list


def task_of(name):
    if name in SUITE:
        split, random = split_of(name), np.random.default_rng(0)
        pool, test = random.permutation(len(split.texts))[:POOL], random.permutation(len(split.test_texts))[:TESTED]
        return Task(
            *([column[row] for row in rows] for column, rows in zip(split, (pool, pool, test, test), strict=True))
        )
    table = pl.read_csv(TABLES[name], infer_schema=False)
    texts, half = table["text"].to_list(), len(table) // 2
    labels = (table["label"].str.split("; ") if TABLES[name].parent.name == "multi" else table["label"]).to_list()
    return Task(texts, labels[:half], texts[half:], labels[half:])


def score(given, truth):
    """Micro-F1 in percent, which is the accuracy where each text has one category."""
    given, truth = ([set(each) if isinstance(each, list) else {each} for each in part] for part in (given, truth))
    return 200 * sum(len(a & b) for a, b in zip(given, truth, strict=True)) / sum(map(len, given + truth))


def measure(name):
    """The number of labels, and the score with names only, with random labels, and with suggested ones."""
    task = task_of(name)
    is_multi = isinstance(task.labels[0], list)
    categories = sorted({each for label in task.labels + task.test_labels for each in (label if is_multi else [label])})
    budget = min(max(PER_CATEGORY * len(categories), FEWEST), MOST)

    def fitted(rows):
        labels = [task.labels[row] if row in rows else None for row in range(len(task.texts))]
        return sortal.ConceptClassifier(categories, multi_label=is_multi).fit(task.texts, labels)

    def scored(model):
        return score(model.predict(task.test_texts), task.test_labels)

    labelled = set()
    from_names = scored(model := fitted(labelled))
    for done in range(1, ROUNDS + 1):
        rest = [row for row in range(len(task.labels)) if row not in labelled]
        picks = model.suggest([task.texts[row] for row in rest], budget * done // ROUNDS - len(labelled))
        labelled.update(rest[pick] for pick in picks)
        model = fitted(labelled)
    draws = (set(np.random.default_rng(seed).permutation(len(task.labels))[:budget]) for seed in range(RANDOM_DRAWS))
    return budget, from_names, np.mean([scored(fitted(rows)) for rows in draws]), scored(model)


def show(name, count, from_names, random, suggested):
    print(
        f"| {name} | {count} | {from_names:.1f} | {random:.1f} | {suggested:.1f} | {suggested - random:+.1f} |",
        flush=True,
    )


if __name__ == "__main__":
    print("| Set | Labels | Names only | Random | Suggested | Difference |\n|---|---|---|---|---|---|")
    results = []
    for name in sys.argv[1:] or [*SUITE, *TABLES]:
        results.append(measure(name))
        show(name, *results[-1])
    show("Mean", "", *np.mean(results, axis=0)[1:])
