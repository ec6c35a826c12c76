"""Why a person should look at an answer, in plain words."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sortal.inference.prediction import Answers
from sortal.inference.scoring import EMPTY, NO_KNOWN_WORDS, NON_ANSWER, SCORED, UNLIKE
from sortal.text.index import answer_key, entries_of
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words

CLOSE_CALL, UNSURE, BORDERLINE, WRONG_LABEL, WRONG_LABELS, TOO_DOUBTFUL, NO_CATEGORY, CLASH = range(5, 13)
WRONG_TEACHER, WRONG_TEACHERS = 13, 14
MESSAGES = {
    SCORED: "",
    EMPTY: "empty text",
    NON_ANSWER: "not an answer",
    NO_KNOWN_WORDS: "no known words",
    UNLIKE: "unlike anything in these categories",
    CLOSE_CALL: "close call between {0} and {1}",
    UNSURE: "low confidence",
    BORDERLINE: "close call on {0}",
    WRONG_LABEL: "the label looks wrong: it reads like {0}",
    WRONG_LABELS: "the labels look wrong about {0}",
    TOO_DOUBTFUL: "too doubtful to sort: perhaps {0}",
    NO_CATEGORY: "no category fits: the nearest is {0}",
    CLASH: "the rules for {0} and {1} clash",
    WRONG_TEACHER: "the teacher may be wrong: it reads like {0}",
    WRONG_TEACHERS: "the teacher may be wrong about {0}",
}
_NON_ANSWERS = (
    "n a, na, none, nil, null, nan, nothing, no comment, no comments, no answer, not applicable, "
    "idk, dont know, i dont know, not sure, no idea, x, xx, xxx"
)
NON_ANSWERS = frozenset(_NON_ANSWERS.split(", "))  # each as its folded words
_CLOSE = 0.5  # the runner-up's probability as a share of the winner's
_SURE = 0.5
_WRONG = 0.25  # a label looks wrong if its probability is under this share of the likeliest alternative's
_TEACHER_ALONE = 0.6  # how often a teacher is right about an answer that the model gives no chance


def non_answer_entries(except_for: Iterable[Sequence[str]] = ()) -> np.ndarray:
    """Index entries for whole texts that say nothing, less those whose words are in `except_for`."""
    kept = sorted({tuple(text.split()) for text in NON_ANSWERS} - set(map(tuple, except_for)))
    keys = np.zeros(len(kept), np.int64)
    for at, words in enumerate(kept):
        for word in hash_words(words):
            keys[at : at + 1] = answer_key.py_func(keys[at : at + 1], word)
    return entries_of(keys, -1)


class Verdicts(NamedTuple):
    """Per text. A reason's message may name the categories `first` and `second`."""

    category: np.ndarray
    confidence: np.ndarray
    reasons: np.ndarray
    first: np.ndarray
    second: np.ndarray
    labelled: np.ndarray
    chosen: np.ndarray | None

    def messages(self, categories: Sequence[Any]) -> Strings:
        shape = (len(MESSAGES), len(categories), len(categories))
        named = self.reasons >= CLOSE_CALL
        cases = np.ravel_multi_index(
            (self.reasons, self.first * named, self.second * np.isin(self.reasons, (CLOSE_CALL, CLASH))), shape
        )
        cases, places = np.unique(cases, return_inverse=True)
        parts = zip(*(part.tolist() for part in np.unravel_index(cases, shape)), strict=True)
        return Strings.of(MESSAGES[reason].format(categories[a], categories[b]) for reason, a, b in parts).take(places)

    def with_teacher(self, taught: np.ndarray) -> "Verdicts":
        """The labels of the `taught` texts are only a teacher's answers, the surer the more the model agrees."""
        cases = [taught & (self.reasons == WRONG_LABEL), taught & (self.reasons == WRONG_LABELS)]
        return self._replace(
            confidence=self.confidence + taught * _TEACHER_ALONE * (1 - self.confidence),
            reasons=np.select(cases, [WRONG_TEACHER, WRONG_TEACHERS], self.reasons),
            first=np.where(taught & (self.reasons == SCORED), self.category, self.first),
            labelled=self.labelled & ~taught,
        )

    def answers(
        self, because: Strings, categories: Sequence[Any], other: int, min_confidence: float | np.ndarray
    ) -> Answers:
        """Leave out the category of an empty text, of a non-answer if there is no catch-all, and of a doubtful text."""
        silent = ~self.labelled & ((self.reasons == EMPTY) | ((self.reasons == NON_ANSWER) & (other < 0)))
        doubtful = ~self.labelled & ~silent & (self.confidence < min_confidence)
        reasons = np.where(doubtful & np.isin(self.reasons, (SCORED, UNSURE)), TOO_DOUBTFUL, self.reasons)
        category = np.where(silent | doubtful, -1, self.category).astype(np.int32)
        chosen = None if self.chosen is None else self.chosen & (category >= 0)[:, None]
        confidence = np.where(silent, 0, self.confidence).astype(np.float32)
        first = np.where(reasons == TOO_DOUBTFUL, self.category, self.first)
        return Answers(
            category, confidence, because, self._replace(reasons=reasons, first=first).messages(categories), chosen
        )


