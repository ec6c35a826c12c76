"""Trials' answers taken together, and scored."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from sortal.evaluation.scores import Scores
from sortal.evaluation.trials import WORST, Mistake, Trial
from sortal.evaluation.truth import LabelledTexts


class Level(NamedTuple):
    """The scores at one level of a tree, over the texts whose labels reach it."""

    level: int
    ours: Scores
    baseline: Scores | None


@dataclass(frozen=True)
class Outcome:
    """The answers for all the tested `rows`, in that order. `levels` is empty unless the categories form a tree."""

    rows: np.ndarray
    truth: sp.csr_array
    chosen: sp.csr_array
    confidence: np.ndarray
    reviews: list[str]
    ours: Scores
    baseline: Scores | None
    levels: list[Level]
    mistakes: list[Mistake]

    @classmethod
    def of(cls, data: LabelledTexts, trials: list[Trial]) -> "Outcome":
        parts = Trial(*zip(*trials, strict=True))
        rows, chosen = np.concatenate(parts.rows), sp.vstack(parts.chosen, "csr")
        truth, groups = data.members[rows], data.groups[rows]
        theirs = None if trials[0].baseline is None else sp.vstack(parts.baseline, "csr")

        levels = []
        for level in range(1, data.depth + 1) if data.depth > 1 else ():
            ancestors, reaches = data.at_level(level)
            if len(at := np.flatnonzero(reaches[rows])):
                cut = [None if each is None else (each[at] @ ancestors).sign() for each in (truth, chosen, theirs)]
                levels.append(Level(level, *_scores(groups[at], *cut)))
        distinct = {data.groups[each.row]: each for trial in trials for each in trial.mistakes}
        worst = sorted(distinct.values(), key=lambda each: -each.prediction.confidence)[:WORST]
        confidence, reviews = np.concatenate(parts.confidence), [each for trial in trials for each in trial.reviews]
        return cls(rows, truth, chosen, confidence, reviews, *_scores(groups, truth, chosen, theirs), levels, worst)


def _scores(
    groups: np.ndarray, truth: sp.csr_array, ours: sp.csr_array, theirs: sp.csr_array | None
) -> tuple[Scores, Scores | None]:
    return Scores.of(truth, ours, groups), None if theirs is None else Scores.of(truth, theirs, groups)
