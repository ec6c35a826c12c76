"""How an encoder's own files say to use its transformer: how much to read, after what prefix, and how to pool."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from sortal.errors import InputError
from sortal.vectors.hub import model_file, read_json, required_model_file

Step = Callable[[np.ndarray], np.ndarray]

_LONGEST = 2048  # pieces; attention's memory grows with the square of the length

# By the current names of the modes. Older settings files have a flag for each.
_POOLINGS: dict[str, tuple[str, Step]] = {
    "cls": ("pooling_mode_cls_token", lambda states: states[:, 0]),
    "max": ("pooling_mode_max_tokens", lambda states: states.max(1)),
    "mean": ("pooling_mode_mean_tokens", lambda states: states.mean(1)),
    "mean_sqrt_len_tokens": (
        "pooling_mode_mean_sqrt_len_tokens",
        lambda states: states.sum(1) / states.shape[1] ** 0.5,
    ),
    "weightedmean": (
        "pooling_mode_weightedmean_tokens",
        lambda states: np.average(states, 1, np.arange(states.shape[1]) + 1),
    ),
    "lasttoken": ("pooling_mode_lasttoken", lambda states: states[:, -1]),
}


def length_of(source: str, config: Mapping[str, Any], reading: Mapping[str, Any]) -> int:
    stated = reading.get("max_seq_length") or read_json(model_file(source, "tokenizer_config.json")).get(
        "model_max_length"
    )
    return int(min(stated or 512, config.get("max_position_embeddings", _LONGEST), _LONGEST))


def prefix_of(source: str, config: Mapping[str, Any]) -> str:
    settings = read_json(model_file(source, "config_sentence_transformers.json"))
    prompts = {name.lower(): prompt for name, prompt in settings.get("prompts", {}).items()}
    stated = prompts.get("classification") or prompts.get((settings.get("default_prompt_name") or "").lower())
    # The E5 models were trained with a prefix, which only their model cards state.
    names = f"{Path(source).name} {config.get('_name_or_path', '')}".lower()
    return stated or ("query: " if re.search(r"\be5-(small|base|large)(?!-instruct)", names) else "")


def steps_after_transformer(source: str) -> list[Step]:
    """From the pieces' vectors to one unit vector, by the steps in modules.json; without that file, by the mean."""
    steps: list[Step] = []
    for module in list(read_json(model_file(source, "modules.json")))[1:]:
        kind, folder = module["type"].rpartition(".")[2], module["path"]
        if kind == "Normalize":
            steps.append(_to_unit)
        elif kind in ("Pooling", "Dense"):
            settings = read_json(required_model_file(source, f"{folder}/config.json"))
            steps.append(_pooling(settings) if kind == "Pooling" else _dense(source, folder, settings))
        else:
            raise InputError(f"The encoder {source!r} has a {kind} step, which sortal cannot run. Choose another.")
    return [*(steps or [_pooling({"pooling_mode": "mean"})]), _to_unit]


def _pooling(settings: Mapping[str, Any]) -> Step:
    modes = settings.get("pooling_mode") or [mode for mode, (flag, _) in _POOLINGS.items() if settings.get(flag)]
    pools = [_POOLINGS[mode][1] for mode in ([modes] if isinstance(modes, str) else modes)]
    return lambda states: np.hstack([pool(states) for pool in pools])


def _dense(source: str, folder: str, settings: Mapping[str, Any]) -> Step:
    tensors = load_file(required_model_file(source, f"{folder}/model.safetensors"))
    activations: dict[str, Step] = {"Tanh": np.tanh, "Identity": np.asarray}
    activate = activations[settings["activation_function"].rpartition(".")[2]]
    return lambda vectors: activate(vectors @ tensors["linear.weight"].T + tensors.get("linear.bias", 0))


def _to_unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
