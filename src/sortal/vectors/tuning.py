"""A public base model, and the small difference by which sortal tunes it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from sortal.errors import InputError
from sortal.storage import Arrays, Stored
from sortal.vectors.bert import Bert, bert_weights, standard_names
from sortal.vectors.hub import ModelFiles, read_json, sha256_of
from sortal.vectors.quantising import measure_ranges, quantise
from sortal.vectors.transformer import cutting_at


class WrongBaseError(InputError):
    """The base's weights are not those that the difference was trained on."""


@dataclass
class Tuning:
    """`header` has `base`, `revision`, `sha256`, `prefix`, `length` and `layers`.

    In `difference`, the product of `<name>.up` and `<name>.down` is added to the base's tensor `<name>`, and so is
    `<name>.change`.
    """

    header: Mapping[str, Any]
    difference: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Tuning":
        with safe_open(path, framework="numpy") as stored:
            return cls(json.loads(stored.metadata()["sortal"]), load_file(path))

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.difference, self.header)

    def network(self, watch: bool = False) -> Bert:
        """The tuned model in 32 bits."""
        return Bert(self._weights, self._settings["heads"], self._settings["epsilon"], watch)

    def tokenizer(self) -> Tokenizer:
        return cutting_at(self.header["length"], Tokenizer.from_file(str(self._files.get("tokenizer.json"))))

    def ranges(self) -> Arrays:
        """Calibration for 8 bits. Strings of random pieces serve about as well as real texts, and in every language."""
        tokenizer, random = self.tokenizer(), np.random.default_rng(0)
        # A vocabulary has its commoner pieces first, so those are drawn more often.
        draws = [tokenizer.get_vocab_size() ** random.uniform(0.6, 1, n) for n in [0, 128, *[1, 2, 4, 8, 16, 32] * 12]]
        texts = [self.header["prefix"] + tokenizer.decode(ids.astype(int).tolist()) for ids in draws]
        return measure_ranges(self.network(watch=True), [tokenizer.encode(text).ids for text in texts])

    def in_8_bits(self, ranges: Mapping[str, np.ndarray]) -> Stored:
        """What `EightBitEncoder` takes."""
        arrays = quantise(self._weights, ranges)
        arrays["positions"] = arrays["positions"][: self.header["length"]]
        arrays["tokenizer"] = np.frombuffer(self._files.get("tokenizer.json").read_bytes(), np.uint8)
        return arrays, self._settings

    @property
    def _files(self) -> ModelFiles:
        return ModelFiles(self.header["base"], self.header["revision"])

    @cached_property
    def _settings(self) -> dict[str, Any]:
        config = read_json(self._files.get("config.json"))
        network = {"heads": config["num_attention_heads"], "epsilon": float(config.get("layer_norm_eps", 1e-12))}
        return {"base": self.header["base"], "prefix": self.header["prefix"], "tuning": self.fingerprint, **network}

    @cached_property
    def _weights(self) -> Arrays:
        path = self._files.get("model.safetensors")
        if sha256_of(path) != self.header["sha256"]:
            raise WrongBaseError(
                f"{path} does not have the SHA-256 that sortal expects. Delete {path.resolve()}, and try again."
            )
        tensors = standard_names(load_file(path))
        for key, change in self.difference.items():
            name, _, kind = key.rpartition(".")
            if kind == "up":  # in 64 bits, where the order of a machine's sums is lost in the rounding to 32
                change = change.astype(np.float64) @ self.difference[f"{name}.down"].astype(np.float64)
            if kind != "down":
                tensors[name] = (tensors[name].astype(np.float32) + change).astype(np.float32)
        return bert_weights(tensors, self.header["layers"])


def fingerprint_of(arrays: Mapping[str, np.ndarray], settings: Mapping[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
