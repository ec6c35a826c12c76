"""A sentence encoder in the layout of sentence-transformers: one unit vector per text."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from sortal.errors import InputError, SortalError
from sortal.files import StrPath
from sortal.kernels import in_threads
from sortal.progress import track
from sortal.vectors.hub import model_file, read_json, required_model_file
from sortal.vectors.recipe import Step, length_of, prefix_of, steps_after_transformer
from sortal.vectors.transformer import Transformer

_BATCH_PIECES = 512  # larger batches are no faster, and take more memory
_ROUND_TEXTS = 1024  # tokenised at once, and one step of the progress bar
_CHARACTERS_PER_PIECE = 16  # several times what any language needs
_MEMORY_BYTES = 128_000_000


class SentenceEncoder:
    """Reads `prefix` and then a text, up to `length` pieces, and gives `width` numbers. Safe across threads.

    `source` is the hub name or the folder's full path: what a model file keeps to find the encoder again.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        config = read_json(required_model_file(source, "config.json"))
        reading = read_json(model_file(source, "sentence_bert_config.json"))
        self.prefix, self.length = prefix_of(source, config), length_of(source, config, reading)
        self._lower_case = bool(reading.get("do_lower_case"))
        self._tokenizer = Tokenizer.from_file(str(required_model_file(source, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self.length)
        self._steps: list[Step] = [Transformer(source, config), *steps_after_transformer(source)]
        self.width = self._encode_batch([self._tokenizer.encode("a").ids]).shape[1]
        self._recent: OrderedDict[bytes, bytes] = OrderedDict()
        self._lock = threading.Lock()

    @staticmethod
    def open(source: StrPath) -> "SentenceEncoder":
        """The encoder in a folder or hub repository. Opening it again costs nothing."""
        with _opening:
            return _open(str(Path(source).resolve() if Path(source).is_dir() else source))

    def encode(self, texts: Sequence[str], n_jobs: int | None = None) -> np.ndarray:
        """float32 (n_texts, width), in unit rows. A text that repeats, or was seen lately, is not encoded again."""
        numbers: dict[str, int] = {}
        places = [numbers.setdefault(text[: _CHARACTERS_PER_PIECE * self.length], len(numbers)) for text in texts]
        distinct = list(numbers)
        keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in distinct]
        with self._lock:
            rows = [self._recent.get(key, b"") for key in keys]

        # Texts of a like length go together, so that more of them share a batch.
        unseen = sorted((at for at, row in enumerate(rows) if not row), key=lambda at: len(distinct[at]))
        rounds = [unseen[start : start + _ROUND_TEXTS] for start in range(0, len(unseen), _ROUND_TEXTS)]
        for chosen in track(rounds, "Encoding", len(rounds)) if len(rounds) > 1 else rounds:
            for at, vector in zip(chosen, self._encode_all([distinct[at] for at in chosen], n_jobs), strict=True):
                rows[at] = vector.tobytes()

        with self._lock:
            for key, row in zip(keys, rows, strict=True):
                self._recent[key] = row
                self._recent.move_to_end(key)
            while 4 * self.width * len(self._recent) > _MEMORY_BYTES:
                self._recent.popitem(last=False)
        return np.frombuffer(b"".join(rows), np.float32).reshape(-1, self.width)[places]

    def _encode_all(self, texts: list[str], n_jobs: int | None) -> np.ndarray:
        """A batch holds texts of one length only, so nothing is spent on padding."""
        texts = [(self.prefix + text).strip() for text in texts]
        encodings = self._tokenizer.encode_batch(list(map(str.lower, texts)) if self._lower_case else texts)
        ids = [encoding.ids for encoding in encodings]
        order = sorted(range(len(ids)), key=lambda at: -len(ids[at]))
        batches = []
        for length, group in groupby((ids[at] for at in order), len):
            alike, size = list(group), max(1, _BATCH_PIECES // max(1, length))
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]
        return np.concatenate(in_threads(self._encode_batch, batches, n_jobs))[np.argsort(order)]

    def _encode_batch(self, ids: list[list[int]]) -> np.ndarray:
        if not ids[0]:  # an empty text, where the tokenizer adds no pieces of its own
            return np.zeros((len(ids), self.width), np.float32)
        values = np.array(ids)
        for step in self._steps:
            values = step(values)
        return values.astype(np.float32)


_opening = threading.Lock()


@lru_cache(maxsize=4)
def _open(source: str) -> SentenceEncoder:
    try:
        return SentenceEncoder(source)
    except (SortalError, OSError):
        raise
    except Exception as error:  # onnxruntime, tokenizers and safetensors share no narrower class
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"The encoder {source!r} cannot be run ({cause}). Get it again, or choose another.") from error
