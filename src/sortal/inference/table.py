"""The folded table: a row of category weights per term, and the index that finds the terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sortal.kernels import blocks
from sortal.storage import read_only
from sortal.text.characters import characters
from sortal.text.index import ENTRY, TermIndex

_BLOCK_CELLS = 100_000


def quantise(weights: np.ndarray) -> tuple[np.ndarray, float]:
    """float (n_terms, n_categories) as 16-bit whole numbers, and the scale that turns them back."""
    scale = float(max(weights.max(initial=0), -weights.min(initial=0))) / 32767 or 1.0
    whole = np.empty(weights.shape, np.int16)
    for block in blocks(len(weights), 1 + _BLOCK_CELLS // weights.shape[1]):  # a table can be too large to copy
        whole[block] = np.rint(weights[block] / np.float32(scale))
    return whole, scale


@dataclass(frozen=True, eq=False)
class FoldedTable:
    """Everything that `model.scoring` reads. Making one checks every bound that the kernels rely on."""

    entries: np.ndarray  # ENTRY; each term is a row of `weights`
    weights: np.ndarray  # int16 (n_terms, n_categories)
    scale: float
    offsets: np.ndarray  # (2, n_categories): what a text's score starts from, and the score of one with no known term
    norms: np.ndarray  # (n_terms,); or empty, for plain counts and no normaliser
    floor: float = 1e-6  # added under the normaliser's root, so that a text of a few weak words stays unsure
    pair_window: int = 0
    tagged: bool = False  # whether words are keyed together with their part of speech

    def __post_init__(self) -> None:
        sound = (
            self.entries.dtype == ENTRY
            and self.entries.ndim == 1
            and self.weights.dtype == np.int16
            and self.weights.ndim == 2
            and self.entries["term"].max(initial=-1) < len(self.weights)
            and self.offsets.shape == (2, self.weights.shape[1])
            and self.norms.shape in ((0,), (len(self.weights),))
            and all(np.isfinite(part).all() for part in (self.offsets, self.norms, self.scale, self.floor))
            and self.norms.min(initial=0) >= 0 < self.floor
            and 0 <= self.pair_window < 2**31
        )
        if not sound:
            raise ValueError("The table's arrays do not fit each other.")

    @cached_property
    def arguments(self) -> tuple[Any, ...]:
        """The table as the kernels take it."""
        return (
            characters(),
            *TermIndex.of(self.entries, int(self.pair_window)),
            read_only(self.weights),
            float(self.scale),
            read_only(self.norms, np.float32),
            float(self.floor),
            read_only(self.offsets, np.float32),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}
