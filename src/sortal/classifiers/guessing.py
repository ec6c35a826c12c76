"""Guessing the categories of a pool's unlabelled texts.

Four opinions are mixed: a regression that leans on meaning, one that leans on wording, the names' cues, and the
clusters. Labels, held out in turn, decide how far to trust each: on topics the clusters win, and on kinds of question
the wording does.
"""

import numpy as np

from sortal.classifiers.calibration import mixing_weights, sharpness
from sortal.classifiers.clusters import Clusters, standard
from sortal.classifiers.lesson import Lesson, folds_needed
from sortal.classifiers.regression import regress, softmax
from sortal.kernels import in_threads
from sortal.tune import T


def guess(lesson: Lesson, random: np.random.Generator, n_jobs: int | None) -> np.ndarray:
    """float32 (n_texts, n_categories): each text's probabilities."""
    texts, labelled, folds = np.arange(lesson.n_texts), lesson.labelled, lesson.folds()
    labels = lesson.targets[texts] / lesson.targets[texts].sum(1, keepdims=True).clip(1e-9)
    held_out = [labelled[folds[labelled] == fold] for fold in range(folds_needed(len(labelled)))]
    held_out = [rows for rows in held_out if len(rows)]
    visible = [lesson.known, *(lesson.known & ~np.isin(np.arange(len(folds)), rows) for rows in held_out)]
    cues = _cue_opinion(lesson)

    def unseen(runs: list[np.ndarray]) -> np.ndarray:
        """Each run's opinions on the labelled texts that it did not see."""
        return np.concatenate(
            [runs[0][:, :0], *(run[:, rows] for run, rows in zip(runs[1:], held_out, strict=True))], 1
        )

    truth = labels[np.concatenate([texts[:0], *held_out])]
    jobs = [
        lambda: Clusters(lesson.views, texts, random),
        *(lambda seen=seen: _opinions(lesson, seen, cues) for seen in visible),
    ]
    clusters, *runs = in_threads(lambda job: job(), jobs, n_jobs)

    usual = np.array([1, T.w0, T.sh / (1 + len(labelled) / labels.shape[1]) ** T.shp, 0])
    weights = _mix(unseen(runs), truth, usual, T.firm)

    def refined(run: int) -> np.ndarray:
        first = standard(np.tensordot(weights, runs[run], 1))
        first = _with_catch_all(first, lesson, visible[run])
        return np.stack([clusters.refine(first, labels, visible[run][texts], lesson.other), first])

    runs = in_threads(refined, range(len(runs)), n_jobs)
    weights = _mix(unseen(runs), truth, np.array([1.0, 0.0]), T.firm2)
    scores = np.tensordot(weights, runs[0], 1)
    size = scores.std() + np.float32(1e-6)
    factor = sharpness(np.tensordot(weights, unseen(runs), 1) / size, truth, T.sharp, T.sfirm)
    T.debug = weights
    return softmax(scores * np.float32(factor / size))


def _mix(opinions: np.ndarray, truth: np.ndarray, usual: np.ndarray, firmness: float) -> np.ndarray:
    """Weights near `usual` in direction; their overall size is nearly free."""
    direction = usual / np.linalg.norm(usual)
    precision = firmness * (np.eye(len(usual)) - 0.9 * np.outer(direction, direction))
    weights = mixing_weights(opinions, truth, T.size * usual / usual.sum(), precision).clip(0)
    return (weights if weights.any() else usual).astype(np.float32)


def _cue_opinion(lesson: Lesson) -> np.ndarray:
    cues = lesson.views.cue_scores[: lesson.n_texts] ** np.float32(T.cpow)
    cues = standard((cues - T.nmid * cues.mean(0)) / (cues.std(0) + np.float32(1e-3) * cues.std() + 1e-9) ** T.z)
    if lesson.views.encoded.shape[1]:
        texts, names = np.split(lesson.views.encoded, [lesson.n_texts])
        named = lesson.known[lesson.n_texts :]
        if named.any():
            near = (texts - T.nmid * texts.mean(0)) @ ((names - names[named].mean(0)) * named[:, None]).T
            cues = standard(cues + T.ecue * standard(near))
    return cues


def _opinions(lesson: Lesson, seen: np.ndarray, cues: np.ndarray) -> np.ndarray:
    """float32 (4, n_texts, n_categories): by meaning, by wording, by cues, and by the labels' counts."""
    rows, views = np.flatnonzero(seen), lesson.views
    opinions = np.zeros((4, *cues.shape), np.float32)
    opinions[2] = cues
    if not len(rows):
        return opinions
    design, targets = views.design.take(rows), lesson.targets[rows]
    targets = targets / targets.sum(1, keepdims=True).clip(1e-9)
    sizes = targets.sum(0)
    evenly = targets @ (1 / sizes.clip(1)) + 1e-9
    by_meaning = dict(vector=T.fv, meaning=T.fm, encoder=T.fe, stem=T.fs, concept=T.fc, cue=T.fq, pair=T.fp)
    by_wording = dict(vector=T.gv, meaning=0, encoder=T.ge, stem=T.gst, concept=T.gc, cue=0, pair=T.gp)
    for at, shares in enumerate((by_meaning, by_wording)):
        linear = regress(
            design, views.gains(shares), targets, lesson.trust[rows], penalty=T.lam1, steps=10, centre=evenly
        )
        scores = linear.scores(views.design)[: lesson.n_texts]
        opinions[at] = standard((scores - T.mid * scores.mean(0)) * (sizes > 0))
    return opinions


def _with_catch_all(scores: np.ndarray, lesson: Lesson, seen: np.ndarray) -> np.ndarray:
    """The catch-all wins a text for which no other category scores well, or which is like its own examples."""
    if lesson.other >= 0:
        examples = float(lesson.targets[seen, lesson.other].sum())
        rivals = np.delete(scores, lesson.other, 1).max(1)
        scores[:, lesson.other] = np.maximum(
            np.quantile(rivals, T.oq), scores[:, lesson.other] if examples else -np.inf
        )
    return scores
