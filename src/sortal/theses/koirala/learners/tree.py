"""A decision tree in arrays: sending rows down it, and C4.5's error-based pruning."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from sortal.kernels import kernel
from sortal.storage import read_only

# A node's `branches` children lie together from `first` on. A row goes to the first whose `upper` it does not exceed.
NODE = np.dtype([("feature", np.int64), ("first", np.int64), ("branches", np.int64), ("upper", np.float64)])
_SLACK = 0.1  # C4.5 takes a smaller tree even if it expects this many more errors


@kernel(_nrt=False)
def _descend(
    nodes: np.ndarray,
    start: int,
    steps: int,
    table: tuple[np.ndarray, np.ndarray, np.ndarray],
    rows: np.ndarray,
    reached: np.ndarray,
) -> None:
    bounds, features, values = table
    for at in range(len(rows)):
        node, end = start, bounds[rows[at] + 1]
        for _ in range(steps):
            if not nodes[node].branches:
                break
            feature, low, high = nodes[node].feature, bounds[rows[at]], end
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if features[middle] < feature else (low, middle)
            value = values[low] if low < end and features[low] == feature else 0.0
            node = nodes[node].first
            while value > nodes[node].upper:
                node += 1
        reached[at] = node


class Rows:
    """A table with sorted indices, in the form that is sent down trees."""

    def __init__(self, table: csr_array) -> None:
        self._table = read_only(table.indptr, np.int64), read_only(table.indices, np.int64), read_only(table.data)

    def descend(self, nodes: np.ndarray, rows: np.ndarray, start: int = 0, steps: int | None = None) -> np.ndarray:
        """The node that each of `rows` reaches from `start`: a leaf, unless `steps` run out first."""
        reached = np.empty(len(rows), np.int64)
        _descend(read_only(nodes), int(start), steps or len(nodes), self._table, rows, reached)
        return reached


@dataclass
class Tree:
    nodes: np.ndarray  # NODE; the root is first
    counts: np.ndarray  # (n_nodes, n_classes): the training rows that reach each node

    def children(self, node: int) -> range:
        first = self.nodes["first"][node]
        return range(first, first + self.nodes["branches"][node])

    def walk(self) -> Iterator[tuple[int, int, int]]:
        """Each node below the root, depth first, with its parent and the parent's depth."""
        pending = [(child, 0, 0) for child in reversed(self.children(0))]
        while pending:
            node, _, depth = step = pending.pop()
            yield step
            pending += [(child, node, depth + 1) for child in reversed(self.children(node))]

    def prune(self, table: Rows, labels: np.ndarray, confidence: float) -> None:
        """From the leaves up, replace a subtree by a leaf, or by its largest branch, if that should err no more."""
        nodes, counts = self.nodes, self.counts
        as_leaf = expected_errors(counts, confidence)
        errors = np.where(nodes["branches"], np.nan, as_leaf)  # of each subtree, once it has been pruned
        pending: list[tuple[int, np.ndarray, np.ndarray | None]] = [(0, np.arange(len(labels)), None)]
        while pending:
            node, rows, reached = pending.pop()
            children = self.children(node)
            if reached is None:
                if len(rows) > counts[node].sum():  # a branch above was raised, and took in its siblings' rows
                    counts[node] = np.bincount(labels[rows], minlength=counts.shape[1])
                    as_leaf[node] = expected_errors(counts[node], confidence)
                    errors[node] = np.nan if children else as_leaf[node]
                if np.isnan(errors[node]):
                    reached = table.descend(nodes, rows, node, steps=1)
                    pending += [(node, rows, reached), *((child, rows[reached == child], None) for child in children)]
                continue

            largest = children[counts[children].sum(axis=1).argmax()]
            others = rows[reached != largest]
            leaves, places = np.unique(table.descend(nodes, others, largest), return_inverse=True)
            grown = counts[leaves]
            np.add.at(grown, (places, labels[others]), 1)
            raised = errors[largest] + (expected_errors(grown, confidence) - as_leaf[leaves]).sum()
            kept = errors[children].sum()
            if as_leaf[node] <= min(kept, raised) + _SLACK:
                nodes["branches"][node], errors[node] = 0, as_leaf[node]
            elif raised <= kept + _SLACK:
                nodes[node] = (*nodes[largest].item()[:-1], nodes["upper"][node])
                pending.append((node, rows, None))
            else:
                errors[node] = kept


def expected_errors(counts: np.ndarray, confidence: float) -> np.ndarray:
    """A leaf's size times the upper confidence limit of its error rate, from its counts by class on the last axis."""
    size, z = counts.sum(axis=-1), ndtri(1 - confidence)
    wrong, n = size - counts.max(axis=-1), np.maximum(size, 1)
    rate = (wrong + 0.5) / n
    wilson = (rate + z * z / (2 * n) + z * np.sqrt(rate * (1 - rate) / n + (z / (2 * n)) ** 2)) / (1 + z * z / n)
    return size * np.where(wrong, wilson, 1 - confidence ** (1 / n))  # with no error the limit is exact
