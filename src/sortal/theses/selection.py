"""Choosing the most useful columns of a sparse table of counts, with a row per text."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from sortal.errors import InputError
from sortal.matrices import one_hot

SELECTIONS = ("tfidf", "frequency", "mutual_information")


def inverse_document_frequency(counts: csr_array) -> np.ndarray:
    """log((1 + N) / df) of each column, which stays above zero for a feature that every text has."""
    return np.log((1 + counts.shape[0]) / np.maximum(counts.count_nonzero(axis=0), 1))


def mutual_information(counts: csr_array, labels: np.ndarray) -> np.ndarray:
    """What each feature's presence in a text says about the text's category, in nats.

    labels : int (n_texts,), each text's category; -1 leaves the text out
    """
    rows = np.flatnonzero(labels >= 0)
    if not len(rows):
        raise InputError("Choosing features by mutual information needs labelled texts, and there are none.")
    sizes = np.bincount(labels[rows])
    members = csr_array(one_hot(labels, len(sizes)).T, dtype=np.float64)
    joint = (members @ (counts > 0)).tocoo()

    def spread(present: np.ndarray, total: np.ndarray | int) -> np.ndarray:
        """`total` times the entropy of presence, which is zero for the pairs that `joint` leaves out."""
        return xlogy(total, total) - xlogy(present, present) - xlogy(total - present, total - present)

    within = np.bincount(joint.col, spread(joint.data, sizes[joint.row]), counts.shape[1])
    return (spread(joint.sum(axis=0), len(rows)) - within) / len(rows)


def select_features(counts: csr_array, limit: int | None, method: str, labels: np.ndarray | None = None) -> np.ndarray:
    """The best `limit` columns, best first; ties go to the more frequent, then the earlier. None keeps all that occur.

    "tfidf" ranks by a feature's count in the whole collection times its inverse document frequency.
    """
    totals = counts.sum(axis=0, dtype=np.float64)
    if method == "tfidf":
        scores = totals * inverse_document_frequency(counts)
    elif method == "frequency":
        scores = totals
    elif method == "mutual_information":
        # Rounded, so that equal scores tie whatever order their terms were added in.
        scores = mutual_information(counts, np.full(counts.shape[0], -1) if labels is None else labels).round(12)
    else:
        raise InputError(f"Unknown feature selection {method!r}. Choose from: {', '.join(SELECTIONS)}.")
    ranked = np.lexsort((-totals, -scores))
    return ranked[totals[ranked] > 0][:limit]
