"""Turning BERT's weights into 8 bits.

The input of a product is rounded on a fixed grid, with a centre and a step for each channel. Both are folded into the
weights on either side, so rounding is all that is left to do at run time. The steps share the difficulty between inputs
and weights as in SmoothQuant (Xiao et al., 2023).
"""

from collections.abc import Iterable, Mapping

import numpy as np

from sortal.storage import Arrays
from sortal.vectors.bert import NORMS, PRODUCTS, Bert, layer_count

_HEADROOM = 1.25  # real texts go somewhat past the ranges that calibration saw


def measure_ranges(network: Bert, texts: Iterable[list[int]]) -> Arrays:
    """float16 (2, width) for each watched product: its least and greatest input, over texts given as pieces' ids."""
    ranges: Arrays = {}
    for ids in texts:
        for name, (values,) in network.inputs_of_products(np.array([ids])).items():
            values = np.concatenate([values, ranges.get(name, values[:0])])
            ranges[name] = np.stack([values.min(0), values.max(0)])
    return {name: extremes.astype(np.float16) for name, extremes in ranges.items()}


def quantise(weights: Mapping[str, np.ndarray], ranges: Mapping[str, np.ndarray]) -> Arrays:
    """The 8-bit form of `bert_weights`. It depends on nothing but its arguments, on any machine."""
    result = {name: weights[name] for name in ("positions", "last.weight", "last.bias")}
    parts = [round_rows(part) for part in np.array_split(weights["words"], 16)]  # whole, it would take twice the memory
    result["words"], result["words.scale"] = map(np.concatenate, zip(*parts, strict=True))
    for layer in range(layer_count(weights)):
        own = {
            name.partition(".")[2]: weights[name].astype(np.float64) for name in weights if name.startswith(f"{layer}.")
        }
        for source, takers, residual in (
            ("before_attention", ("query", "key", "value"), "out"),
            ("value", ("out",), None),  # attention takes weighted means of values, so a change of grid passes through
            ("before_up", ("up",), "down"),
        ):
            centre, step = _grid(ranges[f"{layer}.{takers[0]}"], np.hstack([own[f"{name}.weight"] for name in takers]))
            own[f"{source}.weight"] /= step
            own[f"{source}.bias"] = (own[f"{source}.bias"] - centre) / step
            for name in takers:
                own[f"{name}.bias"] += (centre[:, None] * own[f"{name}.weight"]).sum(0)
                own[f"{name}.weight"] *= step[:, None]
            if residual:
                own[f"{source}.scale"] = step
                own[f"{residual}.bias"] += centre
        for name in PRODUCTS:
            own[f"{name}.weight"], own[f"{name}.scale"] = _round_columns(own[f"{name}.weight"])
        result |= {f"{layer}.{name}": a if a.dtype == np.int8 else a.astype(np.float32) for name, a in own.items()}
    return {name: np.ascontiguousarray(array) for name, array in result.items()}


def is_sound(weights: Mapping[str, np.ndarray]) -> bool:
    """Whether these are all and only the arrays that `quantise` gives. For a file that anyone may have made."""
    (n_words, width), inner = weights["words"].shape, len(weights["0.up.bias"])
    levels = {"words": (n_words, width)}
    floats = {"words.scale": (n_words,), "positions": (len(weights["positions"]), width)}
    floats |= {"last.weight": (width,), "last.bias": (width,)}
    for layer in range(layer_count(weights)):
        floats |= {f"{layer}.{norm}.{kind}": (width,) for norm in NORMS for kind in ("weight", "bias", "scale")}
        for name in PRODUCTS:
            shape = (inner if name == "down" else width, inner if name == "up" else width)
            levels[f"{layer}.{name}.weight"] = shape
            floats |= {f"{layer}.{name}.bias": shape[1:], f"{layer}.{name}.scale": shape[1:]}
    expected = {name: ("int8" if name in levels else "float32", shape) for name, shape in (levels | floats).items()}
    found = {name: (array.dtype.name, array.shape) for name, array in weights.items()}
    return found == expected and all(np.isfinite(weights[name]).all() for name in floats)


def round_rows(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 levels, and a scale for each row."""
    scales = np.maximum(np.maximum(matrix.max(1), -matrix.min(1)), 1e-12) / 127
    levels = matrix / scales[:, None]
    return np.rint(levels, out=levels).astype(np.int8), scales


def _grid(extremes: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    least, greatest = extremes.astype(np.float64)
    reach = np.maximum((greatest - least) / 2, 1e-3)
    step = np.sqrt(reach / np.maximum(np.abs(weight).max(1), 1e-3))
    return (least + greatest) / 2, step * (reach / step).max() * _HEADROOM / 127


def _round_columns(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 levels, and a scale for each column.

    Without VNNI, x86 adds the products of inputs 2k and 2k + 1 in 16 bits (VPMADDUBSW). That cannot saturate while the
    two weights sum to at most 128, which costs half as much precision as keeping each to 7 bits.
    """
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    scales = np.maximum(np.maximum(np.abs(weight).max(0), np.abs(pairs).max(0)), 1e-12) / 127
    return np.rint(weight / scales).astype(np.int8), scales
