"""How a pretrained encoder's own files say to use it: which network, after what prefix, how far, and how to pool."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
from safetensors.numpy import load_file

from sortal.errors import InputError
from sortal.vectors.base import to_unit
from sortal.vectors.hub import ModelFiles, read_json

Step = Callable[[np.ndarray], np.ndarray]

_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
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
_ACTIVATIONS: dict[str, Step] = {"Tanh": np.tanh, "Identity": np.asarray}


class Recipe(TypedDict):
    """All that is taken from an encoder's optional files. A model file keeps it, so they are never needed again."""

    network: str  # the file with the graph or the weights
    prefix: str
    length: int
    lower_case: bool
    pooling: list[str]
    after: list[dict[str, str]]  # a dense layer as its `weights` file and `activation`; normalising as {}


def read_recipe(files: ModelFiles) -> Recipe:
    """From files in the layout of sentence-transformers; without them, the mean of the pieces' vectors."""
    config = read_json(files.get("config.json"))
    # These files come together, so with one at hand, the others must not be guessed at while the hub is out of reach.
    surely = any(map(files.find, ("modules.json", "sentence_bert_config.json", "1_Pooling/config.json")))
    modules = read_json(files.find("modules.json", surely))
    reading = read_json(files.find("sentence_bert_config.json", surely))
    pooling, after = ["mean"], list[dict[str, str]]()
    for module in list(modules)[1:]:
        kind, folder = module["type"].rpartition(".")[2], module["path"]
        if kind not in ("Pooling", "Dense", "Normalize"):
            raise InputError(
                f"The encoder {files.source!r} has a {kind} step, which sortal cannot run. Choose another."
            )
        settings = {} if kind == "Normalize" else read_json(files.get(f"{folder}/config.json"))
        if kind == "Pooling":
            modes = settings.get("pooling_mode") or [
                mode for mode, (flag, _) in _POOLINGS.items() if settings.get(flag)
            ]
            pooling = [modes] if isinstance(modes, str) else modes
        elif kind == "Dense":
            activation = settings["activation_function"].rpartition(".")[2]
            after.append({"weights": f"{folder}/model.safetensors", "activation": activation})
        else:
            after.append({})
    stated = reading.get("max_seq_length") or read_json(files.find("tokenizer_config.json")).get("model_max_length")
    return Recipe(
        network=next(filter(files.find, _ONNX_FILES), "model.safetensors"),
        prefix=_prefix(files, config),
        length=int(min(stated or 512, config.get("max_position_embeddings", _LONGEST), _LONGEST)),
        lower_case=bool(reading.get("do_lower_case")),
        pooling=pooling,
        after=after,
    )


def is_mean(recipe: Recipe) -> bool:
    """Whether a text's vector is a multiple of the sum of its pieces' vectors."""
    return recipe["pooling"] in (["mean"], ["mean_sqrt_len_tokens"]) and not any(recipe["after"])


def pooling_steps(files: ModelFiles, recipe: Recipe) -> list[Step]:
    """From the pieces' vectors (n_texts, n_pieces, width) to one vector per text."""
    pools = [_POOLINGS[mode][1] for mode in recipe["pooling"]]
    after = [_dense(files.get(step["weights"]), step["activation"]) if step else to_unit for step in recipe["after"]]
    return [lambda states: np.hstack([pool(states) for pool in pools]), *after]


def _prefix(files: ModelFiles, config: Mapping[str, Any]) -> str:
    settings = read_json(files.find("config_sentence_transformers.json"))
    prompts = {name.lower(): prompt for name, prompt in settings.get("prompts", {}).items()}
    stated = prompts.get("classification") or prompts.get((settings.get("default_prompt_name") or "").lower())
    # The E5 models were trained with a prefix, which only their model cards state.
    names = f"{Path(files.source).name} {config.get('_name_or_path', '')}".lower()
    return stated or ("query: " if re.search(r"\be5-(small|base|large)(?!-instruct)", names) else "")


def _dense(path: Path, activation: str) -> Step:
    tensors, activate = load_file(path), _ACTIVATIONS[activation]
    weight, bias = tensors["linear.weight"], tensors.get("linear.bias", 0)
    return lambda vectors: activate(np.einsum("ti,oi->to", vectors, weight) + bias)  # BLAS's last bits vary by batch
