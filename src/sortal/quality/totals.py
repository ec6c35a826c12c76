"""How many rows each category really has, given that some were sorted wrongly."""

import numpy as np
import scipy.sparse as sp

_DRAWS = 2_000
_OWN_WORTH = 2  # what the classifier's own confidence is worth, in checked rows per category


def sorted_ranges(
    chosen: sp.csr_array, confidence: np.ndarray, checks: tuple[sp.csr_array, sp.csr_array] | None
) -> np.ndarray:
    """int (2, n_categories): 95 % bounds on how many of the sorted rows belong in each category.

    chosen : (n_rows, n_categories), with each row's `confidence`
    checks : the truth and the choices for held-out labelled rows, if there are any

    A category keeps a share of the rows that it was given, and gains a share of the others. Both shares are drawn
    from beta distributions, which start from what the confidences imply and are sharpened by the checked rows.
    """
    n_rows, n_categories = chosen.shape
    given = chosen.sum(0)
    kept = confidence @ chosen
    # Where the doubtful rows belong is not known: half are spread by the categories' sizes, and half evenly.
    gained = (1 - confidence).sum() * (given / max(given.sum(), 1) + 1 / n_categories) / 2
    keeping = np.stack([kept, given - kept]) / given.clip(1) * _OWN_WORTH + 0.5
    others = n_rows - given
    gaining = np.stack([gained, (others - gained).clip(0)]) / max(n_rows, 1) * _OWN_WORTH * n_categories + 0.5
    if checks:
        truth, answered = (each.astype(float) for each in checks)
        hits, had, got = (truth * answered).sum(0), truth.sum(0), answered.sum(0)
        keeping += [hits, got - hits]
        gaining += [had - hits, truth.shape[0] - had - got + hits]
    random, size = np.random.default_rng(0), (_DRAWS, n_categories)
    draws = sum(
        random.binomial(count.astype(int), random.beta(yes, no, size))
        for count, (yes, no) in ((given, keeping), (others, gaining))
    )
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return np.stack([np.minimum(np.floor(low), given), np.maximum(np.ceil(high), given)]).astype(int)
