"""What the process remembers of the texts that it encoded lately."""

import os
import threading
from collections import OrderedDict
from collections.abc import Iterable
from typing import NamedTuple

MEMORY_BYTES = 250_000_000
_FEW_BYTES = 16_000_000
_ENTRY_BYTES = 350  # Python's own, for a key and its objects


class Reading(NamedTuple):
    """A text's float32 unit vector, and its words as records of `pieces.word_type` if it was split."""

    vector: bytes
    words: bytes = b""


class ProcessLock:
    """A lock that a forked child finds open, since the thread that held it does not live on there."""

    def __init__(self) -> None:
        self._renew()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._renew)

    def _renew(self) -> None:
        self.lock = threading.RLock()


class _Memory(ProcessLock):
    """One for all encoders, so that the bound holds however many are open."""

    def __init__(self) -> None:
        super().__init__()
        self._keeps_few = False
        self.clear()

    def keep_few(self) -> None:
        """For a process that answers a stream of texts. Unlike a fit, it does not come back to many of them."""
        self._keeps_few = True

    def clear(self) -> None:
        with self.lock:
            self._readings: OrderedDict[bytes, Reading] = OrderedDict()
            self._bytes = 0

    def recall(self, keys: Iterable[bytes]) -> list[Reading | None]:
        with self.lock:
            return list(map(self._readings.get, keys))

    def keep(self, entries: Iterable[tuple[bytes, Reading]]) -> None:
        with self.lock:
            for key, reading in entries:
                self._bytes += _size(reading) - _size(self._readings.pop(key, None))
                self._readings[key] = reading
            while self._bytes > (_FEW_BYTES if self._keeps_few else MEMORY_BYTES) and self._readings:
                self._bytes -= _size(self._readings.popitem(last=False)[1])


def _size(reading: Reading | None) -> int:
    return len(reading.vector) + len(reading.words) + _ENTRY_BYTES if reading else 0


recent = _Memory()
