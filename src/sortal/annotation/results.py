"""The summary of a project as it stands, and the rows behind each of its figures."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from sortal.annotation.fitting import Recipe, Snapshot
from sortal.annotation.labels import Source
from sortal.annotation.project import Project
from sortal.annotation.refitting import Fit
from sortal.errors import InputError
from sortal.reports.summaries import Question, Summary, summarise
from sortal.reports.summaries.page import headline
from sortal.reports.summaries.quotes import typical_quotes
from sortal.reports.summaries.sample import FEWEST_LABELS
from sortal.reports.summaries.sheet import SortedSheet
from sortal.reports.summaries.summary import Breakdown
from sortal.tables.table import Reading, Table

_TEXT, _LABEL = "sortal_text", "sortal_label"  # the prefix keeps ours apart from the table's own columns
_MOST_GROUPS, _LONGEST_QUOTE = 40, 500


class Results:
    """Keeps the latest summary, for its downloads and its quotes."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._latest: tuple[tuple[int, Question], Summary] | None = None

    def summary(self, question: Question) -> Summary:
        """Waits for a fit that knows every change so far."""
        project = self._project
        if (fit := project.refitter.caught_up()) is None:
            raise InputError(project.refitter.notice)
        key, latest = (fit.snapshot.revision, question), self._latest
        if latest is None or latest[0] != key:
            with project.activity.doing("Counting"):
                latest = self._latest = key, self._summarise(fit, question)
        return latest[1]

    def shown(self, question: Question) -> dict[str, Any]:
        summary = self.summary(question)
        coding, places = summary.sheet.coding, summary.categories
        return {
            "headline": headline(summary),
            "reliability": summary.reliability,
            "notices": summary.notices,
            "findings": [finding.sentence for finding in summary.findings],
            "comparisons": summary.comparisons,
            "categories": [coding.categories[at] for at in places],
            "breakdowns": [_figures(each, places) for each in (summary.overall, *summary.breakdowns)],
        }

    def behind(self, breakdown: int, group: int, category: str) -> tuple[np.ndarray, list[dict[str, Any]]]:
        """The rows that a figure of the latest summary counts, and a few typical ones. Breakdown 0 is the whole."""
        summary = self._latest and self._latest[1]
        if not summary or category not in summary.sheet.coding.categories or breakdown > len(summary.breakdowns):
            raise InputError("These figures are out of date. Open the results again.")
        sheet, counts = summary.sheet, [summary.overall, *summary.breakdowns][breakdown].counts
        answers = sheet.coding.holds.filter(category=sheet.coding.categories.index(category))["answer"].to_numpy()
        rows = np.flatnonzero(np.isin(sheet.coding.answers, answers) & sheet.is_row)
        rows = rows[counts.groups_of(rows) == group]
        if not len(rows):
            return rows, []
        frame = sheet.table.frame[rows].select(_TEXT, "sortal_confidence", sortal_predicted=pl.lit("all"))
        quotes = typical_quotes(SortedSheet(Table.of("", frame), Question(reading=Reading([_TEXT])))).get("all", [])
        return rows, [
            {
                "number": int(sheet.table.row_numbers[rows[at]]),
                "text": text[:_LONGEST_QUOTE] + "…" * bool(text[_LONGEST_QUOTE:]),
            }
            for at, text, _ in quotes
        ]

    def _summarise(self, fit: Fit, question: Question) -> Summary:
        project, snapshot, table = self._project, fit.snapshot, self._project.examples.table
        separator, (shown, is_drawn) = project.recipe.separator, self._checking_rows(fit)
        cells = [names if names is None else (separator or "").join(names) or separator for names in snapshot.names]
        labels = pl.Series(_LABEL, cells, pl.String).gather(np.where(shown, snapshot.rows["code"], 0))
        asked = {*question.by, *(by.rpartition(":")[0] for by in question.by), *question.sum, question.weight}
        frame = fit.learned.columns.select(pl.all().name.prefix("sortal_")).with_columns(
            *(table.frame[name] for name in project.other_columns if name in asked),
            project.examples.texts.rename(_TEXT),
            labels,
        )
        table = Table(table.name, frame, frame.columns, table.row_numbers, table.dialect)
        question = replace(question, reading=Reading([_TEXT], _LABEL, separator))
        summary = project.refitter.worker.call(_summarise, project.recipe, snapshot, table, question)
        return replace(summary, reliability=_reliability(summary, int(shown.sum()))) if is_drawn else summary

    def _checking_rows(self, fit: Fit) -> tuple[np.ndarray, bool]:
        """The rows whose labels may correct the shares, and whether they are the page's random sample.

        Rows that were suggested for being hard would distort the correction, so they just count as sorted.
        """
        with self._project.turn:
            labels, sample = self._project.labels, self._project.queue.sample()
            is_read, is_labelled = labels.is_read, labels.is_labelled
            is_all_from_file = is_labelled.any() and (labels.rows["source"][is_labelled] == Source.FILE).all()
        if is_all_from_file or (is_read | labels.copies.is_empty).all():
            return is_read, False
        return np.isin(np.arange(len(is_read)), sample), True


def _summarise(recipe: Recipe, snapshot: Snapshot, table: Table, question: Question) -> Summary:
    return summarise(table, question, estimator=recipe.classifier(snapshot))


def _reliability(summary: Summary, drawn: int) -> str:
    if summary.is_corrected:
        return (
            f"Shares are corrected for sorting mistakes by {drawn:,} rows that were drawn at random and labelled. "
            "About 95 in 100 ranges hold the share that labelling every row would give."
        )
    if drawn >= FEWEST_LABELS:
        return summary.reliability
    return (
        "The figures count the rows as they were sorted, mistakes included, and no range is given. Correcting them "
        f"takes {FEWEST_LABELS} labelled rows that were drawn at random, and better 100; there are {drawn}."
    )


def _figures(breakdown: Breakdown, places: list[int]) -> dict[str, Any]:
    """Each figure is a list with an entry per group, for each of the categories at `places`."""
    counts = breakdown.counts

    def listed(values: np.ndarray) -> list[list[Any]]:
        part = values[:_MOST_GROUPS, places].T
        return np.ma.masked_array(part, np.isnan(part)).tolist()

    return {
        "title": breakdown.title,
        "groups": counts.names[:_MOST_GROUPS],
        "omitted": max(len(counts.names) - _MOST_GROUPS, 0),
        "sizes": counts.base[:_MOST_GROUPS].tolist(),
        "count": listed(counts.count),
        "marks": listed(breakdown.marks),
        "sums": {name: listed(values) for name, values in counts.sums.items()},
        "sentiments": {name: listed(values) for name, values in counts.sentiments.items()},
    } | {name: listed(values) for name, values in breakdown.shares._asdict().items()}
