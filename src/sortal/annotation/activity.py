"""The long work that is in hand, for a page to show."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sortal.progress import tracker


class Task(NamedTuple):
    """`share` is how far its present stage has come, where that is known."""

    description: str
    share: float | None = None


class Activity:
    def __init__(self) -> None:
        self._tasks: dict[object, Task] = {}

    @property
    def tasks(self) -> list[Task]:
        return list(self._tasks.copy().values())

    @contextmanager
    def doing(self, description: str) -> Iterator[None]:
        """List the work in this block, with the progress of whatever it passes to `track`."""
        key = object()

        def follow(items: Iterable[Any], _: str, total: int | None) -> Iterator[Any]:
            for done, item in enumerate(items):
                self._tasks[key] = Task(description, done / total if total else None)
                yield item
            if key in self._tasks:
                self._tasks[key] = Task(description)

        self._tasks[key], earlier = Task(description), tracker.set(follow)
        try:
            yield
        finally:
            tracker.reset(earlier)
            del self._tasks[key]
