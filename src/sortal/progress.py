"""How the library tells a front end about long work. Notices go to the `sortal` logger."""

import logging
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Tracker = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

log = logging.getLogger("sortal")
tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """`items`, shown as a progress bar if a front end has set `tracker`."""
    show = tracker.get()
    return show(items, description, total) if show else items
