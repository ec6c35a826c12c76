"""Measure how far confidence and review notes can be trusted, on the few-label suite, with one draw of labels.

python -m scripts.measure_trust [SET ...]
"""

import sys

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.harness import suite_rows
from sortal import ConceptClassifier

SETS = ["agnews", "banking77", "newsgroups", "ohsumed", "reuters", "snippets", "trec"]
ALL = 10**9


def columns(rows, shots=ALL):
    """Texts, true labels, and the labels that a fit may see."""
    visible = [row["label"] if shots == ALL or int(row["rank0"]) < shots else None for row in rows]
    return [row["text"] for row in rows], np.array([row["label"] for row in rows]), visible


def calibration_error(confidence, right):
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def surest_half_error_share(confidence, right):
    surest = np.argsort(-confidence)[: len(right) // 2]
    return (1 - right[surest].mean()) / (1 - right.mean())


def confidence_figures(pool, test, names, shots):
    texts, truth, visible = columns(pool, shots)
    model = ConceptClassifier(names)
    own = model.fit_answer(texts, visible)
    test_texts, test_truth, _ = columns(test)
    new = model.model_.answer(test_texts)
    judged = {"new": (new.confidence, model.classes_[new.category] == test_truth)}
    if shots != ALL:
        blank = np.array([label is None for label in visible])
        judged["own"] = own.confidence[blank], (model.classes_[own.category] == truth)[blank]
    setting = "all" if shots == ALL else shots
    figures = {f"calibration error, {setting}, {rows}": calibration_error(*pair) for rows, pair in judged.items()}
    if shots == 5:
        figures |= {f"surest half's errors, {rows}": surest_half_error_share(*pair) for rows, pair in judged.items()}
    return figures


def novelty_figures(pool, test, names):
    kept = set(np.random.default_rng(0).permutation(names)[round(len(names) / 4) :].tolist())
    texts, _, visible = columns([row for row in pool if row["label"] in kept], 20)
    test_texts, test_truth, _ = columns(test)
    confidence = ConceptClassifier(sorted(kept)).fit(texts, visible).model_.answer(test_texts).confidence
    return {"left-out categories, ROC area": roc_auc_score([label in kept for label in test_truth], confidence)}


def wrong_label_figures(pool, names, shots):
    texts, _, visible = columns(pool, shots)
    random, labelled = np.random.default_rng(0), [row for row, label in enumerate(visible) if label]
    swapped = set(random.choice(labelled, len(labelled) // 10, replace=False).tolist())
    for row in swapped:
        visible[row] = str(random.choice([name for name in names if name != visible[row]]))
    reviews = ConceptClassifier(names).fit_answer(texts, visible).review.tolist()
    flagged = {row for row in labelled if reviews[row]}
    setting, found = "all" if shots == ALL else shots, len(flagged & swapped)
    return {
        f"swapped labels flagged, {setting}": found / len(swapped),
        f"flags that are right, {setting}": found / max(len(flagged), 1),
    }


def measure(name):
    pool, test = suite_rows(name, "pool"), suite_rows(name, "test")
    names = sorted({row["label"] for row in pool})
    parts = [confidence_figures(pool, test, names, shots) for shots in (0, 5, ALL)]
    parts += [novelty_figures(pool, test, names), *(wrong_label_figures(pool, names, shots) for shots in (20, ALL))]
    return {what: figure for part in parts for what, figure in part.items()}


if __name__ == "__main__":
    sets = sys.argv[1:] or SETS
    results = [measure(name) for name in sets]
    print(f"| | {' | '.join(sets)} | mean | median |\n{'|---' * (len(sets) + 3)}|")
    for what in results[0]:
        figures = [result[what] for result in results]
        print(f"| {what} |", *(f"{figure:.2f} |" for figure in [*figures, np.mean(figures), np.median(figures)]))
