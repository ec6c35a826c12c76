"""Static vectors in model2vec's format: a string's vector is the sum of its pieces' vectors."""

import os
import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path, PurePosixPath

import numpy as np
import scipy.sparse as sp
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from sortal.errors import InputError
from sortal.files import DATA, StrPath
from sortal.text.strings import offsets_of
from sortal.vectors.hub import ModelFiles, read_json


class StaticVectors:
    """`weights` is float32 (n_pieces, width). `fingerprint` names the content, for caches."""

    def __init__(self, weights_file: Path, tokenizer_file: Path) -> None:
        try:
            tensors = load_file(weights_file)
            weights = tensors["embeddings" if "embeddings" in tensors else "embedding.weight"]
        except (SafetensorError, KeyError) as error:
            raise InputError(f"{weights_file} holds no static vectors. Give a model in model2vec's format.") from error
        # model2vec can store clustered rows, with each piece's row and scale beside them.
        weights = weights[tensors["mapping"]] if "mapping" in tensors else weights
        self.weights = weights.astype(np.float32)
        if "weights" in tensors:
            self.weights *= tensors["weights"][:, None]
        self.fingerprint = f"{zlib.crc32(self.weights[::16].tobytes(), zlib.crc32(tokenizer_file.read_bytes())):08x}"
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        for unknown in ("[UNK]", "<unk>"):
            if (piece := self._tokenizer.token_to_id(unknown)) is not None:
                self.weights[piece] = 0

    @staticmethod
    def open(source: StrPath | None = None) -> "StaticVectors":
        """The vectors in a folder or hub repository; by default, the English ones that ship with sortal."""
        if source is None:
            return _read(DATA / "vectors/model.safetensors", DATA / "vectors/tokenizer.json")
        files = ModelFiles(os.fspath(source))
        modules = read_json(
            files.find("modules.json")
        )  # sentence-transformers may keep the files in a folder of their own
        folder = next((module["path"] for module in modules if module["type"].endswith("StaticEmbedding")), "")
        return _read(*(files.get(str(PurePosixPath(folder, name))) for name in ("model.safetensors", "tokenizer.json")))

    def pieces(self, strings: Sequence[str]) -> sp.csr_array:
        """float32 (n_strings, n_pieces): how often each piece occurs in each string."""
        encodings = self._tokenizer.encode_batch_fast(list(strings), add_special_tokens=False)
        rows = [encoding.ids for encoding in encodings]
        offsets = offsets_of([len(row) for row in rows]).astype(np.int32)
        ids = np.fromiter(chain.from_iterable(rows), np.int32, offsets[-1])
        return sp.csr_array((np.ones(len(ids), np.float32), ids, offsets), shape=(len(rows), len(self.weights)))

    def embed(self, strings: Sequence[str]) -> np.ndarray:
        """float32 (n_strings, width). A word's vector is longer the more the word says."""
        return self.pieces(strings) @ self.weights

    def words(self) -> list[str]:
        """The pieces that can be whole words, commonest first."""
        pieces = sorted(self._tokenizer.get_vocab().items(), key=lambda item: item[1])
        marked = [piece[1:] for piece, _ in pieces if piece[0] in "▁Ġ"]  # only some tokenizers mark a word's start
        return [word for word in marked or [piece for piece, _ in pieces] if word.isalpha()]


def _read(weights_file: Path, tokenizer_file: Path) -> StaticVectors:
    return _read_once(weights_file.resolve(), tokenizer_file.resolve(), weights_file.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _read_once(weights_file: Path, tokenizer_file: Path, _changed: int) -> StaticVectors:
    return StaticVectors(weights_file, tokenizer_file)
