"""Character n-grams of words, hashed into a fixed number of columns."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from sortal.matrices import unit

RUN_COLUMNS = 1 << 18
_RUN = 5  # letters, counting the word's edges
_MIX = np.uint64(0x9E3779B97F4A7C15)


def letter_runs(words: Sequence[str], wanted: np.ndarray) -> sp.csr_array:
    """float32 (n_words, RUN_COLUMNS): a unit row for each `wanted` word, and an empty one for the rest."""
    edged = [f"<{words[at]}>" for at in np.flatnonzero(wanted).tolist()]
    letters = np.frombuffer("".join(edged).encode("utf-32-le"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.flatnonzero(wanted), np.array(list(map(len, edged)), int))
    starts = np.flatnonzero(owners[: 1 - _RUN] == owners[_RUN - 1 :])
    hashes = np.zeros(len(starts), np.uint64)
    for step in range(_RUN):
        hashes = (hashes + letters[starts + step]) * _MIX
    places = owners[starts].astype(np.int32), (hashes >> np.uint64(46)).astype(np.int32)
    return unit(sp.csr_array((np.ones(len(starts), np.float32), places), shape=(len(words), RUN_COLUMNS)))
