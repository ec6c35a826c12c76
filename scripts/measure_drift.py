"""How often `predict` says that texts have changed: `python -m scripts.measure_drift [--encoder none]`."""

import argparse

import numpy as np
import polars as pl

import sortal
from benchmarks.harness import SHARED

LABELS, SIZES = 100, (50, 200)


def measure(tables, encoder):
    """For a model of half of each table: whether it speaks on rows of the other half, and of each other table."""
    same, other = [], []
    for name, table in tables.items():
        learned = len(table) // 2
        labels = table["label"][:LABELS].to_list() + [None] * (learned - LABELS)
        classifier = sortal.ConceptClassifier(sorted(set(table["label"])), encoder=encoder)
        model = classifier.fit(table["text"][:learned], labels).model_
        for size in SIZES:
            starts = range(learned, len(table) - size + 1, size)
            same += [(size, bool(model.drift(table["text"].slice(start, size)))) for start in starts]
            other += [(size, bool(model.drift(tables[each]["text"].tail(size)))) for each in tables if each != name]
    return np.array(same), np.array(other)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="auto")
    encoder = parser.parse_args().encoder
    paths = sorted((SHARED / "tables/single").glob("*.csv.gz"))
    results = measure(
        {path.name: pl.read_csv(path, infer_schema=False) for path in paths}, None if encoder == "none" else encoder
    )
    print("| New rows | Speaks on the same source | Speaks on another source |\n|---|---|---|")
    for size in SIZES:
        spoken = [each[each[:, 0] == size, 1] for each in results]
        print(f"| {size} | {' | '.join(f'{each.sum()} of {len(each)}' for each in spoken)} |")
