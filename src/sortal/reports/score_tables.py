"""An evaluation's figures as tables of strings, for the terminal and the report alike."""

import polars as pl

from sortal.evaluation import baseline
from sortal.evaluation.evaluation import Evaluation, Outcome

INTERVALS = "In brackets: 95% intervals."


def overall_table(evaluation: Evaluation, outcome: Outcome) -> pl.DataFrame:
    names = {"accuracy": "Accuracy", "macro_f1": "Macro F1"}
    if evaluation.multi_label:
        names |= {"accuracy": "Exactly right", "micro_f1": "Micro F1"}
    rows = [(name, str(getattr(outcome.ours, key)), str(getattr(outcome.baseline, key))) for key, name in names.items()]
    return pl.DataFrame(rows, ["Measure", "sortal", baseline.NAME], orient="row")


def category_table(evaluation: Evaluation, outcome: Outcome) -> pl.DataFrame:
    """Weakest category first."""
    scored = zip(evaluation.categories, outcome.ours.categories, outcome.baseline.categories, strict=True)
    rows = [
        (
            str(name),
            f"{ours.texts:,}",
            _share(ours.precision),
            _share(ours.recall),
            str(ours.f1),
            _share(theirs.f1.value),
        )
        for name, ours, theirs in sorted(scored, key=lambda each: each[1].f1.value)
        if ours.texts or ours.precision is not None
    ]
    return pl.DataFrame(rows, ["Category", "Texts", "Precision", "Recall", "F1", f"{baseline.NAME} F1"], orient="row")


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"
