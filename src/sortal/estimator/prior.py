"""Stage 1, the prior: what the codebook says of each text, before any label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sortal.estimator.settings import Settings
from sortal.estimator.training import TrainingSet
from sortal.views.base import View

_FEW_TEXTS, _USUAL_SPREAD = 3, 0.1  # a handful of texts says little of how nearnesses vary


class Prior(NamedTuple):
    """View v's logits are `strengths[v] * view.prior + offsets[v]`. Both are 0 for a view with no part in it."""

    views: Sequence[View]
    strengths: np.ndarray  # (n_views,)
    offsets: np.ndarray  # (n_views, n_categories)

    def by_view(self, rows: np.ndarray) -> dict[int, np.ndarray]:
        """The logits of each view that has a part, by its place."""
        parts = {}
        for place in np.flatnonzero(self.strengths).tolist():
            parts[place] = np.tile(self.offsets[place], (len(rows), 1))
            nearness = self.views[place].prior
            assert nearness is not None
            parts[place][:, : nearness.shape[1]] += self.strengths[place] * nearness[rows]
        return parts

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return sum(self.by_view(rows).values(), np.zeros((len(rows), self.offsets.shape[1]), np.float32))

    def scaled(self, factors: np.ndarray | float) -> "Prior":
        factors = np.broadcast_to(np.asarray(factors, np.float32), self.strengths.shape)
        return Prior(self.views, self.strengths * factors, self.offsets * factors[:, None])


def prior_of(views: Sequence[View], training: TrainingSet, settings: Settings) -> Prior:
    """A category that the codebook says nothing of stands still, at the height of the average one."""
    named, other = np.flatnonzero(training.named), training.other
    shares = np.array([settings.prior_shares.get(view.name, 0) * (view.prior is not None) for view in views], float)
    strengths, offsets = np.zeros(len(views), np.float32), np.zeros((len(views), len(training.named)), np.float32)
    unclaimed = next((view.unclaimed for view in views if view.unclaimed is not None), settings.catch_all_share)
    for place, view in enumerate(views):
        if view.prior is None or not shares[place] or not len(named):
            continue
        nearness, doubt = view.prior[:, named], _FEW_TEXTS / (len(view.prior) + _FEW_TEXTS)
        # A description brings a category nearer to every text than a bare name does.
        shifts, described = np.zeros(len(named), np.float32), training.described[named]
        if described.any() and not described.all():
            shifts[described] = (1 - doubt) * (nearness[:, described].mean() - nearness[:, ~described].mean()).clip(0)
            nearness = nearness - shifts
        # Against a category that stands still, it also matters how near a text is to all the rest.
        stands = len(named) < max(2, len(training.named) - (other >= 0))
        variance = (nearness if stands else nearness - nearness.mean(1, keepdims=True)).var()
        spread = ((1 - doubt) * variance + doubt * _USUAL_SPREAD**2 + settings.faintest**2) ** 0.5
        strengths[place] = settings.prior_spread * shares[place] / shares.sum() / spread
        offsets[place, named] = -strengths[place] * (shifts + nearness.mean())
        if other >= 0 and other not in named:  # it stands at the height that the texts which fit worst do not reach
            offsets[place, other] = strengths[place] * (np.quantile(nearness.max(1), unclaimed) - nearness.mean())
    return Prior(views, strengths, offsets)
