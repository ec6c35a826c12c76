"""For a large job: a model of words alone that answers the texts that it is sure of, sparing the encoder."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sortal.estimator.fitting import Linear, feature_shares, fit
from sortal.estimator.prior import prior_of
from sortal.estimator.settings import Settings
from sortal.estimator.training import TrainingSet
from sortal.inference.links import sigmoid, softmax
from sortal.inference.scorer import margins
from sortal.views.base import View

_HELD_OUT = 6  # one row in so many
# The share of all answers that were right, and that it may change. About half as many wrong ones turn right.
_AT_RISK = 0.012


def shortcut(
    word_views: Sequence[View], scores: np.ndarray, training: TrainingSet, settings: Settings
) -> tuple[Linear, float]:
    """A model that has learned the whole model's `scores`, and the least margin at which it may stand in for it."""
    n_rows, multi_label = len(scores), training.multi_label
    probabilities, held_out = (sigmoid if multi_label else softmax)(scores), np.arange(n_rows) % _HELD_OUT == 0
    targets = np.where(training.targets.any(1, keepdims=True), training.targets, probabilities)
    taught = replace(training, targets=targets, weights=(~held_out).astype(np.float32))
    prior = prior_of(word_views, training, settings).scaled(0.5)
    closely = replace(settings, penalty=settings.penalty / 3)  # these targets have no noise to guard against
    linear = fit(prior, feature_shares(word_views, settings), taught, closely)

    own, probabilities = linear.scores(np.flatnonzero(held_out)), probabilities[held_out]
    if multi_label:
        risks = (np.maximum(probabilities, 1 - probabilities) * ((own > 0) != (probabilities > 0.5))).sum(1)
    else:
        risks = probabilities.max(1) * (own.argmax(1) != probabilities.argmax(1))
    leads = margins(own, multi_label)
    order = np.argsort(-leads)
    affordable = int(np.searchsorted(np.cumsum(risks[order]), _AT_RISK * len(own)))
    return linear, float(leads[order[min(affordable, len(own) - 1)]])
