"""Telling which texts are copies of each other."""

import numpy as np

from sortal.text.tokens import Tokens


def copy_groups(tokens: Tokens) -> np.ndarray:
    """A number per text, shared by texts with the same words, whatever their case, spacing and order.

    The numbers follow a hash, so they are in no order that the texts had.
    """
    sums = np.append(0, np.cumsum(tokens.hashes))
    return np.unique(np.diff(sums[tokens.offsets]), return_inverse=True)[1]
