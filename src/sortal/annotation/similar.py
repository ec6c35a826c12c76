"""Finding the rows that are like a given one."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sortal.matrices import unit
from sortal.progress import track
from sortal.vectors.static import StaticVectors

_OPENING, _BLOCK = 600, 5_000


class Likeness:
    """Word vectors are cheap enough to rank every row of a large table."""

    def __init__(self, texts: pl.Series) -> None:
        self._texts = texts.str.head(_OPENING)

    def ranked(self, row: int, rows: np.ndarray) -> np.ndarray:
        """`rows`, from the most like `row` to the least."""
        wanted = self._vectors[row].astype(np.float32)
        starts = range(0, len(self._vectors), _BLOCK)
        cosines = np.concatenate([self._vectors[start : start + _BLOCK] @ wanted for start in starts])
        cosines[row] = np.inf
        return rows[np.argsort(-cosines[rows], kind="stable")]

    @cached_property
    def _vectors(self) -> Any:
        starts, vectors = range(0, len(self._texts), _BLOCK), StaticVectors.open()
        blocks = (self._texts[start : start + _BLOCK].to_list() for start in track(starts, "Reading", len(starts)))
        return np.concatenate([unit(vectors.embed(block)).astype(np.float16) for block in blocks])
