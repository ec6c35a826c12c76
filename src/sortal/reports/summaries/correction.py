"""Shares corrected by a sample of labels, for the whole table and for its groups."""

from typing import NamedTuple

import numpy as np

from sortal.evaluation.intervals import effective_size
from sortal.evaluation.shares import unlabelled_shares
from sortal.reports.summaries.coding import NO_ANSWER, Coding
from sortal.reports.summaries.counts import Counts
from sortal.reports.summaries.sample import FEWEST_LABELS, Sample
from sortal.reports.summaries.sheet import SortedSheet

_ROUNDS = 100


class Shares(NamedTuple):
    """Each is (n_groups, n_categories), with NaN where there is no figure."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def as_sorted(cls, counts: Counts) -> "Shares":
        return cls(counts.share, *np.full((2, *counts.share.shape), np.nan))


def corrected_shares(sheet: SortedSheet, sample: Sample, counts: Counts, overall: np.ndarray | None = None) -> Shares:
    """The groups' shares add up to the corrected `overall` ones. A group has ranges only if it has labels enough."""
    figures = _own_figures(sheet, sample, counts)
    totals = (figures[0, 0] if overall is None else np.nan_to_num(overall)) * counts.weight.sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        share = _raked(counts, totals) / counts.weight[:, None]
    # Rows that were left without a category are now shared out among the others.
    ends = np.minimum(figures[1], share), np.maximum(figures[2], share)
    return Shares(*(np.where(sheet.coding.is_theme, each, np.nan) for each in (share, *ends)))


def _own_figures(sheet: SortedSheet, sample: Sample, counts: Counts) -> np.ndarray:
    """(3, n_groups, n_categories): the share and its range, from each group's own labels."""
    figures = np.full((3, *counts.count.shape), np.nan)
    weights = np.ones(len(sheet.is_row)) if sheet.weights is None else sheet.weights
    rows = np.flatnonzero(sheet.is_counted)
    groups, labelled, others = map(counts.groups_of, (rows, sample.labelled.rows, sample.others.rows))
    members = np.zeros((len(sheet.coding.named), len(sheet.coding.categories)), bool)
    members[sheet.coding.holds["answer"], sheet.coding.holds["category"]] = True
    for group in np.flatnonzero(np.bincount(labelled) >= FEWEST_LABELS):
        own = rows[groups == group]
        known, unknown = own[sheet.is_labelled[own]], own[~sheet.is_labelled[own]]
        figures[:, group] = np.bincount(sheet.coding.answers[known], weights[known], len(members)) @ members
        if (others == group).any():
            here = sample.labelled.among(labelled == group), sample.others.among(others == group)
            shares = unlabelled_shares(sample.truth[labelled == group], *here, effective_size(weights[unknown]))
            figures[:, group] += shares * weights[unknown].sum()
        else:
            figures[2, group] += weights[unknown].sum()
        figures[:, group] /= counts.weight[group]
    return figures


def _raked(counts: Counts, totals: np.ndarray) -> np.ndarray:
    """The sorted rows' weights, scaled so that each category has its total and each group keeps its size.

    This is iterative proportional fitting. In a tree it goes from the top down.
    """
    raked = np.zeros_like(counts.weighted)
    for parent, members in _rivals(counts.coding):
        room, had = (counts.weight, counts.weight) if parent < 0 else (raked[:, parent], counts.weighted[:, parent])
        wanted, cells = totals[members], counts.weighted[:, members]
        is_partition = parent < 0 and not counts.coding.separator
        if wanted.sum() > room.sum() or (is_partition and wanted.any()):
            wanted = wanted * room.sum() / wanted.sum()
        # The last column is for the rows that have none of these categories.
        wanted = np.append(wanted, max(room.sum() - wanted.sum(), 0))
        cells = np.column_stack([cells, (had - cells.sum(1)).clip(0)])
        # Rows that were missed could be in any group. Scaling up the few that were found would only magnify chance.
        missed = (wanted - cells.sum(0)).clip(0) + 1e-6 * wanted
        cells += np.outer(room / max(room.sum(), 1e-300), missed)
        for _ in range(_ROUNDS):
            cells *= wanted / cells.sum(0).clip(1e-300)
            cells *= (room / cells.sum(1).clip(1e-300))[:, None]
        raked[:, members] = cells[:, :-1]
    return raked


def _rivals(coding: Coding) -> list[tuple[int, list[int]]]:
    """Each set of categories of which a row has one at most, after its parent's set, with that parent or -1."""
    sets: dict[tuple[int, int], list[int]] = {}
    for place, parent in enumerate(coding.parents.tolist()):
        if coding.categories[place] != NO_ANSWER:
            sets.setdefault((parent, place if coding.separator else 0), []).append(place)
    return [(parent, members) for (parent, _), members in sets.items()]
