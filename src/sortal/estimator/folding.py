"""Collapsing a regression over the views into one table of terms by categories."""

from functools import lru_cache, partial

import numpy as np
import scipy.sparse as sp

from sortal.estimator.regression import Linear
from sortal.inference.meanings import Meanings
from sortal.inference.table import FoldedTable, quantise
from sortal.kernels import blocks, side_by_side
from sortal.matrices import heaviest, scaled_columns, shares
from sortal.text.terms import renumbered
from sortal.thesaurus import Thesaurus
from sortal.views.knowledge import Knowledge
from sortal.views.lexicon import Lexicon
from sortal.views.views import Views

_MOST_CELLS = 60_000_000  # terms times categories, at two bytes each
_BLOCK = 8_192
_SURE_SENSE = 0.45
_THINGS_FIRST = 4  # "mouse" is better explained as the device than as "to use a mouse"
_ABSTRACT = 3_000  # a concept with this many under it, such as "act" or "entity", explains nothing


class Folder:
    """The table's rows are the pool's words and pairs and, if `whole`, as many of the lexicon's other terms as fit."""

    def __init__(
        self, views: Views, knowledge: Knowledge, n_categories: int, extra_entries: np.ndarray, whole: bool
    ) -> None:
        self._views, self._lexicon, pool = views, Lexicon.of(knowledge), views.pool
        n_pairs = pool.pairs.shape[1]
        unseen = np.full(len(self._lexicon), whole)
        unseen[pool.words[pool.words < len(unseen)]] = False
        self._unseen = np.flatnonzero(unseen)[: max(_MOST_CELLS // n_categories - len(pool.words) - n_pairs, 0)]
        terms = np.concatenate([pool.words, pool.n_words + np.arange(n_pairs), self._unseen])
        rows = np.full(pool.n_words + n_pairs, -1)
        rows[terms] = np.arange(len(terms))
        self._entries = np.concatenate([renumbered(pool.entries, rows), extra_entries])

        no_senses = sp.csr_array((n_pairs, pool.senses.shape[1]), dtype=np.float32)
        candidates = sp.vstack([pool.senses, no_senses, self._lexicon.senses[self._unseen]], format="csr")
        self.meanings = _meanings(candidates, knowledge.thesaurus)

    def table(self, linear: Linear, blank: np.ndarray, n_jobs: int | None) -> FoldedTable:
        views, pool = self._views, self._views.pool

        def fold_seen(terms: slice) -> tuple[np.ndarray, np.ndarray]:
            return views.fold(pool.rows.part(terms), pool.weights[terms], linear.weights)

        def fold_unseen(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return views.fold(self._lexicon.rows(terms), np.ones(len(terms), np.float32), linear.weights)

        jobs = [
            *(partial(fold_seen, block) for block in blocks(len(pool.words), _BLOCK)),
            partial(views.fold_pairs, linear.weights),
            *(partial(fold_unseen, self._unseen[block]) for block in blocks(len(self._unseen), _BLOCK)),
        ]
        weights, norms = map(np.concatenate, zip(*side_by_side(n_jobs, *jobs), strict=True))
        offsets = np.stack([linear.offsets, blank]).astype(np.float32)
        return FoldedTable(self._entries, *quantise(weights), offsets, norms, views.floor, pool.pair_window)


def _meanings(candidates: sp.csr_array, thesaurus: Thesaurus | None) -> Meanings:
    """One sense for each term. `because` shows it only for a word that is surely a noun, and surely in that sense."""
    if thesaurus is None:
        return Meanings.of(None, np.full(candidates.shape[0], -1))
    things = _is_thing(thesaurus)
    senses, sureness = heaviest(shares(scaled_columns(candidates, np.where(things, _THINGS_FIRST, 1))))
    sure = (sureness >= _SURE_SENSE) & (candidates @ things.astype(np.float32) >= _SURE_SENSE)
    senses = np.where(sureness > 0, senses, -1)
    return Meanings.of(thesaurus, senses, sure & _has_plain_broader(thesaurus)[senses])


def _is_thing(thesaurus: Thesaurus) -> np.ndarray:
    return np.isin(thesaurus.pos, (0, ord("n")))


@lru_cache(maxsize=2)
def _has_plain_broader(thesaurus: Thesaurus) -> np.ndarray:
    """Per concept, and False for -1: whether it is a thing whose broader concept a reader would find telling."""
    narrower = thesaurus.links("narrower")
    under = step = np.ones(len(thesaurus), np.float32)
    for _ in range(6):
        step = narrower @ step
        under = under + step
    return np.append(_is_thing(thesaurus) & (thesaurus.links("broader") @ (under >= _ABSTRACT) == 0), False)
