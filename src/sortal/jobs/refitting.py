"""Fitting in a second process, where it cannot hold the interpreter's lock while a person waits for the next text."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sortal.errors import SortalError
from sortal.inference import Answers, Model
from sortal.jobs.settings import Settings

_SUGGESTIONS = 50


class Fit(NamedTuple):
    model: Model
    suggested: list[int]  # rows, most helpful first
    guesses: np.ndarray  # each row's likeliest category


class Refitter:
    """Each call waits for its result, and calls from several threads take turns."""

    def __init__(self, texts: pl.Series, settings: Settings) -> None:
        self._texts, self._settings = texts, settings
        self._pool = self._new_pool()

    def check_settings(self) -> None:
        """Raise what no label could mend, such as a thesaurus that cannot be read."""
        self._call(_fit_anything, self._settings)

    def fit(self, labels: list[Any], open_rows: np.ndarray) -> Fit:
        fit = self._call(_fit, self._settings, self._texts, labels, open_rows)
        fit.model.explain(["ready"])  # builds its index now, and not at the next key
        return fit

    def answer(self, labels: list[Any]) -> tuple[Answers, list[Any]]:
        """Every row's answer, as `classify` gives it, and the categories."""
        return self._call(_answer, self._settings, self._texts, labels)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare)

    def _call(self, work: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._pool.submit(work, *arguments).result()
        except BrokenProcessPool as error:
            self._pool = self._new_pool()
            raise SortalError("The fit was stopped, perhaps for lack of memory. Your labels are safe.") from error


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches both processes, and this one has yet to export
    if hasattr(os, "nice"):
        os.nice(3)  # keys come first, but a busy machine must not starve the fit
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _fit_anything(settings: Settings) -> None:
    settings.estimator().set_params(categories=None).fit(["bread and butter", "buses and trains"], ["food", "travel"])


def _fit(settings: Settings, texts: pl.Series, labels: list[Any], open_rows: np.ndarray) -> Fit:
    classifier = settings.estimator().fit(texts, labels)
    suggested = open_rows[classifier.suggest(texts.gather(open_rows), _SUGGESTIONS)]
    return Fit(classifier.model_, suggested.tolist(), classifier.model_.answer(texts).category)


def _answer(settings: Settings, texts: pl.Series, labels: list[Any]) -> tuple[Answers, list[Any]]:
    classifier = settings.estimator()
    return classifier.fit_answer(texts, labels), classifier.model_.categories
