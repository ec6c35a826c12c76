"""Finding the rows that are like a given one."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sortal.matrices import unit
from sortal.progress import track
from sortal.vectors.encoder import Encoder
from sortal.vectors.static import StaticVectors

_OPENING, _BLOCK, _REREAD = 600, 5_000, 300


class Likeness:
    """Word vectors are cheap enough to rank every row of a large table. The encoder then orders the nearest."""

    def __init__(self, texts: pl.Series) -> None:
        self._texts = texts.str.head(_OPENING)

    def ranked(self, row: int, rows: np.ndarray, encoder: Encoder | None) -> np.ndarray:
        """`rows`, from the most like `row` to the least."""
        wanted = self._vectors[row].astype(np.float32)
        starts = range(0, len(self._vectors), _BLOCK)
        cosines = np.concatenate([self._vectors[start : start + _BLOCK] @ wanted for start in starts])
        cosines[row] = np.inf
        rows = rows[np.argsort(-cosines[rows], kind="stable")]
        if encoder:
            nearest = rows[int(row in rows[:1]) : _REREAD]
            vectors = encoder.encode(self._texts.gather(np.append(row, nearest)).to_list())
            nearest[:] = nearest[np.argsort(-vectors[1:] @ vectors[0], kind="stable")]
        return rows

    @cached_property
    def _vectors(self) -> Any:
        starts, vectors = range(0, len(self._texts), _BLOCK), StaticVectors.open()
        blocks = (self._texts[start : start + _BLOCK].to_list() for start in track(starts, "Reading", len(starts)))
        return np.concatenate([unit(vectors.embed(block)).astype(np.float16) for block in blocks])
