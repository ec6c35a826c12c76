"""Accuracy with a teacher that replays a language model's recorded answers: `python -m scripts.measure_teacher`."""

import argparse
import runpy

import numpy as np
import polars as pl

import sortal
from benchmarks.harness import SHARED

TABLES = SHARED / "tables"


def figures(yardstick, path, budgets):
    """The rows that were not asked are the easier ones, so their accuracy with no row asked stands beside theirs."""
    texts, labels = yardstick["read"](path)
    scored = np.arange(len(texts)) >= yardstick["SCORED_FROM"]

    def outcome(budget):
        teacher = yardstick["RecordedTeacher"](sortal, path, budget)
        answers = sortal.ConceptClassifier(sorted(set(labels)), teacher=teacher, budget=budget).fit_explain(texts)
        given, confidence, source = zip(*((a.category, a.confidence, a.answered_by) for a in answers), strict=True)
        return np.equal(given, labels), np.array(confidence), np.equal(source, "teacher")

    outcomes = {budget: outcome(budget) for budget in {0, *budgets}}
    for budget in budgets:
        right, confidence, asked = outcomes[budget]
        yield {
            "budget": budget,
            "accuracy": 100 * right[scored].mean(),
            "gap": 100 * abs(confidence[scored].mean() - right[scored].mean()),
            "asked": 100 * right[scored & asked].mean() if budget else None,
            "not asked": 100 * right[scored & ~asked].mean(),
            "those at 0": 100 * outcomes[0][0][scored & ~asked].mean(),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budgets", nargs="+", type=int, default=[0, 100, 300], choices=range(301), metavar="N")
    budgets, yardstick = parser.parse_args().budgets, runpy.run_path(TABLES / "score.py")
    paths = [path for path in sorted(TABLES.glob("single/*.csv.gz")) if yardstick["record_of"](path).exists()]
    rows = [
        {"table": path.name.removesuffix(".csv.gz"), "settings chosen on it": place % 2 == 0, **row}
        for place, path in enumerate(paths)
        for row in figures(yardstick, path, budgets)
    ]
    frame, means = pl.DataFrame(rows), pl.col(pl.Float64).mean()
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=120, float_precision=1):
        print(frame)
        for groups in (["settings chosen on it", "budget"], ["budget"]):
            print(frame.group_by(groups).agg(means).sort(groups))


if __name__ == "__main__":
    main()
