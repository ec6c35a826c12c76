"""Where the categories that no label speaks for should stand, against those that labels do."""

import numpy as np

from sortal.estimator.lesson import Lesson
from sortal.inference.links import softmax

_CATCH_ALL_SHARE = 0.12


def corrections(scores: np.ndarray, cues: np.ndarray, lesson: Lesson) -> np.ndarray:
    """What to add to each category's first-guess `scores`. They and `cues` are (n_texts, k), with a spread of 1."""
    counts = lesson.targets[lesson.labelled].sum(0)
    catch_all = np.arange(len(counts)) == lesson.other
    bare = (counts == 0) & ~catch_all
    if not len(lesson.unlabelled) or len(counts) < 2:
        return np.zeros(len(counts), np.float32)
    lifts = _absence(cues) * bare
    if len(lesson.labelled) and bare.any():
        lifts += _lift(
            scores + lifts, bare, _share_of_bare(softmax(2 * (cues + lifts))[:, bare].sum(1), counts, lesson)
        )
    lifts += _lift(scores + lifts, catch_all, _CATCH_ALL_SHARE)
    return (lifts - lifts.mean()).astype(np.float32)


def _absence(cues: np.ndarray) -> np.ndarray:
    """Below 0 for a category that few texts clearly speak of: it may be absent, and should not collect vague texts."""
    second, first = np.partition(cues, -2, axis=1)[:, -2:].T
    support = np.bincount(cues.argmax(1), (first - second - 1).clip(0, 2), cues.shape[1])
    return 0.7 * np.log((support + 1) / (support.mean() / 2 + 1)).clip(None, 0)


def _share_of_bare(sent: np.ndarray, counts: np.ndarray, lesson: Lesson) -> float:
    """The share of the texts that belong to categories without labels, given how far the cues send each text there.

    Labels for only some categories teach that every text is more like those than like a bare name. Yet if the labels
    were taken as they came, the categories that they miss are really rare.
    """
    share, n_labelled, singletons = sent[lesson.unlabelled].mean(), len(lesson.labelled), (counts == 1).sum()
    if not singletons and (counts > 0).mean() <= 0.5:  # labels taken as they come would have a tail
        return share
    mistaken = sent[lesson.labelled].mean() + sent.std() / n_labelled**0.5
    return min(share, max(3 * (share - mistaken), (singletons / n_labelled) ** 2))


def _lift(scores: np.ndarray, group: np.ndarray, share: float) -> np.ndarray:
    """What to add to a group of categories so that it wins at least `share` of the texts."""
    if group.all() or not group.any() or share <= 0:
        return np.zeros(len(group))
    shortfalls = scores[:, ~group].max(1) - scores[:, group].max(1)
    return group * max(np.quantile(shortfalls, min(share, 1)), 0)
