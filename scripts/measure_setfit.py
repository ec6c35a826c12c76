"""SetFit on the real tables, as a peer: `python scripts/measure_setfit.py [--labels 30] [TABLE ...]`.

It needs `pip install setfit`, which brings torch, so run it in an environment of its own. It follows the protocol of
../shared/tables: the first rows are labelled, and those after the first 300 are scored. SetFit has MiniLM, its usual
settings and 20 pair iterations, and each category's name is one more example.
"""

import argparse
import csv
import gzip
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments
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
    model = fitted(SetFitModel.from_pretrained(MINILM), texts[:labelled] + names, labels[:labelled] + names)
    given, truth = list(map(str, model.predict(texts[SCORED_FROM:]))), labels[SCORED_FROM:]
    return 100 * accuracy_score(truth, given), 100 * f1_score(truth, given, labels=names, average="macro")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE")
    parser.add_argument("--labels", type=int, default=30)
    given, figures = parser.parse_args(), []
    for table in given.tables or sorted(path.name.removesuffix(".csv.gz") for path in TABLES.glob("*.csv.gz")):
        start = time.process_time()
        figures.append(score(table, given.labels))
        print(
            "| {} | {:.1f} | {:.1f} | {:.0f} CPU s |".format(table, *figures[-1], time.process_time() - start),
            flush=True,
        )
    print("| mean | {:.1f} | {:.1f} | |".format(*np.mean(figures, 0)))


if __name__ == "__main__":
    main()
