"""The ONNX graph of a BERT encoder, for models that come with safetensors weights alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

_FUSED = "com.microsoft"  # onnxruntime's own operators, each of which does the work of many standard ones


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    """Whether `bert_graph` computes what this config.json describes."""
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
    return config.get("model_type") == "bert" and all(config.get(key, usual[key]) == usual[key] for key in usual)


def bert_graph(config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> bytes:
    """A serialised graph from `input_ids` (n_texts, n_pieces), with no padding, to each piece's last hidden state."""
    weights = {name.removeprefix("bert."): array for name, array in weights.items()}  # as saved under a task's head
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def constant(array: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(array.astype(np.float32), f"constant{len(constants)}"))
        return constants[-1].name

    def node(operator: str, *inputs: str, domain: str = _FUSED, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"node{len(nodes)}"], domain=domain, **attributes))
        return nodes[-1].output[0]

    def stored(*names: str) -> list[str]:
        return [constant(weights[name]) for name in names]

    def product(states: str, layer: str) -> str:
        return node("MatMul", states, constant(weights[f"{layer}.dense.weight"].T), domain="")

    def add_and_normalise(states: str, change: str, layer: str) -> str:
        rest = stored(f"{layer}.LayerNorm.weight", f"{layer}.LayerNorm.bias", f"{layer}.dense.bias")
        return node("SkipLayerNormalization", product(change, layer), states, *rest, epsilon=epsilon)

    epsilon = float(config.get("layer_norm_eps", 1e-12))
    # A single text is all of the first segment, so that segment's vector joins each position's.
    positions = weights["embeddings.position_embeddings.weight"].astype(np.float32)
    positions += weights["embeddings.token_type_embeddings.weight"][0]
    words, *norm = stored(
        "embeddings.word_embeddings.weight", "embeddings.LayerNorm.weight", "embeddings.LayerNorm.bias"
    )
    states = node("EmbedLayerNormalization", "input_ids", "", words, constant(positions), "", *norm, epsilon=epsilon)
    nodes[-1].output.append("lengths")  # required, though nothing reads it
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        projections = [
            np.concatenate([weights[f"{layer}.attention.self.{role}.{kind}"] for role in ("query", "key", "value")]).T
            for kind in ("weight", "bias")
        ]
        attended = node("Attention", states, *map(constant, projections), num_heads=config["num_attention_heads"])
        states = add_and_normalise(states, attended, f"{layer}.attention.output")
        inner = node("BiasGelu", product(states, f"{layer}.intermediate"), *stored(f"{layer}.intermediate.dense.bias"))
        states = add_and_normalise(states, inner, f"{layer}.output")

    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT32, ["texts", "pieces"])
    result = helper.make_tensor_value_info(states, TensorProto.FLOAT, ["texts", "pieces", positions.shape[1]])
    graph = helper.make_graph(nodes, "bert", [ids], [result], constants)
    operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    return helper.make_model(graph, opset_imports=operator_sets, ir_version=8).SerializeToString()
