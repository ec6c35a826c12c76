"""The quality report: how good a sorting is, which rows to check, and what more labels would bring."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sortal.evaluation.assessment import Assessment
from sortal.evaluation.outcome import Outcome
from sortal.evaluation.trials import WORST
from sortal.inference import Answers, Model, Prediction
from sortal.inference.review import MESSAGES, UNLIKE
from sortal.inference.scoring import NO_KNOWN_WORDS
from sortal.reports import score_charts
from sortal.reports.highlights import highlighted
from sortal.reports.pages import Grid, Page, Quote, Quotes, Section
from sortal.reports.score_tables import LONG_TABLE, category_table, overall_table, untested_sentence
from sortal.reports.summaries import Summary
from sortal.reports.summaries.tables import totals_table
from sortal.reports.terms import characteristic_terms
from sortal.text.strings import Strings

_MISFIT_REVIEWS = (MESSAGES[UNLIKE], MESSAGES[NO_KNOWN_WORDS])
_LONGEST_QUOTE = 600
_EXPLAINED_TEXTS, _EXPLAINED_BYTES = 4_000, 1_500


@dataclass(frozen=True)
class Report:
    """`answers` are those of `model` for the first rows of the evaluation's texts, and `summary` counts them.

    `name` is their file's, and `place_of` says where a row is, such as "row 12".
    """

    name: str
    model: Model
    answers: Answers
    summary: Summary
    evaluation: Assessment
    place_of: Callable[[int], str]

    def page(self) -> Page:
        evaluation, outcome = self.evaluation, self.evaluation.outcome
        facts = {
            "Texts": f"{self._has_text.sum():,}",
            "Labelled": f"{self._labelled.sum():,}",
            "Categories": f"{len(self.model.categories):,}",
            "Texts to review": f"{np.count_nonzero(np.diff(self.answers.review.offsets)[self._has_text]):,}",
        }
        if blank := self.summary.without_category:
            facts["No category"] = f"{blank:,}"
        sizes = Section("Category sizes", [self.summary.reliability, totals_table(self.summary)])
        if outcome:
            lead, (value, low, high) = f"{evaluation.headline()} {evaluation.verdict()}", outcome.ours.accuracy
            name = "Exactly right" if evaluation.data.multi_label else "Accuracy"
            facts = {name: f"{value:.0%}\nlikely {low:.0%} to {high:.0%}"} | facts
            sections = [
                sizes,
                self._accuracy(outcome),
                Section("Confusions", score_charts.confusions(evaluation, outcome)),
                Section("Confidence", score_charts.confidence_blocks(evaluation, outcome)),
                Section("Learning curve", score_charts.learning_blocks(evaluation.learning_curve())),
                self._words(),
                self._mistakes(outcome),
                self._misfits(),
            ]
        else:
            lead = (
                f"{'Too few rows are' if self._labelled.any() else 'No row is'} labelled, so nothing here has been "
                "checked against the truth. The accuracy, confusion matrix, learning curve and worst mistakes are "
                "left out. To get them, label several texts per category, for instance with sortal review."
            )
            sections = [sizes, self._unchecked_confidence(), self._words(), self._misfits()]
        shown = [section for section in sections if section.blocks]
        return Page(f"Quality report: {self.name}", lead, shown, facts, [*filter(None, [self.model.advice])])

    @cached_property
    def _texts(self) -> Strings:
        return self.evaluation.data.texts

    @cached_property
    def _has_text(self) -> np.ndarray:
        return (np.diff(self._texts.offsets)[: len(self.answers.category)] > 0) | self._labelled

    @cached_property
    def _labelled(self) -> np.ndarray:
        return self.evaluation.data.is_labelled[: len(self.answers.category)]

    @cached_property
    def _sorted(self) -> np.ndarray:
        """The rows that came without a label and say something."""
        return np.flatnonzero(~self._labelled & self.summary.sheet.is_counted)

    def _accuracy(self, outcome: Outcome) -> Section:
        evaluation = self.evaluation
        tables = overall_table(evaluation, outcome), category_table(evaluation, outcome)
        return Section("Accuracy", [*tables, *filter(None, [untested_sentence(evaluation), *evaluation.notes()])])

    def _unchecked_confidence(self) -> Section:
        if not len(self._sorted):
            return Section("Confidence", [])
        confidence = self.answers.confidence[self._sorted]
        rows = [[f"{least:g}", f"{(confidence < least).mean():.0%}"] for least in score_charts.THRESHOLDS[1:]]
        note = "Without labels the confidence only ranks the rows. It does not say how many are right."
        header = ["--min-confidence", "Rows below it"]
        return Section("Confidence", [Grid.of("Leaving the doubtful rows to a person", header, rows, note)])

    def _words(self) -> Section:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(self._has_text))[:_EXPLAINED_TEXTS]
        described = characteristic_terms(self.model.explain(self._texts.take(rows, _EXPLAINED_BYTES)))
        cells = [(str(name), *described.get(name, ("", ""))) for name in self.model.categories]
        frame = pl.DataFrame(cells, ["Category", "Words", "Concepts"], orient="row")
        note = "A word that does not belong here points to a name that misleads, or to wrong labels."
        return Section(
            "Words and concepts", [Grid("What drew most texts to each category", frame, note, len(frame) > LONG_TABLE)]
        )

    def _mistakes(self, outcome: Outcome) -> Section:
        cells = self.evaluation.data.labels
        quotes = [
            self._quote(row, each, f"labelled {_listed(cells[row])}, sorted as {_listed(each.categories)}")
            for row, each in outcome.mistakes
        ]
        note = "Yellow words spoke for the answer, and underlined ones against it. Often it is the label that is wrong."
        block = Quotes("The most confident wrong answers", quotes, note)
        return Section("Worst mistakes", [block if quotes else "No tested text was sorted wrongly."])

    def _misfits(self) -> Section:
        answers, other = self.answers.take(self._sorted), self.model.other
        asked: list[Any] = [
            (self._sorted, answers.confidence, answers.review, (answers.category == other) & (other >= 0))
        ]
        if outcome := self.evaluation.outcome:
            catch_all = self.evaluation.data.places_of(self.model.categories[other : other + 1] * (other >= 0))
            asked.append((outcome.rows, outcome.confidence, outcome.reviews, outcome.chosen[:, catch_all].sum(1) > 0))
        found = [
            (confidence, int(row))
            for columns in asked
            for row, confidence, review, is_caught in zip(*columns, strict=True)
            if is_caught or review in _MISFIT_REVIEWS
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


def _listed(labels: Any) -> str:
    names: Iterable[Any] = labels if isinstance(labels, list) else [labels]
    return " + ".join(f"“{name}”" for name in names) or "none"
