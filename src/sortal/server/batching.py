"""Answering small requests that arrive together in one call to the model. None waits for others to come."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from sortal.kernels import thread_count

Texts = list[str | None]
Predictions = list[dict[str, Any]]


@dataclass
class _Batch:
    texts: Texts = field(default_factory=list)
    predictions: Predictions | None = None

    def add(self, texts: Texts) -> slice:
        self.texts += texts
        return slice(len(self.texts) - len(texts), len(self.texts))


class LoopBatches:
    """For a model of words alone, whose call costs as much as a hundred short texts, and less than a thread."""

    def __init__(self, predict: Callable[[Texts], Predictions]) -> None:
        self._predict, self._open = predict, _Batch()

    async def answer(self, texts: Texts) -> Predictions:
        batch = self._open
        own = batch.add(texts)
        await asyncio.sleep(0)  # requests that are ready now join the batch
        if batch.predictions is None:
            self._open = _Batch()
            batch.predictions = self._predict(batch.texts)
        return batch.predictions[own]


class ThreadBatches:
    """For an encoder, which would hold up the event loop. Requests gather while every thread is busy."""

    def __init__(self, predict: Callable[[Texts], Predictions]) -> None:
        self._predict, self._threads, self._lock = predict, ThreadPoolExecutor(thread_count(None)), threading.Lock()
        self._open = _Batch()
        self._coming: Future[Predictions] | None = None

    async def answer(self, texts: Texts) -> Predictions:
        with self._lock:
            own = self._open.add(texts)
            coming = self._coming = self._coming or self._threads.submit(self._answer_open_batch)
        # Without the shield, a request that is cancelled would cancel its whole batch.
        return (await asyncio.shield(asyncio.wrap_future(coming)))[own]

    def _answer_open_batch(self) -> Predictions:
        with self._lock:
            batch, self._open, self._coming = self._open, _Batch(), None
        return self._predict(batch.texts)
