"""BERT under onnxruntime, in 32 bits or in 8, from its weights alone.

The weights are named arrays. `words` and `positions` are the embeddings, and `last` is the final norm. Layer i has the
norms `i.before_attention` and `i.before_up`, and the products `i.query`, `i.key`, `i.value`, `i.out`, `i.up` and
`i.down`. Each of those has a `.weight`, (inputs, outputs) for a product, and a `.bias`. `quantising` adds the scales.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from sortal.storage import Arrays
from sortal.vectors.graph import FUSED, Graph, open_session

PRODUCTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "out": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
NORMS = ("before_attention", "before_up")

_ONE, _MIDDLE = np.float32(1), np.uint8(128)
_GELU_LEAST, _GELU_ZERO = -0.17, 12  # GELU goes only a little below zero, so few of the 256 levels are spent there


def is_plain_bert(config: Mapping[str, Any]) -> bool:
    """Whether `Bert` computes what this config.json describes."""
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
    return config.get("model_type") == "bert" and all(config.get(key, usual[key]) == usual[key] for key in usual)


def standard_names(tensors: Mapping[str, np.ndarray]) -> Arrays:
    """A checkpoint's tensors without the prefix that a task's head adds, and with today's names for a norm's two."""
    return {
        re.sub(r"\.beta$", ".bias", re.sub(r"\.gamma$", ".weight", name.removeprefix("bert."))): tensor
        for name, tensor in tensors.items()
    }


def bert_weights(tensors: Mapping[str, np.ndarray], layers: int) -> Arrays:
    """The first `layers` layers of a checkpoint that has standard names, as `Bert` takes them."""
    parts, norm = dict[str, str](), "embeddings.LayerNorm"
    for number in range(layers):
        layer = f"encoder.layer.{number}"
        parts |= {f"{number}.before_attention": norm, f"{number}.before_up": f"{layer}.attention.output.LayerNorm"}
        parts |= {f"{number}.{product}": f"{layer}.{name}" for product, name in PRODUCTS.items()}
        norm = f"{layer}.output.LayerNorm"
    parts["last"] = norm
    weights = {
        f"{part}.{kind}": tensors[f"{name}.{kind}"].T for part, name in parts.items() for kind in ("weight", "bias")
    }
    weights["words"] = tensors["embeddings.word_embeddings.weight"]
    # A single text is all of the first segment, so that segment's vector joins each position's.
    first_segment = tensors["embeddings.token_type_embeddings.weight"][0].astype(np.float32)
    weights["positions"] = tensors["embeddings.position_embeddings.weight"] + first_segment
    return {name: array.astype(np.float32, copy=False) for name, array in weights.items()}


def layer_count(weights: Mapping[str, np.ndarray]) -> int:
    return sum(name.endswith(".query.weight") for name in weights)


class Bert:
    """The network, for batches of texts of one length. With `watch`, `inputs_of_products` can be called."""

    def __init__(self, weights: Mapping[str, np.ndarray], heads: int, epsilon: float, watch: bool = False) -> None:
        self._words, self._positions = weights["words"], weights["positions"]
        if heads < 1 or self._words.shape[1] % heads:  # some releases of onnxruntime crash on this
            raise ValueError(f"{heads} heads cannot share a width of {self._words.shape[1]}")
        self._word_scales = weights.get("words.scale")
        builder = (_Builder if self._word_scales is None else _EightBitBuilder)(weights, heads, epsilon)
        self._watched = builder.inputs_of_products if watch else {}
        # onnxruntime's optimiser would fuse each Add and norm into one operator, several times as slow.
        self._session = open_session(builder.serialise(watch), optimise=False)

    def __call__(self, ids: np.ndarray) -> np.ndarray:
        """float32 (n_texts, n_pieces, width), from the pieces' `ids` (n_texts, n_pieces)."""
        return self._run(ids)[0]

    def inputs_of_products(self, ids: np.ndarray) -> Arrays:
        """What each layer's query, out and up products are given."""
        return dict(zip(self._watched, self._run(ids)[1:], strict=True))

    def _run(self, ids: np.ndarray) -> list[np.ndarray]:
        words = self._words[ids] if self._word_scales is None else self._words[ids] * self._word_scales[ids, None]
        return self._session.run(None, {"embedded": words + self._positions[: ids.shape[1]]})


