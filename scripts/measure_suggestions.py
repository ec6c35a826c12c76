"""Labelling what `suggest` picks against labelling at random: `python -m scripts.measure_suggestions [SET ...]`.

From names only, 5 labels per category on average are added in ten rounds. Accuracy is on the test texts.
"""

import sys

import numpy as np

import sortal
from benchmarks.classifier import SUITE, split_of

PER_CATEGORY, ROUNDS, RANDOM_DRAWS = 5, 10, 3


def measure(name):
    """Accuracy with names only, with random labels, and with half and all as many suggested ones."""
    split = split_of(name)
    categories, count = sorted(set(split.labels)), len(split.texts)
    budget = PER_CATEGORY * len(categories)

    def fitted(rows):
        labels = [split.labels[row] if row in rows else None for row in range(count)]
        return sortal.ConceptClassifier(categories).fit(split.texts, labels)

    def accuracy(model):
        return split.accuracy(model.predict(split.test_texts))

    labelled = set()
    model = fitted(labelled)
    curve = [accuracy(model)]
    for done in range(1, ROUNDS + 1):
        rest = [row for row in range(count) if row not in labelled]
        picks = model.suggest([split.texts[row] for row in rest], budget * done // ROUNDS - len(labelled))
        labelled.update(rest[pick] for pick in picks)
        model = fitted(labelled)
        curve.append(accuracy(model))
    draws = (set(np.random.default_rng(seed).permutation(count)[:budget]) for seed in range(RANDOM_DRAWS))
    return curve[0], np.mean([accuracy(fitted(rows)) for rows in draws]), curve[ROUNDS // 2], curve[-1]


def show(name, figures):
    print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    print("| Set | Names only | Random | Suggested, half as many | Suggested |\n|---|---|---|---|---|")
    results = []
    for name in sys.argv[1:] or SUITE:
        results.append(measure(name))
        show(name, results[-1])
    show("Mean", np.mean(results, axis=0))
