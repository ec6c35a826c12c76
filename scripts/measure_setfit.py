"""SetFit on the real tables, as a peer: `python scripts/measure_setfit.py [--labels 30] [TABLE ...]`.

It needs `pip install setfit`, which brings torch, so run it in an environment of its own. It follows the protocol of
../shared/tables: the first rows are labelled, and those after the first 300 are scored. SetFit has MiniLM, its usual
settings and 20 pair iterations, and each category's name is one more example. Its head is scored with its own penalty,
and again with a light one, which suits few labels better.
"""

import argparse
import csv
import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score

TABLES = Path(__file__).parents[2] / "shared/tables/single"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SCORED_FROM, PAIR_ITERATIONS = 300, 20


def fitted(model, texts, labels, callbacks=None):
    """`model`, trained in place."""
    with TemporaryDirectory() as folder:
        quiet = {"output_dir": folder, "save_strategy": "no", "report_to": "none", "show_progress_bar": False}
        arguments = TrainingArguments(num_iterations=PAIR_ITERATIONS, **quiet)
        examples = Dataset.from_dict({"text": texts, "label": labels})
        Trainer(model, arguments, train_dataset=examples, callbacks=callbacks).train()
    return model


def score(table, labelled):
    with gzip.open(TABLES / f"{table}.csv.gz", "rt", encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
    names = sorted(set(labels))
    shown, answers, truth = texts[:labelled] + names, labels[:labelled] + names, labels[SCORED_FROM:]
    model = fitted(SetFitModel.from_pretrained(MINILM), shown, answers)
    vectors = model.encode(texts[SCORED_FROM:])
    for head in model.model_head, LogisticRegression(C=100, max_iter=1000).fit(model.encode(shown), answers):
        given = head.predict(vectors)
        yield from (100 * accuracy_score(truth, given), 100 * f1_score(truth, given, labels=names, average="macro"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE")
    parser.add_argument("--labels", type=int, default=30)
    given, figures = parser.parse_args(), []
    print("| Table | Accuracy | Macro-F1 | Accuracy, light penalty | Macro-F1, light penalty |")
    for table in given.tables or sorted(path.name.removesuffix(".csv.gz") for path in TABLES.glob("*.csv.gz")):
        figures.append(list(score(table, given.labels)))
        print(f"| {table} |", *(f"{figure:.1f} |" for figure in figures[-1]), flush=True)
    print("| mean |", *(f"{figure:.1f} |" for figure in np.mean(figures, 0)))


if __name__ == "__main__":
    main()
