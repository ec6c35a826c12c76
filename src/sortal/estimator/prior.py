"""Stage 1, the prior: what the codebook says of each text, before any label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sortal.estimator.settings import Settings
from sortal.views.base import View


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


def prior_of(views: Sequence[View], n_categories: int, other: int, settings: Settings) -> Prior:
    """A column past the views' own is a catch-all too."""
    shares = np.array([settings.prior_shares.get(view.name, 0) * (view.prior is not None) for view in views], float)
    strengths, offsets = np.zeros(len(views), np.float32), np.zeros((len(views), n_categories), np.float32)
    unclaimed = next((view.unclaimed for view in views if view.unclaimed is not None), settings.catch_all_share)
    for place, view in enumerate(views):
        if view.prior is None or not shares[place] or not (named := np.flatnonzero(view.prior.any(0))).size:
            continue
        nearness = view.prior[:, named]
        # With a handful of texts, a category's mean says more about them than about its name.
        shifts = settings.recentring * nearness.sum(0) / (len(nearness) + 5)
        nearness = nearness - shifts
        spread = (nearness - nearness.mean(1, keepdims=True)).std() if len(named) > 1 else nearness.std()
        strengths[place] = settings.prior_spread * shares[place] / shares.sum() / np.hypot(spread, settings.faintest)
        offsets[place, named] = -strengths[place] * (shifts + nearness.mean())
        if other >= 0 and other not in named:
            # The catch-all stands still, at the height that the texts which fit the rest worst do not reach.
            height = np.quantile(nearness.max(1), unclaimed) - nearness.mean()
            offsets[place, other] = strengths[place] * height
    return Prior(views, strengths, offsets)
