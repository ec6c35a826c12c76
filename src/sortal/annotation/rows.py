"""What the table of rows says of each row. Call these while holding the project's turn."""

from typing import Any, NamedTuple

import numpy as np

from sortal.annotation.journal import Names
from sortal.annotation.labels import Source
from sortal.annotation.project import Project
from sortal.annotation.refitting import Fit

_EXCERPT = 400


class Row(NamedTuple):
    """by : "label", "file" for a label from the input, "teacher", "model", or "" if nothing has sorted the row"""

    row: int
    number: int
    excerpt: str
    categories: Names | None
    label: Names | None
    by: str
    confidence: float | None
    flag: str
    sentiment: str | None


def describe_rows(project: Project, fit: Fit | None, rows: np.ndarray) -> list[Row]:
    labels, names = project.labels, project.labels.names
    excerpts = project.examples.texts.gather(rows).str.head(_EXCERPT)
    answers: list[dict[str, Any]] = fit.learned.columns[rows].to_dicts() if fit else [{}] * len(rows)
    described = []
    for row, excerpt, code, answer in zip(rows.tolist(), excerpts, project.shown(fit)[rows], answers, strict=True):
        record = labels.rows[row]
        label, rival, is_from_file = names[record["code"]], names[record["rival"]], record["source"] == Source.FILE
        if label is not None:
            by = "file" if is_from_file else "label"
        else:
            by = "teacher" if answer.get("answered_by") == "teacher" else "model" if names[code] else ""
        if rival is not None:
            flag = (
                f"{'corrected in the file; on this page it was' if is_from_file else 'the file says'} {_listed(rival)}"
            )
        else:
            flag = answer.get("review") or "" if fit and fit.snapshot.rows["code"][row] == record["code"] else ""
        number = int(project.examples.table.row_numbers[row])
        confidence = answer["confidence"] if by == "model" else None
        sentiment = answer.get("sentiments") or answer.get("sentiment")
        described.append(Row(row, number, excerpt, names[code], label, by, confidence, flag, sentiment))
    return described


def flagged(project: Project, fit: Fit | None) -> np.ndarray:
    """Which rows have a flag."""
    records = project.labels.rows
    is_flagged = project.labels.meanings.is_label(records["rival"])
    if fit:
        has_note = (fit.learned.columns["review"].fill_null("") != "").to_numpy()
        is_flagged |= has_note & (fit.snapshot.rows["code"] == records["code"])
    return is_flagged


def _listed(names: Names) -> str:
    return ", ".join(names) or "none of the categories"
