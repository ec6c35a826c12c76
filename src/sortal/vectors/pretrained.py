"""Someone else's encoder, from a folder or the hub, run in 32 bits as its own files say."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from sortal.errors import InputError, ModelFileError, SortalError
from sortal.storage import Stored
from sortal.vectors.bert import Bert, bert_weights, is_plain_bert, standard_names
from sortal.vectors.graph import open_session
from sortal.vectors.hub import ModelFiles, one_line, read_json, sha256_of
from sortal.vectors.recipe import Recipe, is_mean, pooling_steps, read_recipe
from sortal.vectors.transformer import TransformerEncoder


class PretrainedEncoder(TransformerEncoder):
    def __init__(self, files: ModelFiles, recipe: Recipe) -> None:
        self.source, self._files, self._recipe = files.source, files, recipe
        tokenizer = Tokenizer.from_file(str(files.get("tokenizer.json")))
        pooling = () if is_mean(recipe) else pooling_steps(files, recipe)
        network = _network(files, recipe["network"])
        super().__init__(tokenizer, network, recipe["prefix"], recipe["length"], pooling, recipe["lower_case"])
        self.fingerprint = _fingerprint(files, recipe)

    def stored(self) -> Stored:
        where = {"source": self.source, "revision": self._files.revision}
        return {}, {"kind": "pretrained", **where, "fingerprint": self.fingerprint, "recipe": self._recipe}

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_pretrained, self.stored()


def open_pretrained(source: str) -> PretrainedEncoder:
    """Opening it again costs little, unless its folder has changed."""
    source = str(Path(source).resolve()) if Path(source).is_dir() else source
    return _open(ModelFiles(source), None, _changes(source))


def restore_pretrained(_: Mapping[str, np.ndarray], settings: Mapping[str, Any]) -> PretrainedEncoder:
    files = ModelFiles(settings["source"], settings["revision"])
    encoder = _open(files, json.dumps(settings["recipe"], sort_keys=True), _changes(files.source))
    if encoder.fingerprint != settings["fingerprint"]:
        raise ModelFileError(
            f"The encoder {files.source!r} has changed since this model was fitted, so its answers would be wrong. "
            "Put the earlier files back, or fit the model again."
        )
    return encoder


def _changes(source: str) -> tuple[tuple[int, int], ...]:
    paths = sorted([*Path(source).glob("*"), *Path(source).glob("*/*")]) if Path(source).is_dir() else []
    return tuple((path.stat().st_ctime_ns, path.stat().st_size) for path in paths if path.is_file())


@lru_cache(maxsize=8)
def _open(files: ModelFiles, recipe: str | None, changes: object) -> PretrainedEncoder:
    try:
        if recipe is None:  # by way of the cache, so that a model fitted with it and loaded again shares its session
            return _open(files.pinned(), json.dumps(read_recipe(files.pinned()), sort_keys=True), changes)
        return PretrainedEncoder(files, json.loads(recipe))
    except (SortalError, OSError):
        raise
    except Exception as error:  # onnxruntime, tokenizers and safetensors share no narrower class
        raise InputError(
            f"The encoder {files.source!r} cannot be run ({one_line(error)}). Get it again, or choose another."
        ) from error


def _fingerprint(files: ModelFiles, recipe: Recipe) -> str:
    network = recipe["network"]
    names = ["tokenizer.json", network, *(step["weights"] for step in recipe["after"] if step)]
    names += ["config.json"] if network.endswith(".safetensors") else filter(files.find, [f"{network}_data"])
    content = [recipe, *(sha256_of(files.get(name)) for name in names)]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _network(files: ModelFiles, name: str) -> Callable[[np.ndarray], np.ndarray]:
    if not name.endswith(".safetensors"):
        files.find(f"{name}_data")  # a large graph keeps its weights beside it
        return _exported(files.get(name))
    config = read_json(files.get("config.json"))
    if not is_plain_bert(config):
        raise InputError(
            f"The encoder {files.source!r} has no onnx/model.onnx, and without one only plain BERT models run (its "
            f"type is {config.get('model_type')!r}). Export it to ONNX, or choose a model that comes with that file."
        )
    weights = bert_weights(standard_names(load_file(files.get(name))), config["num_hidden_layers"])
    return Bert(weights, config["num_attention_heads"], float(config.get("layer_norm_eps", 1e-12)))


def _exported(path: Path) -> Callable[[np.ndarray], np.ndarray]:
    session = open_session(str(path), optimise=True)
    inputs = {item.name: np.int32 if "int32" in item.type else np.int64 for item in session.get_inputs()}

    def run(ids: np.ndarray) -> np.ndarray:
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape)[1],
        }
        states = session.run(None, {name: feed[name].astype(kind) for name, kind in inputs.items()})[0]
        return states.astype(np.float32, copy=False)

    return run
