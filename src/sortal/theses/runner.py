"""Running a study's trials, and scoring them into one table."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from sortal.evaluation.scores import Matches
from sortal.kernels import thread_count
from sortal.progress import track

Row = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """The right and the predicted categories of some texts.

    Both are one category per text, or both are bool (n_texts, n_categories). `facts` become columns of the results.
    """

    truth: Any
    predicted: Any
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    """One method trained and tested once. `settings` say which, and become columns of the results."""

    settings: Mapping[str, Any]
    run: Callable[[], Outcome]


def run_trials(trials: Sequence[Trial], categories: Sequence[str], n_jobs: int | None = None) -> pl.DataFrame:
    """A row per trial and category: its settings and facts, then the columns of `score`, then `seconds`."""

    def rows_of(trial: Trial) -> list[Row]:
        start = time.perf_counter()
        outcome = trial.run()
        seconds = time.perf_counter() - start
        return [{**trial.settings, **outcome.facts, **row, "seconds": seconds} for row in score(outcome, categories)]

    pool = ThreadPoolExecutor(thread_count(n_jobs))
    try:
        finished = track(pool.map(rows_of, trials), "Running trials", len(trials))
        return pl.DataFrame([row for rows in finished for row in rows], infer_schema_length=None)
    finally:
        pool.shutdown(cancel_futures=True)


def score(outcome: Outcome, categories: Sequence[str]) -> list[Row]:
    """In per cent: each `category`'s `precision`, `recall` and `f1`, beside `micro_f1` and `accuracy` over all.

    With one category per text, micro-averaged precision, recall and F1 all equal the accuracy.
    """
    truth, predicted = (
        answers if answers.ndim == 2 else answers[:, None] == np.array(categories, object)
        for answers in map(np.asarray, (outcome.truth, outcome.predicted))
    )
    matches = Matches.of(truth, predicted)
    overall = {"micro_f1": 100 * matches.micro_f1, "accuracy": float(100 * (truth == predicted).all(axis=1).mean())}
    figures = (100 * np.column_stack([matches.precision, matches.recall, matches.f1])).tolist()
    return [
        {"category": category, "precision": precision, "recall": recall, "f1": f1, **overall}
        for category, (precision, recall, f1) in zip(categories, figures, strict=True)
    ]


def average(results: pl.DataFrame, value: str, by: Sequence[str]) -> pl.DataFrame:
    """The columns `by`, then the `mean` of `value` over each group's rows and that mean's standard `error`."""
    error = (pl.col(value).std() / pl.len().sqrt()).fill_null(0.0)
    return results.group_by(by, maintain_order=True).agg(mean=pl.col(value).mean(), error=error)
