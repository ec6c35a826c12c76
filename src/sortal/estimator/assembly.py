"""From what the stages learned to a model that needs neither the thesaurus nor the texts."""

import numpy as np
import scipy.sparse as sp

from sortal.estimator.folding import TableRows, folded_views
from sortal.estimator.learning import Learned
from sortal.estimator.problem import Problem
from sortal.estimator.senses import meanings_of
from sortal.estimator.shortcut import shortcut
from sortal.inference import Model
from sortal.inference.familiarity import Familiarity
from sortal.inference.links import softmax
from sortal.inference.review import non_answer_entries
from sortal.inference.scorer import EncoderPart
from sortal.matrices import unit
from sortal.text.tokens import split_words

_LONGEST_NON_ANSWER = 24  # bytes
_UNLIKE = {True: 0.42, False: 0.15}  # of the median text's nearness, with an encoder and without
_FEWEST_FOR_A_CENTRE = 5  # the mean of fewer unlabelled texts would show what they say
_UNSURE, _FEW_LABELS = 0.6, 5


def assemble(problem: Problem, learned: Learned, n_jobs: int | None) -> Model:
    training, terms, linear, margin = problem.training, problem.terms, learned.linear, None
    k, multi_label, linears = training.targets.shape[1], training.multi_label, [learned.linear]
    scores = linear.scores(training.rows)
    if problem.sample.is_partial:
        quick, margin = shortcut(problem.word_views, scores, training, problem.settings)
        linears.append(quick)

    short = np.flatnonzero(training.targets.any(1) & (np.diff(training.texts.offsets) < _LONGEST_NON_ANSWER))
    named = [str(category) for category in problem.labels.paths] + list(problem.rules.phrases if problem.rules else ())
    non_answers = non_answer_entries(except_for=split_words([*training.texts.take(short), *named]))
    blank = np.full(k, -float(multi_label))
    blank[training.other] += 0.5 * (training.other >= 0)
    rows = TableRows(terms, k * len(linears), centres=not multi_label)
    table = rows.table(linears, problem.pairs.norms, blank, non_answers, n_jobs)

    no_senses = sp.csr_array((len(problem.pairs.norms), rows.lexicon.senses.shape[1]), dtype=np.float32)
    candidates = sp.vstack([*rows.senses(), no_senses], format="csr")
    part = None
    if problem.encoder:
        weights = np.zeros((problem.encoder.width, k), np.float32)
        weights = sum((each.encoder for each in folded_views(linear) if each.encoder is not None), weights)
        weights = weights if multi_label else weights - weights.mean(1, keepdims=True)
        part = EncoderPart(problem.encoder, weights, terms.pool.signatures, margin)
    return Model(
        problem.labels.categories,
        table,
        meanings_of(candidates, table.weights[:, -k:].argmax(1), terms, problem.cues),
        multi_label=multi_label,
        other=training.other,
        encoder=part,
        familiarity=_familiarity(
            problem, scores - (0 if multi_label else scores.mean(1, keepdims=True)), table.offsets[0, :k]
        ),
        clause_penalty=problem.settings.clause_penalty if multi_label else None,
        rules=problem.rules,
        language=terms.knowledge.language,
        advice=_advice(problem, scores, learned.accuracy),
    )


def _familiarity(problem: Problem, scores: np.ndarray, offsets: np.ndarray) -> Familiarity:
    training, view, wholes = problem.training, problem.sentences, problem.training.passages.offsets[:-1]
    profiles, centres = (scores - offsets)[wholes], np.zeros((len(offsets), 0), np.float32)
    if view:
        profiles, known = view.features.left[wholes], training.known[wholes]
        members = np.where(known[:, None], training.targets[wholes], softmax(2 * scores[wholes]))
        members *= known[:, None] | (members.sum(0) >= _FEWEST_FOR_A_CENTRE)
        centres = np.ascontiguousarray(unit(view.directions + members.T @ profiles / (1 + members.sum(0))[:, None]).T)
    # The mean of a few texts would show what they say, and they are too few to compare a table with.
    mean = profiles.mean(0) * (len(wholes) >= _FEWEST_FOR_A_CENTRE)
    known_so_far = Familiarity(centres, 0, mean, float(profiles.var(0).sum()), len(wholes))
    usual = np.median(known_so_far.nearness(profiles[:: 1 + profiles.size // 1_000_000]))
    return known_so_far._replace(least=_UNLIKE[bool(view)] * max(float(usual), 0))


def _advice(problem: Problem, scores: np.ndarray, accuracy: float) -> str:
    training, paths = problem.training, problem.labels.paths
    if accuracy >= _UNSURE or len(paths) < 2 or training.multi_label:
        return ""
    second, best = np.argsort(scores[:2_000], axis=1)[:, -2:].T
    pairs, counts = np.unique(np.minimum(second, best) * len(paths) + np.maximum(second, best), return_counts=True)
    one, another = (paths[place] for place in divmod(int(pairs[counts.argmax()]), len(paths)))
    remedy = (
        "Give each category a description and a few examples, or label about 30 rows."
        if len(training.tested) < _FEW_LABELS * len(paths)
        else "Label more rows, or merge the categories that overlap."
    )
    # The estimate is too rough to quote.
    return (
        f"These categories are hard to tell apart, above all {one!r} and {another!r}, "
        f"so many answers may be wrong. {remedy}"
    )
