"""Headings for kindred themes."""

from collections.abc import Collection

import numpy as np

from sortal.discovery.names import Namer

_FEWEST_TO_GROUP = 12  # a shorter list is read at a glance
_KIN = 0.4  # links between two themes, as a multiple of what chance would give
_FAMILY_SIZES = (2, 4)  # of the groups for which names are proposed
_SUITS_A_CHILD = 0.3  # the least score of a parent's name
_SYNONYM = 0.9  # a name this near to one theme is another name for it, and no broader
_LARGEST_FAMILY = 0.6  # as a share of the themes: a heading for nearly all says nothing


def parents_of(namer: Namer, members: np.ndarray, lifts: np.ndarray, taken: Collection[str]) -> list[str | None]:
    """A parent for themes that are linked and that one name suits. The rest stay at the top.

    Grouping first and naming afterwards gives worse parents, since many a group has no name.
    """
    count = len(members)
    parents: list[str | None] = [None] * count
    if count < _FEWEST_TO_GROUP:
        return parents
    is_self = np.eye(count, dtype=bool)
    closest = np.argsort(-np.where(is_self, np.inf, lifts), axis=1, kind="stable")
    families = sorted({tuple(sorted(row[:size])) for row in closest.tolist() for size in _FAMILY_SIZES})
    broad = namer.candidates(np.vstack([members, *(members[list(family)].sum(0) for family in families)]))

    gains = (np.minimum(broad.nearness, broad.scores)[:count] - _SUITS_A_CHILD).clip(0)
    gains[:, (gains > 0).sum(0) > _LARGEST_FAMILY * count] = 0
    gains[:, broad.nearness[:count].max(0) > _SYNONYM] = 0
    used, is_kin = namer.stems_of(taken), (lifts >= _KIN) & ~is_self
    while True:
        gains *= (is_kin @ (gains > 0)) & np.array([stems not in used for stems in broad.stems], bool)
        worth = gains.sum(0) - gains.max(0)  # a name that suits just one theme is no parent
        if not (worth > 0).any():
            return parents
        best = worth.argmax()
        used.add(broad.stems[best])
        for child in np.flatnonzero(gains[:, best]):
            parents[child], gains[child] = broad.names[best], 0
