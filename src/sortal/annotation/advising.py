"""What guides the labelling of one text at a time. In a large table it must not wait for every row to be sorted."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sortal.annotation.categories import Categories
from sortal.annotation.fitting import Snapshot, advise
from sortal.annotation.refitting import Refitter
from sortal.errors import SortalError
from sortal.inference import Model

_MOST_LABELLED, _MOST_OPEN = 3_000, 2_000
_FIRST_SHARE = 0.1  # the first fit must encode every text that it gets, and later ones recall them


class Advice(NamedTuple):
    revision: int
    categories: Categories  # as the model knows them
    model: Model
    suggested: np.ndarray  # rows, most helpful first


class Adviser:
    """For a large table, a thread that refits on a part of it. Shares the refitter's `turn`."""

    def __init__(self, refitter: Refitter) -> None:
        self._refitter, self._revision = refitter, -1
        self._own: Advice | None = None

    @property
    def latest(self) -> Advice | None:
        fit, own = self._refitter.fit, self._own
        if fit is None or (own and own.revision > fit.snapshot.revision):
            return own
        return Advice(fit.snapshot.revision, fit.snapshot.categories, fit.learned.model, fit.learned.suggested)

    def keep_up(self) -> None:
        refitter, share = self._refitter, _FIRST_SHARE
        while refitter.is_large:
            with refitter.turn:
                refitter.turn.wait_for(lambda: refitter.is_closed or self._revision < refitter.labels.journal.revision)
                if refitter.is_closed:
                    return
                snapshot = refitter.snapshot()
            advice = None
            with suppress(SortalError, OSError, MemoryError):  # the whole fit fails too, and says why
                advice = self._advice(snapshot, share)
            self._own = advice
            if share == 1 or not refitter.can_sort(snapshot.categories):
                self._revision = snapshot.revision
            else:
                share = 1

    def _advice(self, snapshot: Snapshot, share: float) -> Advice:
        refitter = self._refitter
        order = np.random.default_rng(refitter.recipe.seed).permutation(len(snapshot.rows))
        # Labels that were given one by one come before those that were given in bulk.
        labelled = order[snapshot.rows["code"][order] > 0]
        labelled = labelled[np.argsort(snapshot.rows["source"][labelled], kind="stable")]
        unlabelled = order[snapshot.is_open[order]]
        rows = np.union1d(labelled[: round(share * _MOST_LABELLED)], unlabelled[: round(share * _MOST_OPEN)])
        model, places = refitter.worker.call(advise, refitter.recipe, refitter.texts.gather(rows), snapshot.part(rows))
        model.explain(["ready"])
        return Advice(snapshot.revision, snapshot.categories, model, rows[places])