class _Builder:
    def __init__(self, weights: Mapping[str, np.ndarray], heads: int, epsilon: float) -> None:
        self.weights, self.heads, self.epsilon = weights, heads, epsilon
        self.graph = Graph()
        self.node = self.graph.node
        self.embedded = self.graph.input("embedded", "float32")
        self.inputs_of_products: dict[str, str] = {}

    def serialise(self, watch: bool) -> bytes:
        states = self.embedded
        for layer in range(layer_count(self.weights)):
            kept, given = self.branch(states, f"{layer}.before_attention")
            roles = [self.product(given, f"{layer}.{role}") for role in ("query", "key", "value")]
            attended = self.node("Attention", *roles, q_num_heads=self.heads, kv_num_heads=self.heads)
            self.inputs_of_products |= {f"{layer}.query": given, f"{layer}.out": attended}
            states = self.node("Add", self.product(self.rounded(attended), f"{layer}.out"), kept)

            kept, given = self.branch(states, f"{layer}.before_up")
            self.inputs_of_products[f"{layer}.up"] = given
            states = self.node("Add", self.down(self.product(given, f"{layer}.up"), f"{layer}.down"), kept)
        return self.graph.serialise([self.norm(states, "last"), *(self.inputs_of_products.values() if watch else ())])

    def norm(self, states: str, name: str) -> str:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.node("LayerNormalization", states, weight, bias, epsilon=self.epsilon)

    def branch(self, states: str, name: str) -> tuple[str, str]:
        """The normalised states, as the residual keeps them and as the next products take them."""
        normalised = self.norm(states, name)
        return normalised, normalised

    def rounded(self, states: str) -> str:
        return states

    def product(self, states: str, name: str) -> str:
        product = self.node("MatMul", states, self.weights[f"{name}.weight"])
        return self.node("Add", product, self.weights[f"{name}.bias"])

    def down(self, inner: str, name: str) -> str:
        return self.product(self.node("Gelu", inner), name)


class _EightBitBuilder(_Builder):
    """No scale depends on another text, so a text gets the same bits in any batch."""

    def __init__(self, weights: Mapping[str, np.ndarray], heads: int, epsilon: float) -> None:
        super().__init__(weights, heads, epsilon)
        # QuantizeLinear takes a scale for each row only in a matrix, and then wants a zero point for each too.
        self.shape = self.node("Shape", self.embedded)
        n_rows = self.node("ReduceProd", self.node("Shape", self.embedded, end=2))
        self.zero_points = self.node("Expand", np.uint8(_GELU_ZERO), n_rows)

    def branch(self, states: str, name: str) -> tuple[str, str]:
        levels = self.norm(states, name)
        return self.node("Mul", levels, self.weights[f"{name}.scale"]), self.rounded(levels)

    def rounded(self, states: str) -> str:
        return self.node("QuantizeLinear", states, _ONE, _MIDDLE)

    def product(self, states: str, name: str) -> str:
        return self._integer_product(states, _MIDDLE, name, self.weights[f"{name}.bias"])

    def down(self, inner: str, name: str) -> str:
        """A few pieces have huge values after GELU, so here each piece gets a scale of its own."""
        rows = self.node("Flatten", self.node("FastGelu", inner, domain=FUSED), axis=2)
        scales = self.node(
            "Mul", self.node("ReduceMax", rows, np.array([1], np.int64)), np.float32(1 / (255 - _GELU_ZERO))
        )
        scales = self.node("Max", scales, np.float32(-_GELU_LEAST / _GELU_ZERO))
        levels = self.node(
            "QuantizeLinear", rows, self.node("Reshape", scales, np.array([-1], np.int64)), self.zero_points, axis=0
        )
        product = self.node("Mul", self._integer_product(levels, np.uint8(_GELU_ZERO), name, ""), scales)
        return self.node("Reshape", self.node("Add", product, self.weights[f"{name}.bias"]), self.shape)

    def _integer_product(self, levels: str, zero: np.uint8, name: str, bias: np.ndarray | str) -> str:
        weight, scale = self.weights[f"{name}.weight"], self.weights[f"{name}.scale"]
        return self.node("MatMulIntegerToFloat", levels, weight, _ONE, scale, zero, "", bias, domain=FUSED)
