"""Small operations on rows of dense and sparse float32 matrices."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from sortal.kernels import kernel
from sortal.simd import add_scaled, prefetch
from sortal.storage import read_only

_AHEAD = 12  # entries: how early a product asks for the dense row that it will need


def squares(rows: Any) -> np.ndarray:
    """Each row's sum of squares."""
    return with_data(rows, rows.data**2).sum(1) if sp.issparse(rows) else np.einsum("ij,ij->i", rows, rows)


def scaled(rows: Any, factors: np.ndarray) -> Any:
    """Each row times its factor."""
    factors = factors.astype(np.float32, copy=False)
    if sp.issparse(rows):
        return with_data(rows, rows.data * np.repeat(factors, np.diff(rows.indptr)))
    return rows * factors[:, None]


def scaled_columns(rows: sp.csr_array, factors: np.ndarray) -> sp.csr_array:
    return with_data(rows, rows.data * factors[rows.indices])


def with_data(rows: sp.csr_array, data: np.ndarray) -> sp.csr_array:
    """Other values in the same places."""
    return sp.csr_array((data.astype(np.float32, copy=False), rows.indices.copy(), rows.indptr), shape=rows.shape)


def unit(rows: Any) -> Any:
    """Rows of length 1; a row of zeros stays so."""
    return scaled(rows, 1 / np.sqrt(squares(rows) + 1e-12))


def shares(rows: sp.csr_array) -> sp.csr_array:
    """Rows that sum to 1; a row of zeros stays so."""
    return scaled(rows, 1 / (rows.sum(1) + 1e-12))


def presence(rows: sp.csr_array) -> sp.csr_array:
    return with_data(rows, np.ones(rows.nnz, np.float32))


def without_small(rows: sp.csr_array, least: float) -> sp.csr_array:
    kept = sp.csr_array(rows, copy=True)
    kept.data[kept.data < least] = 0
    kept.eliminate_zeros()
    return kept


def one_hot(columns: np.ndarray, width: int) -> sp.csr_array:
    """A row per entry of `columns`, with a 1 there; an empty row for -1."""
    found = columns >= 0
    offsets = np.append(0, np.cumsum(found)).astype(np.int32)
    parts = np.ones(offsets[-1], np.float32), columns[found].astype(np.int32), offsets
    return sp.csr_array(parts, shape=(len(columns), width))


def places_in(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each key is in `sorted_keys`, or -1."""
    places = np.searchsorted(sorted_keys, keys)
    found = places < len(sorted_keys)
    found[found] = sorted_keys[places[found]] == keys[found]
    return np.where(found, places, -1)


def used_columns(rows: sp.csr_array) -> tuple[sp.csr_array, np.ndarray]:
    """`rows` without their empty columns, and which columns are left."""
    used = np.zeros(rows.shape[1], bool)
    used[rows.indices] = True
    places = np.cumsum(used, dtype=np.int32) - 1
    columns = np.flatnonzero(used)
    return sp.csr_array((rows.data, places[rows.indices], rows.indptr), shape=(rows.shape[0], len(columns))), columns


def heaviest(rows: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each row's first largest entry, as its column and value; both 0 for an empty row. scipy's `argmax` is slow."""
    owners = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    columns, values = np.zeros(rows.shape[0], np.int32), np.zeros(rows.shape[0], rows.dtype)
    np.maximum.at(values, owners, rows.data)
    best = np.flatnonzero(rows.data == values[owners])[::-1]
    columns[owners[best]] = rows.indices[best]
    return columns, values


def main_axes(rows: sp.csr_array, count: int, random: np.random.Generator) -> np.ndarray:
    """The rows along their `count` main axes: a truncated SVD, by subspace iteration on the rows' side."""
    basis = random.standard_normal((rows.shape[0], min(count, rows.shape[0] // 2)), np.float32)
    for _ in range(3):
        basis = times(rows, times(rows, basis, transposed=True)).astype(np.float64)
        variances, axes = np.linalg.eigh(basis.T @ basis)
        basis = (basis @ (axes / np.sqrt(variances.clip(0) + 1e-6))).astype(np.float32)
    loadings = times(rows, basis, transposed=True)
    variances, axes = np.linalg.eigh(loadings.T @ loadings)
    return basis @ (axes * np.sqrt(variances.clip(0)))


def to_bytes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Dense rows as int8, and each row's scale: a quarter of the size, and accurate to about one part in a hundred."""
    scales = np.abs(rows).max(1, initial=0) / np.float32(127)
    return np.rint(scaled(rows, 1 / (scales + 1e-20))).astype(np.int8), scales


@kernel(_nrt=False, fastmath=True)
def _multiply(
    offsets: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, product: np.ndarray, back: bool
) -> None:
    width, last = dense.shape[1], offsets[-1] - 1
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            column, soon = columns[np.uint64(at)] * width, columns[np.uint64(min(at + _AHEAD, last))] * width
            if back:
                prefetch(product, soon)
                prefetch(product, soon + width - 1)
                add_scaled(product, column, dense, row * width, values[np.uint64(at)], width)
            else:
                prefetch(dense, soon)
                prefetch(dense, soon + width - 1)
                add_scaled(product, row * width, dense, column, values[np.uint64(at)], width)


def times(rows: sp.csr_array, dense: np.ndarray, transposed: bool = False) -> np.ndarray:
    """`rows @ dense`, or `rows.T @ dense`. It uses the processor's wide instructions, which scipy's product cannot."""
    outer, inner = rows.shape[::-1] if transposed else rows.shape
    if inner != len(dense):
        raise ValueError(f"Cannot multiply {rows.shape} by {dense.shape}.")
    product = np.zeros((outer, dense.shape[1]), np.float32)
    indices = read_only(rows.indptr, np.int32), read_only(rows.indices, np.int32)
    _multiply(*indices, read_only(rows.data, np.float32), read_only(dense, np.float32), product, transposed)
    return product
