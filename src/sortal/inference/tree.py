"""Categories in a tree: which stand under which parent, and how far down an answer is sure."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sortal.codebook import STEP, ancestors_of, levels_of

_TOSS_UP = 0.7  # a sibling's probability as a share of the chosen one's


class Tree:
    """`nodes[level, c]` numbers category c's ancestor at that level, or c itself where its path is shorter."""

    def __init__(self, categories: Sequence[Any]) -> None:
        levels = [levels_of(category) for category in categories]
        self.depths = np.array(list(map(len, levels)))
        self.parents = list(dict.fromkeys(parent for category in categories for parent in ancestors_of(category)))
        self.nodes = np.zeros((self.depths.max(initial=1), len(categories)), np.int64)
        for level, row in enumerate(self.nodes):
            numbers: dict[tuple[Any, ...], int] = {}
            row[:] = [numbers.setdefault(tuple(path[: level + 1]), len(numbers)) for path in levels]
        self._keys = [f"{STEP.join(map(str, path))}{STEP}" for path in levels]

    @property
    def is_flat(self) -> bool:
        return len(self.nodes) == 1

    def under(self, path: Any) -> list[int]:
        """The places of the categories that are `path`, or lie under it."""
        start = f"{STEP.join(map(str, levels_of(path)))}{STEP}"
        return [place for place, key in enumerate(self._keys) if key.startswith(start)]

    def totals(self, values: np.ndarray, level: int) -> np.ndarray:
        """(n, n_nodes): `values` (n, n_categories), summed over each node of `level`."""
        order = np.argsort(self.nodes[level], kind="stable")
        firsts = np.flatnonzero(np.diff(self.nodes[level][order], prepend=-1))
        return np.add.reduceat(values[:, order], firsts, axis=1)

    def best_of_each_branch(self, allowed: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Of each text's `allowed` categories, the one with the highest score under each top-level parent."""
        rows, columns = np.nonzero(allowed)
        order = np.argsort(-scores[rows, columns], kind="stable")
        firsts = order[np.unique((rows * allowed.shape[1] + self.nodes[0, columns])[order], return_index=True)[1]]
        best = np.zeros_like(allowed)
        best[rows[firsts], columns[firsts]] = True
        return best

    def sure_levels(self, probabilities: np.ndarray, category: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many levels of each answer to show, and their probability.

        An answer stops at a parent that is likelier than not, if the step below it is a toss-up.
        """
        rows = np.arange(len(category))
        levels, confidence = self.depths[category], probabilities[rows, category]
        for level in range(len(self.nodes) - 1, 0, -1):
            totals, own = self.totals(probabilities, level), self.nodes[level, category]
            parent_of = self.nodes[level - 1, np.unique(self.nodes[level], return_index=True)[1]]
            family = totals * (parent_of == parent_of[own][:, None])
            whole, chosen = family.sum(1), family[rows, own]
            family[rows, own] = 0
            stops = (whole >= 0.5) & (family.max(1) >= _TOSS_UP * chosen)
            levels, confidence = np.where(stops, level, levels), np.where(stops, whole, confidence)
        return levels.astype(np.int8), confidence
