"""Writing an ONNX graph, and opening one under onnxruntime.

The few messages needed are written here, by the field numbers of onnx.proto, because importing the `onnx` package takes
longer than all the rest of opening an encoder.
"""

import os
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

FUSED = "com.microsoft"  # onnxruntime's own operators, each of which does the work of many standard ones

_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_IR_VERSION, _OPERATOR_SETS = 11, {"": 23, FUSED: 1}


class Graph:
    """Nodes in the order in which they run. Values are known by name."""

    def __init__(self) -> None:
        self._fields: list[bytes] = [_field(2, "graph")]

    def input(self, name: str, dtype: str) -> str:
        tensor_type = _field(1, _field(1, _ELEMENT_TYPES[dtype]))
        self._fields.append(_field(11, _field(1, name) + _field(2, tensor_type)))
        return name

    def node(self, operator: str, *inputs: str | np.ndarray | np.generic, domain: str = "", **attributes: float) -> str:
        """The name of the node's result. An input is a name, a constant, or "" for one that is left out."""
        fields = [_field(1, value if isinstance(value, str) else self._constant(value)) for value in inputs]
        result = f"value{len(self._fields)}"
        fields += [_field(2, result), _field(4, operator), _field(7, domain)]
        for name, value in attributes.items():
            place, kind = (2, 1) if isinstance(value, float) else (3, 2)
            fields.append(_field(5, _field(1, name) + _field(place, value) + _field(20, kind)))
        self._fields.append(_field(1, b"".join(fields)))
        return result

    def serialise(self, outputs: Sequence[str]) -> bytes:
        graph = b"".join([*self._fields, *(_field(12, _field(1, name)) for name in outputs)])
        sets = [_field(8, _field(1, domain) + _field(2, version)) for domain, version in _OPERATOR_SETS.items()]
        return b"".join([_field(1, _IR_VERSION), *sets, _field(7, graph)])

    def _constant(self, array: np.ndarray | np.generic) -> str:
        name = f"value{len(self._fields)}"
        fields = [_field(1, size) for size in array.shape]
        fields += [_field(2, _ELEMENT_TYPES[array.dtype.name]), _field(8, name), _field(9, array.tobytes())]
        self._fields.append(_field(5, b"".join(fields)))
        return name


def open_session(graph: str | bytes, optimise: bool) -> Any:
    """A session for a graph or its path. Each call runs on its caller's thread, so a fork loses no pool."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or onnxruntime reports its use to its makers
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a thread per batch wastes less than many threads per product
    options.log_severity_level = 4  # errors come as exceptions too
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _field(number: int, value: float | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    groups = [number >> shift & 127 for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([*(group | 128 for group in groups[:-1]), groups[-1]])
