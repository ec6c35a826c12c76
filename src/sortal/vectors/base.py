"""What all sentence encoders share: reading each distinct text once, and remembering the latest."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from sortal.kernels import thread_count
from sortal.progress import track
from sortal.storage import Stored
from sortal.vectors.memory import Reading, recent
from sortal.vectors.pieces import Pieces

_ROUND_CHARACTERS = 30_000  # for each thread: a step of the progress bar, of about a second


class Encoder(ABC):
    """Gives each text `width` numbers, which depend on that text alone. Safe across threads and after a fork.

    `fingerprint` names the weights and how they are used. `source` is the hub name or the folder's full path, if the
    user gave one. `is_ours` marks the English encoder that ships with sortal.
    """

    width: int
    fingerprint: str
    source: str | None = None
    is_ours = False
    is_multilingual_default = False
    _most_characters: int | None = None

    def encode(self, texts: Sequence[str], n_jobs: int | None = None, remember: bool = True) -> np.ndarray:
        """float32 (n_texts, width), in unit rows. With `remember`, using these texts again soon costs little."""
        return self._vectors(self._readings(texts, n_jobs, remember))

    def read(self, texts: Sequence[str], n_jobs: int | None = None) -> Pieces:
        """The vectors, and what is needed to split them among the words: about 400 bytes for each word."""
        texts = list(texts)
        readings = self._readings(texts, n_jobs, remember=True)
        return Pieces(texts, self._vectors(readings), [reading.words for reading in readings])

    @abstractmethod
    def stored(self) -> Stored:
        """Arrays and JSON settings, from which `restore_encoder` gives an encoder with the same answers."""

    @abstractmethod
    def _run(self, texts: list[str], n_jobs: int | None, split: bool) -> list[Reading]: ...

    def __deepcopy__(self, _: Any) -> Self:
        return self

    def _vectors(self, readings: Sequence[Reading]) -> np.ndarray:
        joined = bytearray().join([reading.vector for reading in readings])
        return np.frombuffer(joined, np.float32).reshape(len(readings), self.width)

    def _readings(self, texts: Sequence[str], n_jobs: int | None, remember: bool) -> list[Reading]:
        numbers: dict[str, int] = {}
        places = [numbers.setdefault(text[: self._most_characters], len(numbers)) for text in texts]
        distinct = list(numbers)
        keys = [hashlib.blake2b(f"{self.fingerprint}{text}".encode(), digest_size=16).digest() for text in distinct]
        readings = {at: reading for at, reading in enumerate(recent.recall(keys)) if reading}

        # Texts of a like length go together, so that more of them share a batch.
        unseen = sorted((at for at in range(len(distinct)) if at not in readings), key=lambda at: len(distinct[at]))
        steps = np.cumsum([len(distinct[at]) + 10 for at in unseen]) // (_ROUND_CHARACTERS * thread_count(n_jobs))
        rounds = [part.tolist() for part in np.split(unseen, np.flatnonzero(np.diff(steps)) + 1) if len(part)]
        for chosen in track(rounds, "Encoding", len(rounds)) if len(rounds) > 1 else rounds:
            readings.update(zip(chosen, self._run([distinct[at] for at in chosen], n_jobs, remember), strict=True))
        if remember:
            recent.keep((key, readings[at]) for at, key in enumerate(keys))
        return [readings[at] for at in places]


def to_unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
