"""The kernel behind `Strings.take`. It is apart so that opening a thesaurus need not import numba."""

import numpy as np

from sortal.kernels import kernel


@kernel(_nrt=False)
def gather(source: np.ndarray, starts: np.ndarray, offsets: np.ndarray, target: np.ndarray) -> None:
    for string in range(len(starts)):
        for byte in range(offsets[string + 1] - offsets[string]):
            target[np.uint64(offsets[string] + byte)] = source[np.uint64(starts[string] + byte)]
