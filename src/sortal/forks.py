"""A forked process has polars' pool of threads without the threads, and any call that uses it waits for ever."""

import os
import sys
import threading
from functools import cache

from sortal.errors import SortalError

_PATIENCE_SECONDS = 2
_inherited_polars = False


def _note_fork() -> None:
    global _inherited_polars
    _inherited_polars = "polars" in sys.modules
    _polars_answers.cache_clear()


def inherited_polars() -> bool:
    """Whether this process was forked from one that had imported polars."""
    return _inherited_polars


@cache
def _polars_answers() -> bool:
    """Its threads start on first use, so it works if the parent had only imported it."""
    import polars as pl

    trial = threading.Thread(target=lambda: pl.LazyFrame({"a": [2, 1]}).sort("a").collect(), daemon=True)
    trial.start()
    trial.join(_PATIENCE_SECONDS)
    return not trial.is_alive()


def check_polars(task: str) -> None:
    """Fail where `task` would hang."""
    if _inherited_polars and not _polars_answers():
        raise SortalError(
            f"Cannot {task} in a forked process, where polars hangs. "
            'Start the process with multiprocessing.get_context("spawn"), or do this before the fork.'
        )


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
