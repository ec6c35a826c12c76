"""A model's answers to some texts: its scores, then the rules and the given labels, then the reasons."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from sortal.inference.evidence import Parts, because_of, evidence_of, parts_of
from sortal.inference.fitted import Fitted
from sortal.inference.prediction import ANSWERED_BY, SENTIMENTS, Answers, Prediction
from sortal.inference.review import CLASH, Verdicts, as_in_format_1, judge_many, judge_one
from sortal.inference.rules import CERTAIN, Ruling
from sortal.inference.scoring import SCORED, UNLIKE
from sortal.inference.sentiment import overruled_by, sentiment_of
from sortal.text.clauses import Passages
from sortal.text.strings import Strings

_LONGEST_QUOTE = 100


class Given(NamedTuple):
    """The labels that texts came with."""

    members: Any  # sparse bool (n_texts, n_categories)
    labelled: np.ndarray
    parents: Any = None  # the same: the categories under the labels that name only a parent
    places: np.ndarray | None = None  # each text's row in `held_out`, or -1
    held_out: np.ndarray | None = None  # scores from a fit that did not see the text's label
    taught: np.ndarray | None = None  # which labels are a teacher's
    sentiments: Any = None  # sparse, as `members`: one more than the place of a sentiment that the teacher gave

    def part(self, rows: slice) -> "Given":
        columns = (None if column is None else column[rows] for column in self._replace(held_out=None))
        return Given._make(columns)._replace(held_out=self.held_out)

    def answered_by(self) -> np.ndarray | None:
        """Places in `ANSWERED_BY`, if there was a teacher."""
        return None if self.taught is None else self.labelled.astype(np.int8) + self.taught


class Batch:
    def __init__(self, model: Fitted, texts: Strings, given: Given | None, with_reasons: bool = True) -> None:
        self._model, self._texts, self._given = model, texts, given
        self._labelled = given.labelled if given else np.zeros(len(texts), bool)
        self._answered_by = given.answered_by() if given else None
        self._passages = passages = Passages.whole(texts) if model.clause_penalty is None else Passages.of(texts)
        self._scored = model.scorer.with_terms(passages.strings, split=with_reasons)
        self._penalties = np.full(len(passages.strings), model.clause_penalty or 0, np.float32)
        self._penalties[passages.offsets[:-1]] = 0
        self._passage_scores = self._scored.scores - self._penalties[:, None]
        self.scores = passages.highest(self._passage_scores).copy()
        self._statuses = self._scored.statuses[passages.offsets[:-1]]
        self._ruled: dict[tuple[int, int], Ruling] = {}
        self._clashes = np.full(len(texts), -1)
        if model.rules:
            self._ruled, self._clashes = model.rules.apply(texts, self.scores, self._open_to_rules(), model.multi_label)
            self._statuses[[text for text, _ in self._ruled]] = SCORED

    def answers(self, min_confidence: float) -> Answers:
        model, verdicts, levels = self._model, self._verdicts, None
        if model.tree and not model.multi_label:
            levels, confidence = model.tree.sure_levels(model.link(self._among_labels), verdicts.category)
            if self._given:  # only a parent's label leaves something to guess
                confidence = np.where(np.diff(self._given.members.indptr), verdicts.confidence, confidence)
            verdicts = verdicts._replace(confidence=confidence)
        elif model.tree:
            levels = np.full(len(self._texts), len(model.tree.nodes), np.int8)
        least = np.full(len(self._texts), min_confidence)
        least[[text for text, _ in self._ruled]] = 0
        answers = verdicts.answers(self._because, model.categories, model.other, least)
        answers = answers._replace(levels=levels, answered_by=self._answered_by)
        if self._sentiments:
            sentiment, by_category = self._sentiments
            answers = answers._replace(
                sentiment=sentiment, sentiments=np.where(answers.category[:, None] < 0, -1, by_category)
            )
        return answers

    def predictions(self) -> list[Prediction]:
        model, verdicts, passages, scored = self._model, self._verdicts, self._passages, self._scored
        evidence = evidence_of(self._parts, passages.strings, model.meanings, passages.starts)
        reviews, because = verdicts.messages(model.categories).tolist(), self._because.tolist()
        best = self._best_passages(np.arange(len(self._texts)), verdicts.category).tolist()
        has_words = np.isin(scored.statuses, (SCORED, UNLIKE))
        predictions = []
        for text, (category, passage) in enumerate(zip(verdicts.category.tolist(), best, strict=True)):
            offset = model.table.offsets[0 if has_words[passage] else 1, scored.first_column[passage] + category]
            rule = self._ruled.get((text, category))
            chosen = [category] if verdicts.chosen is None else np.flatnonzero(verdicts.chosen[text]).tolist()
            prediction = Prediction(
                category=model.categories[category],
                confidence=float(verdicts.confidence[text]),
                review=reviews[text],
                because=because[text],
                categories=[model.categories[place] for place in chosen],
                score=float(self.scores[text, category]),
                baseline=float(offset - self._penalties[passage]),
                evidence=[rule.evidence, *evidence[passage]] if rule else evidence[passage],
            )
            if model.clause_penalty is not None:
                prediction.quotes = {model.categories[place]: quote for place, quote in self._quotes[text].items()}
            if self._sentiments and (sentiment := self._sentiments[0][text]) >= 0:
                prediction.sentiment, own = SENTIMENTS[sentiment], self._sentiments[1][text]
                prediction.sentiments = {model.categories[place]: SENTIMENTS[own[place]] for place in chosen}
            if self._answered_by is not None:
                prediction.answered_by = ANSWERED_BY[self._answered_by[text]]
            predictions.append(prediction)
        return predictions

    def _open_to_rules(self) -> np.ndarray:
        """bool (n_texts, n_categories): all for a text without a label, and those under a label that names a parent."""
        parents = self._given.parents if self._given else None
        return ~self._labelled[:, None] | (np.zeros(self.scores.shape, bool) if parents is None else parents.toarray())

    @cached_property
    def _labels(self) -> np.ndarray | None:
        """bool (n_texts, n_categories): each text's labels, with all that is under a parent."""
        if not self._given:
            return None
        members, _, parents, *_ = self._given
        return (members if parents is None else members + parents).toarray()

    @cached_property
    def _among_labels(self) -> np.ndarray:
        """The scores, with a labelled text's labels far ahead of the rest."""
        if self._labels is None:
            return self.scores
        return np.where(
            self._labels | ~self._labels.any(1, keepdims=True), self.scores, self.scores.min() - 2 * CERTAIN
        )

    @cached_property
    def _verdicts(self) -> Verdicts:
        model, given, scores, category = self._model, self._given, self.scores.copy(), self._among_labels.argmax(1)
        if given and given.places is not None and given.held_out is not None:
            rows = given.labelled & (given.places >= 0)
            scores[rows] = given.held_out[given.places[rows]]
        probabilities = model.link(scores)
        if model.multi_label:
            chosen = model.choose(scores)
            if given:
                chosen[given.labelled] = self._given_choices(given)[given.labelled]
            if model.other >= 0 and model.format > 1:  # it follows from the rest, so it adds no doubt
                probabilities[:, model.other] = chosen[:, model.other]
            verdicts = judge_many(probabilities, category, self._statuses, chosen, self._labelled)
        else:
            statuses = np.where((self._statuses == UNLIKE) & (category == model.other), SCORED, self._statuses)
            verdicts = judge_one(probabilities, category, statuses, self._labels, self._labelled)
            if (clash := self._clashes >= 0).any():
                verdicts.reasons[clash], verdicts.second[clash] = CLASH, self._clashes[clash]
                verdicts.confidence[clash] = 0.5
        if given and given.taught is not None:
            verdicts = verdicts.with_teacher(given.taught)
        return as_in_format_1(verdicts, probabilities) if model.format == 1 else verdicts

    def _given_choices(self, given: Given) -> np.ndarray:
        chosen = given.members.toarray()
        if given.parents is not None and self._model.tree:
            chosen |= self._model.tree.best_of_each_branch(given.parents.toarray(), self.scores)
        return chosen

    @cached_property
    def _parts(self) -> Parts:
        category = self._verdicts.category[self._passages.owners]
        return parts_of(self._scored, self._model.scorer, category, split=self._model.format > 1)

    @cached_property
    def _because(self) -> Strings:
        model = self._model
        if model.clause_penalty is not None:
            return Strings.of("; ".join(self._quoted(text)) for text in range(len(self._texts)))
        language = model.language if model.encoder and model.format > 1 else None
        because = because_of(self._parts, self._scored.tokens, model.hints, language)
        rules = {text: rule.reason for (text, _), rule in self._ruled.items()}
        return Strings.of(rules.get(text, words) for text, words in enumerate(because)) if rules else because

    def _quoted(self, text: int) -> list[str]:
        """Each of a text's clauses that gave it categories, after those categories."""
        by_reason: dict[str, list[str]] = {}
        for category, quote in self._quotes[text].items():
            quote = " ".join(quote[: 2 * _LONGEST_QUOTE].split())
            quote = quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE].rsplit(' ', 1)[0]}…"
            rule = self._ruled.get((text, category))
            by_reason.setdefault(rule.reason if rule else f'"{quote}"', []).append(
                str(self._model.categories[category])
            )
        return [f"{', '.join(names)}: {reason}" for reason, names in by_reason.items() if reason != '""']

    @cached_property
    def _quotes(self) -> list[dict[int, str]]:
        assert self._verdicts.chosen is not None
        texts, categories = np.nonzero(self._verdicts.chosen)
        clauses = self._passages.strings.take(self._best_clauses(texts, categories)).tolist()
        quotes: list[dict[int, str]] = [{} for _ in range(len(self._texts))]
        for text, category, clause in zip(texts.tolist(), categories.tolist(), clauses, strict=True):
            quotes[text][category] = clause
        return quotes

    def _best_passages(self, texts: np.ndarray, categories: np.ndarray, skipped: Any = 0) -> np.ndarray:
        """For each text and category, the passage that scores highest, after the first `skipped`."""
        firsts, lasts = self._passages.offsets[texts] + skipped, self._passages.offsets[texts + 1] - 1
        passages = np.minimum(firsts[:, None] + np.arange((lasts - firsts).max(initial=0) + 1), lasts[:, None])
        return firsts + self._passage_scores[passages, categories[:, None]].argmax(1)

    def _best_clauses(self, texts: np.ndarray, categories: np.ndarray) -> np.ndarray:
        """As `_best_passages`, but a whole text only if it is one clause; and for a rule, the clause that has it."""
        offsets, starts = self._passages.offsets, self._passages.starts
        best = self._best_passages(texts, categories, np.diff(offsets)[texts] > 1)
        for at, pair in enumerate(zip(texts.tolist(), categories.tolist(), strict=True) if self._ruled else ()):
            if rule := self._ruled.get(pair):
                first, stop = offsets[pair[0] : pair[0] + 2]
                best[at] = first + np.searchsorted(starts[first:stop], rule.evidence.start, "right") - 1
        return best

    @cached_property
    def _sentiments(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each text's sentiment, and that of each of its categories."""
        model, verdicts = self._model, self._verdicts
        if model.tones is None:
            return None
        passages = Passages.of(self._texts) if model.clause_penalty is None else self._passages
        tones = model.tones.probabilities(passages.strings.tolist())
        overall = sentiment_of(tones, passages, np.ones((len(tones), 1), bool), on_themes=False)
        by_category = np.full(self.scores.shape, -1, np.int8)
        if verdicts.chosen is None:
            by_category[np.arange(len(overall)), verdicts.category] = overall[:, 0]
        else:
            counted = passages.is_clause[:, None] & (self._passage_scores > 0)
            texts, categories = np.nonzero(verdicts.chosen)
            counted[self._best_clauses(texts, categories), categories] = True
            by_category[texts, categories] = sentiment_of(tones, passages, counted, on_themes=True)[texts, categories]
        silent = ~np.isin(self._statuses, (SCORED, UNLIKE))
        overall[silent] = by_category[silent] = -1
        if self._given and self._given.sentiments is not None:
            return overruled_by(self._given.sentiments.toarray() - 1, overall[:, 0], by_category)
        return overall[:, 0], by_category
