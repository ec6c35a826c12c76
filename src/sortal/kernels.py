"""Compiling numba kernels, and running them on threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from pickle import UnpicklingError
from threading import Event
from typing import Any, TypeVar

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.cpu import CPUTargetOptions

Item = TypeVar("Item")
Result = TypeVar("Result")

_interrupted: ContextVar[Event | None] = ContextVar("interrupted", default=None)  # shared by nested pools


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit` without the GIL, cached on disk where a folder can be written to.

    Never pass `parallel=True`: it dies under fork and under concurrent calls. Use `in_threads`.
    """
    if function is None:
        return partial(kernel, **options)
    if not hasattr(CPUTargetOptions, "_nrt"):  # a private option, which only spares the counting of references
        options.pop("_nrt", None)
    compiled: Any = njit(function, nogil=True, error_model="numpy", **options)
    with suppress(RuntimeError):  # neither the install nor the home folder is writable: compile in each process
        compiled._cache = _MendingCache(function)
    return compiled


class _MendingCache(FunctionCache):
    """What `enable_caching` sets up, except that no trouble with the cache stops a run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(sig, data)


def on_first_compile(announce: Callable[[], None]) -> None:
    """Call `announce` once, if and when a kernel has to be compiled rather than read from the cache."""
    pending = [announce]

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: event.Event) -> None:
            pass

    event.register("numba:compile", Listener())


def thread_count(n_jobs: int | None) -> int:
    """`n_jobs` as a number of threads. None and -1 mean every core, -2 all but one, and so on."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, cores + 1 + (n_jobs or -1))


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None) -> list[Result]:
    """`work(item)` for each item, in order. The pool lasts for this call only, so forking stays safe.

    Ctrl-C returns at once. Items that have begun end in the background, and no more begin, at any depth of nesting.
    """
    items, interrupted = list(items), _interrupted.get() or Event()

    def unless_interrupted(item: Item) -> Result:
        if interrupted.is_set():
            raise KeyboardInterrupt
        return work(item)

    threads = min(thread_count(n_jobs), len(items))
    if threads <= 1:
        return [unless_interrupted(item) for item in items]
    pool = ThreadPoolExecutor(threads, initializer=_interrupted.set, initargs=(interrupted,))
    try:
        results = []
        for future in [pool.submit(unless_interrupted, item) for item in items]:
            while not future.done():
                wait([future], 0.2)  # on Windows, Ctrl-C cannot end a wait without a timeout
            results.append(future.result())
        return results
    except (KeyboardInterrupt, SystemExit):
        interrupted.set()
        raise
    finally:
        pool.shutdown(wait=not interrupted.is_set(), cancel_futures=True)


def side_by_side(n_jobs: int | None, *jobs: Callable[[], Any]) -> list[Any]:
    """The result of each job, run on threads."""
    return in_threads(lambda job: job(), jobs, n_jobs)


def blocks(count: int, size: int) -> list[slice]:
    """`range(count)` in consecutive pieces of at most `size`; always at least one."""
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]
