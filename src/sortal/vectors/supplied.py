"""A user's own object with `encode(texts)`, as an encoder."""

import os
from typing import Any

import numpy as np

from sortal.errors import InputError
from sortal.storage import Stored
from sortal.vectors.base import Encoder, to_unit
from sortal.vectors.memory import Reading


class SuppliedEncoder(Encoder):
    def __init__(self, supplied: Any) -> None:
        self._supplied, self._name = supplied, type(supplied).__name__
        self._width: int | None = None
        self.fingerprint = os.urandom(32).hex()  # the object may be trained further, so each use starts afresh

    @property
    def width(self) -> int:  # type: ignore[override]
        """Learnt from the first real texts if it can be, since an object that looks vectors up knows no others."""
        return self._width or len(self._encode(["a"])[0])

    def stored(self) -> Stored:
        raise InputError(
            f"A model whose encoder is a {self._name} object cannot be saved, because a model file holds no code. "
            "Fit it with the encoder's folder or hub name instead, or use pickle."
        )

    def _run(self, texts: list[str], n_jobs: int | None, split: bool) -> list[Reading]:
        return [Reading(vector.tobytes()) for vector in self._encode(texts)]

    def _encode(self, texts: list[str]) -> np.ndarray:
        result = self._supplied.encode(texts)
        try:
            vectors = np.asarray(result, np.float64)
        except (TypeError, ValueError, RuntimeError) as error:
            raise self._refusal(f"a {type(result).__name__} that is no array of numbers") from error
        if vectors.ndim != 2 or not vectors.size or vectors.shape != (len(texts), self._width or vectors.shape[1]):
            raise self._refusal(f"the shape {vectors.shape} for {len(texts)} texts")
        if not np.isfinite(vectors).all():
            raise self._refusal("a NaN or an infinity")
        self._width = vectors.shape[1]
        return to_unit(vectors).astype(np.float32)

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{self._name}.encode gave {what}. It must give one row of finite numbers per text, always of one width."
        )
