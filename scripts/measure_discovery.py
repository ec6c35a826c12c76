"""How well found themes agree with people's categories: `python -m scripts.measure_discovery [--known]`.

The themes are given to the default classifier, and its answers are compared with each table's labels by adjusted
mutual information. With BERTOPIC_PYTHON set, BERTopic's topics are compared too. With --known, it measures instead
what `discover` proposes when it is given only half of a table's categories.
"""

import argparse

import numpy as np
import polars as pl
from sklearn.metrics import adjusted_mutual_info_score

import sortal
from benchmarks.discovery import bertopic
from benchmarks.harness import SHARED


def sorted_by(book, texts):
    return [str(answer.category) for answer in sortal.ConceptClassifier(book).fit_explain(texts)]


def agreement(tables):
    peer = bertopic({name: texts for name, (texts, _) in tables.items()}) or {}
    for name, (texts, labels) in tables.items():
        book = sortal.discover(texts)
        answers = {"sortal": sorted_by(book, texts), "names alone": sorted_by(book.paths, texts), **peer.get(name, {})}
        yield name, {way: adjusted_mutual_info_score(labels, given) for way, given in answers.items()}


def gaps(tables):
    """Every other category is withheld. Rows are then sorted among the rest and the new themes."""
    for name, (texts, labels) in tables.items():
        known = sorted(set(labels))[::2]
        is_new = ~np.isin(sorted_by([*known, *sortal.discover(texts, known=known)], texts), known)
        withheld = ~np.isin(labels, known)
        yield name, {"withheld rows in new themes": is_new[withheld].mean(), "other rows": is_new[~withheld].mean()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--known", action="store_true")
    measure = gaps if parser.parse_args().known else agreement
    paths = sorted((SHARED / "tables/single").glob("*.csv.gz"))
    frames = {path.name.removesuffix(".csv.gz"): pl.read_csv(path, infer_schema=False) for path in paths}
    rows = []
    for name, figures in measure({name: (f["text"].to_list(), f["label"].to_list()) for name, f in frames.items()}):
        if not rows:
            print(f"| Table | {' | '.join(figures)} |\n{'|---' * (1 + len(figures))}|")
        rows.append(100 * np.array(list(figures.values())))
        print(f"| {name} | {' | '.join(f'{each:.1f}' for each in rows[-1])} |", flush=True)
    print(f"| mean | {' | '.join(f'{each:.1f}' for each in np.mean(rows, axis=0))} |")