def judge_one(
    probabilities: np.ndarray, category: np.ndarray, statuses: np.ndarray, labels: Any, labelled: np.ndarray
) -> Verdicts:
    """Verdicts where each text has one `category`: among its `labels` if it is `labelled`, and else its likeliest."""
    rows, others = np.arange(len(category)), probabilities.copy()
    confidence = believed = probabilities[rows, category]
    others[rows, category] = -1
    if labels is not None:  # a parent as a label is as likely as all its children
        others[labels], believed = -1, (probabilities * labels).sum(1)
    rival = others.argmax(1)
    second = others[rows, rival]
    close = (second >= _CLOSE * confidence) & (confidence + second >= _SURE)
    reasons = np.where(close, CLOSE_CALL, np.where(confidence < _SURE, UNSURE, SCORED))
    wrong = np.isin(statuses, (SCORED, UNLIKE)) & (believed < _WRONG * second)
    reasons = np.where(labelled, WRONG_LABEL * wrong, np.where(statuses == SCORED, reasons, statuses))
    return Verdicts(category, confidence, reasons, np.where(labelled, rival, category), rival, labelled, None)


def judge_many(
    probabilities: np.ndarray, category: np.ndarray, statuses: np.ndarray, chosen: np.ndarray, labelled: np.ndarray
) -> Verdicts:
    """Verdicts where each category is a yes or no. A text's confidence is the chance that all of those are right."""
    sureness = np.where(chosen, probabilities, 1 - probabilities)
    least, weakest, has_words = sureness.argmin(1), sureness.min(1), np.isin(statuses, (SCORED, UNLIKE))
    confidence = np.where(has_words | labelled, sureness.prod(1), 0)
    reasons = np.select(
        [labelled, statuses != SCORED, ~chosen.any(1), weakest < 1 / (1 + _CLOSE), confidence < _SURE / 2],
        [WRONG_LABELS * (has_words & (weakest < _WRONG / (1 + _WRONG))), statuses, NO_CATEGORY, BORDERLINE, UNSURE],
    )
    return Verdicts(category, confidence, reasons, least, least, labelled, chosen)


def as_in_format_1(verdicts: Verdicts, probabilities: np.ndarray) -> Verdicts:
    """A model of format 1 gives the notes that it always gave, and for several categories the least sure one's odds."""
    reasons, confidence = verdicts.reasons, verdicts.confidence
    if verdicts.chosen is None:
        return verdicts._replace(reasons=np.where(reasons == UNSURE, UNLIKE, reasons))
    weakest = np.where(verdicts.chosen, probabilities, 1 - probabilities).min(1)
    reasons = np.where(np.isin(reasons, (UNSURE, NO_CATEGORY)), BORDERLINE * (weakest < 1 / (1 + _CLOSE)), reasons)
    return verdicts._replace(reasons=reasons, confidence=np.where(confidence > 0, weakest, 0))
