"""Supervised discretisation by minimum description length (Fayyad and Irani, 1993)."""

import math
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from sortal.theses.koirala.learners.cuts import SortedColumns, spread


def mdl_cut_points(table: csr_array, labels: np.ndarray) -> list[np.ndarray]:
    """Each column's cut points, rising; none for a column that says too little about the class."""
    columns, everything = SortedColumns.of(table, labels), np.bincount(labels)
    bounds = np.searchsorted(columns.entries["feature"], np.arange(table.shape[1] + 1))
    cut_points = []
    for start, end in pairwise(bounds):
        points, pending = [], [(columns.entries[start:end], everything)]
        while pending:
            entries, totals = pending.pop()
            for cut in columns.best_cuts(entries, totals):
                higher, lower = entries[: cut["end"]], entries[cut["end"] :]
                above = np.bincount(labels[higher["row"]], minlength=len(totals))
                if _pays_for_itself(np.array([totals, above, totals - above])):
                    points.append(cut["point"])
                    pending += [(higher, above), (lower, totals - above)]
        cut_points.append(np.sort(points))
    return cut_points


def _pays_for_itself(counts: np.ndarray) -> bool:
    """Whether a cut saves more bits than it takes to describe. `counts` are by class: the whole, then the two sides."""
    spreads, sizes, classes = spread(counts), counts.sum(axis=1), np.count_nonzero(counts, axis=1)
    whole_less_sides = np.array([1, -1, -1])
    cost = math.log2(sizes[0] - 1) + math.log2(3 ** int(classes[0]) - 2) - classes * spreads / sizes @ whole_less_sides
    return bool(spreads @ whole_less_sides > max(cost, 0))
