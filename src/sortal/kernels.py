"""Compiling numba kernels, and running them on threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from numba import njit
from numba.core import event

Item = TypeVar("Item")
Result = TypeVar("Result")


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit` without the GIL, cached on disk where a folder can be written to.

    Never pass `parallel=True`: it dies under fork and under concurrent calls. Use `in_threads`.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = njit(function, nogil=True, error_model="numpy", **options)
    try:
        compiled.enable_caching()
    except RuntimeError:  # neither the install nor the home folder is writable: compile in each process
        return compiled
    return compiled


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
    """`work(item)` for each item, in order. The pool lasts for this call only, so forking stays safe."""
    items = list(items)
    threads = min(thread_count(n_jobs), len(items))
    if threads <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def side_by_side(n_jobs: int | None, *jobs: Callable[[], Any]) -> list[Any]:
    """The result of each job, run on threads."""
    return in_threads(lambda job: job(), jobs, n_jobs)


def blocks(count: int, size: int) -> list[slice]:
    """`range(count)` in consecutive pieces of at most `size`; always at least one."""
    return [slice(start, min(start + size, count)) for start in range(0, max(count, 1), size)]
