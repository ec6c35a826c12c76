"""Running a pretrained transformer under onnxruntime: pieces in, a vector per piece out."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from sortal.errors import InputError, needs_extra
from sortal.vectors.hub import model_file, required_model_file


class Transformer:
    """The network of the model `source`, whose config.json is `config`. Each call runs on its caller's thread."""

    def __init__(self, source: str, config: Mapping[str, Any]) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or onnxruntime reports its use to its makers
        with needs_extra("encoder"):
            import onnxruntime
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a thread per batch wastes less than many threads per product
        options.log_severity_level = 4  # errors come as exceptions too
        self._session = onnxruntime.InferenceSession(_graph(source, config), options, ["CPUExecutionProvider"])
        self._inputs = {
            item.name: np.int32 if "int32" in item.type else np.int64 for item in self._session.get_inputs()
        }

    def __call__(self, ids: np.ndarray) -> np.ndarray:
        """float32 (n_texts, n_pieces, width), from the pieces' `ids` (n_texts, n_pieces), with no padding."""
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.indices(ids.shape)[1],
        }
        states = self._session.run(None, {name: feed[name].astype(kind) for name, kind in self._inputs.items()})[0]
        return states.astype(np.float32, copy=False)


def _graph(source: str, config: Mapping[str, Any]) -> str | bytes:
    """The path of the model's own ONNX file, or a graph built from its weights."""
    for name in ("onnx/model.onnx", "model.onnx"):
        if path := model_file(source, name):
            model_file(source, f"{name}_data")  # a large graph keeps its weights beside it
            return str(path)
    with needs_extra("encoder"):
        from sortal.vectors.bert import bert_graph, is_plain_bert
    if not is_plain_bert(config):
        raise InputError(
            f"The encoder {source!r} has no onnx/model.onnx, and without one only plain BERT models run (its type is "
            f"{config.get('model_type')!r}). Export it to ONNX, or choose a model that comes with that file."
        )
    return bert_graph(config, load_file(required_model_file(source, "model.safetensors")))
