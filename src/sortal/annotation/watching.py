"""Measuring accuracy again as labels come in, on a thread of its own."""

from sortal.annotation.checking import FEWEST_TESTED, Check, check
from sortal.annotation.queue import Queue
from sortal.annotation.refitting import Refitter
from sortal.errors import SortalError

_CHANGES_BETWEEN = 15  # a check costs several fits


class Watcher:
    """Shares the refitter's `turn`. `latest` is None if the sample is too small, or if `notice` says what failed."""

    def __init__(self, refitter: Refitter, queue: Queue) -> None:
        self._refitter, self._queue = refitter, queue
        self.latest: Check | None = None
        self.notice = ""
        self._checked, self._wanted = -1, 0

    def hurry(self) -> bool:
        """Ask for a check that knows every change so far, and say whether it is still to come."""
        with self._refitter.turn:
            self._wanted = self._refitter.labels.journal.revision
            self._refitter.turn.notify_all()
            return self._checked < self._wanted

    def keep_up(self) -> None:
        refitter = self._refitter
        while True:
            with refitter.turn:
                refitter.turn.wait_for(lambda: refitter.is_closed or self._is_due())
                if refitter.is_closed:
                    return
                snapshot, sample = refitter.snapshot(), self._queue.sample()
            latest, notice, groups = None, "", refitter.labels.copies.groups
            if len(sample) >= FEWEST_TESTED:
                try:
                    with refitter.activity.doing("Measuring accuracy"):
                        latest = check(refitter.worker.call, refitter.recipe, refitter.texts, snapshot, groups, sample)
                except (SortalError, OSError, MemoryError) as error:
                    notice = f"Accuracy cannot be measured yet. {error}"
            with refitter.turn:
                self.latest, self.notice, self._checked = latest, notice, snapshot.revision

    def _is_due(self) -> bool:
        changes = self._refitter.labels.journal.revision - self._checked
        is_wanted = self._checked < self._wanted or changes >= _CHANGES_BETWEEN or not (self.latest or self.notice)
        return changes > 0 and is_wanted and (self._refitter.revision >= 0 or self._refitter.is_large)  # sort first
