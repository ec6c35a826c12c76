"""A second process for long work, where it cannot hold the interpreter's lock while a person waits for a key."""

import logging
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any, TypeVar

from sortal.errors import SortalError
from sortal.progress import log, track, tracker

Result = TypeVar("Result")


class Worker:
    """Each call waits for its result, and calls from several threads are served in the order in which they came.

    The work's progress and notices appear as if it ran in the calling thread.
    """

    def __init__(self) -> None:
        self._turn, self._tickets, self._serving = threading.Condition(), count(), 0
        self._process: Any = None
        self._is_closed = False

    def call(self, work: Callable[..., Result], *arguments: Any) -> Result:
        with self._turn:
            ticket = next(self._tickets)
            self._turn.wait_for(lambda: self._serving == ticket)
        try:
            return self._ask(work, arguments)
        finally:
            with self._turn:
                self._serving += 1
                self._turn.notify_all()

    def close(self) -> None:
        """End at once, whatever is running."""
        with self._turn:
            self._is_closed = True
            if self._process:
                self._process.kill()

    def _ask(self, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        with self._turn:
            if self._is_closed:
                raise SortalError("This table has been closed. Open it again; your labels are safe.")
            if not (self._process and self._process.is_alive()):
                context = multiprocessing.get_context("spawn")
                self._pipe, far_end = context.Pipe()
                self._process = context.Process(target=_serve, args=[far_end], daemon=True)
                self._process.start()
                far_end.close()
        try:
            self._pipe.send((work, arguments))
            kind, content = self._outcome()
        except (EOFError, OSError) as error:
            self._process.join()
            raise SortalError("The work was stopped, perhaps for lack of memory. Your labels are safe.") from error
        if kind == "error":
            raise content
        return content

    def _outcome(self) -> tuple[str, Any]:
        stages: dict[int, Iterator[int]] = {}
        while True:
            kind, content = self._pipe.recv()
            if kind == "notice":
                log.log(*content)
            elif kind == "stage":
                key, description, total = content
                stages[key] = iter(track(count(), description, total))
            elif kind == "item":
                next(stages[content])
            else:
                return kind, content


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches both processes, and this one may be needed to export
    if hasattr(os, "nice"):
        os.nice(3)  # keys come first, but a busy machine must not starve the fit
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sending, keys = threading.Lock(), count()

    def send(kind: str, content: Any) -> None:
        with sending:
            pipe.send((kind, content))

    def follow(items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        send("stage", (key := next(keys), description, total))
        for item in items:
            send("item", key)
            yield item

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send("notice", (record.levelno, record.getMessage()))

    tracker.set(follow)
    log.addHandler(Notices())
    log.setLevel(logging.INFO)
    while True:
        try:
            work, arguments = pipe.recv()
        except (EOFError, OSError):
            return
        try:
            send("result", work(*arguments))
        except Exception as error:
            error.add_note(traceback.format_exc())
            send("error", error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
