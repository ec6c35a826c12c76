"""What a default encoder made of sortal's library of codebooks: the categories that people use, and tones."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sortal.kernels import blocks
from sortal.storage import load_arrays
from sortal.text.strings import Strings
from sortal.vectors.base import Encoder, to_unit
from sortal.vectors.defaults import DIFFERENCES

_RECALLED, _TEMPERATURE = 30, 0.1


@dataclass(frozen=True)
class Library:
    """Per category: its name, the unit vector of its names, and the mean vector of its examples."""

    names: list[str]
    keys: np.ndarray
    centres: np.ndarray
    tones: np.ndarray  # (width + 1, 3): the weights and offsets of positive, negative and neutral

    @staticmethod
    @cache
    def open(encoder: str = "english") -> "Library":
        arrays, _ = load_arrays(DIFFERENCES / f"{encoder}-library.safetensors")
        keys, centres = (to_unit(arrays[name].astype(np.float32)) for name in ("keys", "centres"))
        return Library(Strings.from_arrays(arrays, "names").tolist(), keys, centres, arrays["tones"])

    @staticmethod
    def of(encoder: Encoder) -> "Library | None":
        if encoder.is_ours or encoder.is_multilingual_default:
            return Library.open("english" if encoder.is_ours else "multilingual")
        return None

    def recall(self, names: np.ndarray) -> np.ndarray:
        """For each name's vector, where the examples of the likest categories lie; shorter, the less alike they are."""
        recalled = np.zeros_like(names)
        for block in blocks(len(names), 500) if len(self.keys) else ():
            likeness = names[block] @ self.keys.T
            likest = np.argpartition(likeness, -_RECALLED, axis=1)[:, -_RECALLED:]
            likeness = np.take_along_axis(likeness, likest, 1)
            mixed = np.einsum("nr,nrw->nw", np.exp(likeness / _TEMPERATURE), self.centres[likest])
            recalled[block] = to_unit(mixed) * (2 * likeness.max(1, keepdims=True) - 0.4).clip(0)
        return recalled
