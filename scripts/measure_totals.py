"""How often the report's range holds a category's true total: `python -m scripts.measure_totals`."""

import numpy as np

import sortal
from benchmarks.classifier import SUITE
from benchmarks.harness import suite_rows
from sortal.evaluation.evaluation import Evaluation
from sortal.evaluation.totals import category_totals
from sortal.text.strings import Strings

ROWS = 1_000
LABELS = (0, 30, 200)


def measure(name, count):
    """The share of the set's categories whose range holds, and the ranges' width over the mean total."""
    pool = suite_rows(name, "pool")
    rows = [pool[at] for at in np.random.default_rng(0).permutation(len(pool))[:ROWS]]
    texts, categories = Strings.of(row["text"] for row in rows), sorted({row["label"] for row in pool})
    labels = [row["label"] if place < count else None for place, row in enumerate(rows)]
    classifier = sortal.ConceptClassifier(categories)
    evaluation = Evaluation(classifier, texts, labels)
    low, high = category_totals(categories, classifier.fit_answer(texts, labels), evaluation).ranges
    truth = np.array([sum(row["label"] == category for row in rows) for category in categories])
    return np.mean((low <= truth) & (truth <= high)), (high - low).mean() / truth.mean()


if __name__ == "__main__":
    print("| Random labels | Ranges that hold | In the worst set | Width, over the mean total |\n|---|---|---|---|")
    for count in LABELS:
        holding, widths = np.array([measure(name, count) for name in SUITE]).T
        worst = f"{holding.min():.0%} ({SUITE[holding.argmin()]})"
        print(f"| {count} | {holding.mean():.0%} | {worst} | {widths.mean():.2f} |", flush=True)
