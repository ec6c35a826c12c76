"""The quality report: how good a sorting is, which rows to check, and what more labels would bring."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sortal.evaluation import baseline
from sortal.evaluation.evaluation import Evaluation, Outcome
from sortal.evaluation.scores import independent_rows, proportion
from sortal.evaluation.totals import category_totals, sorted_rows
from sortal.evaluation.trials import WORST
from sortal.inference import Answers, Model, Prediction
from sortal.inference.review import MESSAGES, UNLIKE
from sortal.inference.scoring import NO_KNOWN_WORDS
from sortal.reports import charts
from sortal.reports.figures import Chart
from sortal.reports.highlights import highlighted
from sortal.reports.pages import Grid, Page, Quote, Quotes, Section
from sortal.reports.score_tables import INTERVALS, category_table, overall_table
from sortal.reports.terms import characteristic_terms
from sortal.text.strings import Strings

_MISFIT_REVIEWS = (MESSAGES[UNLIKE], MESSAGES[NO_KNOWN_WORDS])
_LONGEST_QUOTE = 600
_EXPLAINED_TEXTS, _EXPLAINED_BYTES = 4_000, 1_500
_TOP_CONFUSIONS = 10
_LONG_TABLE = 25


@dataclass(frozen=True)
class Report:
    """`model` was fitted on the first rows of the evaluation's texts, and `answers` are its `fit_answer` for them.

    `name` is their file's, and `place_of` says where a row is, such as "row 12".
    """

    name: str
    model: Model
    answers: Answers
    evaluation: Evaluation
    place_of: Callable[[int], str]

    def page(self) -> Page:
        evaluation, outcome = self.evaluation, self.evaluation.outcome
        facts = {
            "Texts": f"{self._has_text.sum():,}",
            "Labelled": f"{self._labelled.sum():,}",
            "Categories": f"{len(self.model.categories):,}",
            "Texts to review": f"{np.count_nonzero(np.diff(self.answers.review.offsets)[self._has_text]):,}",
        }
        if outcome:
            summary = f"Tested on {len(outcome.rows):,} labelled texts, by {evaluation.method}. {evaluation.verdict()}"
            accuracy = outcome.ours.accuracy
            interval = f"{100 * accuracy.low:.0f}–{accuracy.high:.0%}"
            figure = interval if evaluation.too_few_labels else f"{accuracy.value:.1%}"
            facts = {"Exactly right" if evaluation.multi_label else "Accuracy": figure} | facts
            measured = [self._accuracy(outcome), self._confusions(outcome), self._doubt(), self._learning()]
            sections = [self._sizes(), *measured, self._words(), self._mistakes(outcome), self._misfits()]
        else:
            summary = (
                f"{'Too few rows are' if self._labelled.any() else 'No row is'} labelled, so nothing here has been "
                "checked against the truth. The accuracy, confusion matrix, learning curve and worst mistakes are "
                "left out. To get them, label several texts per category, for instance with sortal review."
            )
            sections = [self._sizes(), self._doubt(), self._words(), self._misfits()]
        return Page(f"Quality report: {self.name}", summary, [each for each in sections if each.blocks], facts)

    @cached_property
    def _texts(self) -> Strings:
        return self.evaluation.trials.texts

    @cached_property
    def _has_text(self) -> np.ndarray:
        return (np.diff(self._texts.offsets)[: len(self.answers.category)] > 0) | self._labelled

    @cached_property
    def _labelled(self) -> np.ndarray:
        return self.evaluation.trials.labels.known[: len(self.answers.category)]

    @cached_property
    def _sorted(self) -> np.ndarray:
        return sorted_rows(self.answers, self._labelled)

    def _sizes(self) -> Section:
        names = self.model.categories
        count, labelled, totals, ranges = category_totals(names, self.answers, self.evaluation)
        note = "Some rows are sorted wrongly. The range is where the true total should lie, judging "
        if not len(self._sorted):
            note = "Every row is labelled, so the range is for as many more texts from the same source."
        elif self.evaluation.outcome:
            note += "by the held-out labels. It is most reliable if the labelled rows were picked at random."
        else:
            note += "only by the classifier's own confidence. Labels would check it."
        order = np.argsort(-totals, kind="stable")
        frame = pl.DataFrame(
            {
                "Category": list(map(str, names)),
                "Rows": totals,
                "Range": [f"{low:,}–{high:,}" for low, high in ranges.T],
                "Share": [f"{total / count:.1%}" for total in totals],
                "Range of the share": [f"{100 * low / count:.1f}–{high / count:.1%}" for low, high in ranges.T],
                "Labelled": labelled,
            }
        )[order]
        top = order[: charts.MOST_CATEGORIES]
        figure = charts.size_chart([names[at] for at in top], labelled[top], totals[top], ranges[:, top])
        title = "Rows per category" + f": the {len(top)} largest" * (len(top) < len(names))
        table = _table("Totals, with their ranges", frame, "Shares leave out empty texts and non-answers.")
        return Section("Category sizes", [Chart(title, figure, note), table])

    def _accuracy(self, outcome: Outcome) -> Section:
        note = (
            f"{INTERVALS} Macro F1 counts every category alike. The baseline, {baseline.NAME} with a linear support "
            "vector machine, learned from the same labels and names."
        )
        overall = Grid("On texts that the fit did not see", overall_table(self.evaluation, outcome), note)
        note = "Precision: how many of the texts sorted here belong. Recall: how many that belong were sorted here."
        each = _table("By category, weakest first", category_table(self.evaluation, outcome), note)
        return Section("Accuracy", [overall, *self.evaluation.notes(), each])

    def _confusions(self, outcome: Outcome) -> Section:
        names, hits = self.evaluation.categories, outcome.truth * outcome.chosen
        mixed = ((outcome.truth - hits).T @ (outcome.chosen - hits)).tocsr()
        top = np.sort(np.argsort(-mixed.sum(0) - mixed.sum(1), kind="stable")[: charts.MOST_CATEGORIES])
        counts = mixed[top][:, top].toarray() + np.diag(hits.sum(0)[top])
        title = "Confusion matrix" + f": the {len(top)} categories most mixed up" * (len(top) < len(names))
        note = "Blue is right and red is wrong, the darker the more of its row. Confused categories stand together."
        note += " Red counts texts that lost one category and gained another." * self.evaluation.multi_label
        blocks: list[Any] = [Chart(title, charts.confusion_chart([names[at] for at in top], counts), note)]
        pairs, sizes = mixed.tocoo(), outcome.truth.sum(0)
        worst = sorted(zip(pairs.data.tolist(), pairs.row, pairs.col, strict=True), key=lambda pair: -pair[0])
        if rows := [
            (str(names[a]), str(names[b]), int(n), f"{n / sizes[a]:.0%}") for n, a, b in worst[:_TOP_CONFUSIONS]
        ]:
            frame = pl.DataFrame(rows, ["Labelled", "Sorted as", "Texts", "Share of the label"], orient="row")
            blocks.append(Grid("The commonest confusions", frame, "Two categories that swap often may be one."))
        return Section("Confusions", blocks)

    def _doubt(self) -> Section:
        outcome = self.evaluation.outcome
        confidence = outcome.answers.confidence if outcome else self.answers.confidence[self._sorted]
        right, rows = outcome.ours.right if outcome else None, []
        for least in (0, 0.5, 0.6, 0.7, 0.8, 0.9):
            if (sure := confidence >= least).any():
                accuracy = f"{confidence[sure].mean():.0%}"
                if outcome:
                    count = independent_rows(self.evaluation.trials.groups[outcome.rows[sure]])
                    accuracy = str(proportion(outcome.ours.right[sure].mean(), count))
                rows.append((f"{least:g}", f"{sure.mean():.0%}", accuracy))
        if not rows:
            return Section("", [])
        columns = ["--min-confidence", "Answered", "Accuracy" if outcome else "Claimed accuracy"]
        table = Grid("Leaving the doubtful rows to a person", pl.DataFrame(rows, columns, orient="row"))
        chart = Chart("Accuracy against the share answered", charts.coverage_chart(confidence, right))
        return Section("Confidence", [chart, table])

    def _learning(self) -> Section:
        curve = self.evaluation.learning_curve()
        note = "If the line still climbs at its end, more labels will help. The bands are 95% intervals."
        chart = Chart("Accuracy against labels", charts.learning_chart(curve), note)
        return Section("Learning curve", [chart] if len(curve) > 1 else [])

    def _words(self) -> Section:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(self._has_text))[:_EXPLAINED_TEXTS]
        described = characteristic_terms(self.model.explain(self._texts.take(rows, _EXPLAINED_BYTES)))
        cells = [(str(name), *described.get(name, ("", ""))) for name in self.model.categories]
        frame = pl.DataFrame(cells, ["Category", "Words", "Concepts"], orient="row")
        note = "A word that does not belong here points to a name that misleads, or to wrong labels."
        return Section("Words and concepts", [_table("What drew most texts to each category", frame, note)])

    def _mistakes(self, outcome: Outcome) -> Section:
        cells = self.evaluation.trials.cells
        quotes = [
            self._quote(row, each, f"labelled {_listed(cells[row])}, sorted as {_listed(each.categories)}")
            for row, each in outcome.mistakes
        ]
        note = "Yellow words spoke for the answer, and underlined ones against it. Often it is the label that is wrong."
        block = Quotes("The most confident wrong answers", quotes, note)
        return Section("Worst mistakes", [block if quotes else "No tested text was sorted wrongly."])

    def _misfits(self) -> Section:
        asked = [(self._sorted, self.answers.take(self._sorted), self.model.categories)]
        if outcome := self.evaluation.outcome:
            asked.append((outcome.rows, outcome.answers, self.evaluation.categories))
        catch_all = self.model.categories[self.model.other] if self.model.other >= 0 else None
        found = [
            (confidence, row)
            for rows, answers, names in asked
            for row, category, confidence, review in zip(
                rows.tolist(), answers.category, answers.confidence, answers.review, strict=True
            )
            if review in _MISFIT_REVIEWS or (category >= 0 and names[category] == catch_all)
        ]
        if not found:
            return Section("Texts that fit no category", ["Every text is like at least one of the categories."])
        rows = list({self._texts[row]: row for _, row in sorted(found)}.values())[: 2 * WORST]
        quotes = [Quote(self.place_of(row), "", highlighted(self._texts[row], [], _LONGEST_QUOTE // 2)) for row in rows]
        title = f"{len(found):,} in all" + f"; these {len(rows)} fit least" * (len(rows) < len(found))
        note = "If several share a subject, add it as a category."
        return Section("Texts that fit no category", [Quotes(title, quotes, note)])

    def _quote(self, row: int, prediction: Prediction, what: str) -> Quote:
        pieces = highlighted(self._texts[row], prediction.evidence, _LONGEST_QUOTE)
        return Quote(self.place_of(row), f"{what} ({prediction.confidence:.0%} sure)", pieces)


def _table(title: str, frame: pl.DataFrame, note: str = "") -> Grid:
    return Grid(title, frame, note, folded=len(frame) > _LONG_TABLE)


def _listed(labels: Any) -> str:
    names: Iterable[Any] = labels if isinstance(labels, list) else [labels]
    return " + ".join(f"“{name}”" for name in names) or "none"
