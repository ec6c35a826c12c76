"""Many strings as one UTF-8 buffer: the form in which kernels read texts and files store words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.forks import inherited_polars
from sortal.storage import Arrays, read_only


class Strings:
    """String i is `utf8[offsets[i]:offsets[i + 1]]`. Both arrays are read-only; offsets need not start at 0."""

    __slots__ = ("offsets", "utf8")

    def __init__(self, utf8: np.ndarray, offsets: np.ndarray) -> None:
        self.utf8 = read_only(utf8, np.uint8)
        self.offsets = read_only(offsets, np.int64)

    def __reduce__(self) -> tuple[Any, ...]:
        return Strings, (self.utf8, self.offsets)

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        return cls.joined(list(map(str.encode, strings)))

    @classmethod
    def joined(cls, encoded: Sequence[bytes]) -> "Strings":
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets_of(lengths))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str) -> "Strings":
        return cls(arrays[f"{name}.utf8"], arrays[f"{name}.offsets"])

    def to_arrays(self, name: str) -> Arrays:
        offsets = self.offsets.astype(np.int32 if len(self.utf8) < 2**31 else np.int64)
        return {f"{name}.utf8": self.utf8, f"{name}.offsets": offsets}

    def is_sound(self) -> bool:
        """Whether kernels can trust the offsets. For strings read from a file that anyone may have made."""
        if self.utf8.ndim != 1 or self.offsets.ndim != 1 or not len(self.offsets):
            return False
        return bool(
            self.offsets.min() >= 0 and self.offsets.max() <= len(self.utf8) and (np.diff(self.offsets) >= 0).all()
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int | np.integer) -> str:
        return str(self.utf8.data[self.offsets[index] : self.offsets[index + 1]], "utf-8", "replace")

    def __iter__(self) -> Iterator[str]:
        return iter(self.tolist())

    def tolist(self) -> list[str]:
        return self.spans(self.offsets[:-1], self.offsets[1:])

    def spans(self, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        """The text between each pair of byte positions in `utf8`."""
        data = self.utf8.data
        return [str(data[a:b], "utf-8", "replace") for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]

    def part(self, start: int, stop: int) -> "Strings":
        """Strings `start` to `stop`, on the same buffer."""
        return Strings(self.utf8, self.offsets[start : stop + 1])

    def take(self, indices: Sequence[int] | np.ndarray, longest: int | None = None) -> "Strings":
        """The chosen strings on a buffer of their own, each cut after `longest` bytes."""
        from sortal.text.gather import gather

        chosen = np.asarray(indices, np.int64)
        starts = self.offsets[:-1][chosen]
        offsets = offsets_of((self.offsets[1:][chosen] - starts).clip(0, longest))
        utf8 = np.empty(offsets[-1], np.uint8)
        gather(self.utf8, starts, offsets, utf8)
        return Strings(utf8, offsets)

    @classmethod
    def concatenate(cls, parts: Sequence["Strings"]) -> "Strings":
        utf8 = np.concatenate([part.utf8[part.offsets[0] : part.offsets[-1]] for part in parts])
        return cls(utf8, offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])))

    def parts(self, size: int) -> list["Strings"]:
        """Consecutive parts of about `size` bytes, each string counting a little extra; always at least one."""
        if len(self.utf8) + 32 * len(self.offsets) <= size:
            return [self]
        load = self.offsets - self.offsets[0] + 32 * np.arange(len(self.offsets))
        cuts = np.unique(np.append(np.searchsorted(load, np.arange(0, load[-1], size)), len(self)))
        return [self.part(start, stop) for start, stop in pairwise(cuts.tolist())] or [self]


def offsets_of(lengths: np.ndarray | Sequence[int]) -> np.ndarray:
    """int64 (n + 1,): where each of n consecutive runs starts, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners_of(offsets: np.ndarray | Sequence[int]) -> np.ndarray:
    """For each item in the runs that `offsets` bound, which run it is in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def is_missing(value: Any) -> bool:
    """Whether a cell is None, NaN, or pandas' NA or NaT."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def as_texts(texts: Any) -> Strings:
    """Users' texts as `Strings`, from a list, an array, or a pandas, polars or Arrow column. Blanks become ""."""
    if type(texts) is list and len(texts) == 1 and type(texts[0]) is str and len(texts[0]) <= limits.TEXT_BYTES // 4:
        return _from_one(texts[0])
    if isinstance(texts, Strings):
        return texts
    column = texts if isinstance(texts, list) else one_column(texts, "texts")
    library = type(column).__module__.partition(".")[0]
    strings = _from_polars(column) if library == "polars" else _from_arrow(column) if library == "pyarrow" else None
    if strings is None:
        try:
            strings = Strings.of(column)
        except (TypeError, UnicodeEncodeError):
            strings = Strings.joined([_encode_cell(cell) for cell in column])
    if len(strings.utf8) > limits.TEXT_BYTES and (sizes := np.diff(strings.offsets)).max() > limits.TEXT_BYTES:
        raise LimitError(
            f"A text has {sizes.max():,} bytes, and the limit is {limits.TEXT_BYTES:,}. Split it into shorter texts."
        )
    return strings


def one_column(values: Any, what: str) -> Any:
    """`values` as a list, or as it is if it is a polars or Arrow column. A table may have one column only."""
    if isinstance(values, str | bytes):
        raise InputError(f"Expected a list of {what}, but got one string. Put it in a list: [{values[:30]!r}].")
    if isinstance(values, Mapping) or not hasattr(values, "__iter__" if not hasattr(values, "shape") else "shape"):
        raise InputError(f"Expected a list or a column of {what}, but got {type(values).__name__}.")
    shape = getattr(values, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise InputError(f"Expected one column of {what}, but got the shape {shape}. Select the column.")
        if hasattr(values, "iloc"):
            values = values.iloc[:, 0]
        else:
            values = values.column(0) if hasattr(values, "column_names") else values[:, 0]
    if type(values).__module__.startswith(("polars", "pyarrow")):
        return values
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _encode_cell(cell: Any) -> bytes:
    if isinstance(cell, list | tuple | np.ndarray):
        if len(cell) != 1:
            raise InputError(f"Expected each text to be a string, but one is a sequence of {len(cell)}. Join it.")
        return _encode_cell(cell[0])
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    return b"" if is_missing(cell) else str(cell).encode(errors="replace")


def _from_one(text: str) -> Strings:
    """For a single text, the usual steps would cost more than scoring it. An array over bytes is read-only already."""
    utf8, strings = text.encode("utf-8", "replace"), object.__new__(Strings)
    strings.utf8, strings.offsets = np.frombuffer(utf8, np.uint8), _offsets_of_one(len(utf8))
    return strings


@lru_cache(maxsize=8192)
def _offsets_of_one(size: int) -> np.ndarray:
    return read_only(np.array([0, size], np.int64))


def _from_polars(column: Any) -> Strings:
    if inherited_polars():  # a plain list needs none of its threads
        return as_texts(column.to_list())
    column = (column.fill_nan(None) if column.dtype.is_float() else column).cast(str).fill_null("")
    utf8 = column.str.join("").cast(bytes).item()
    return Strings(np.frombuffer(utf8, np.uint8), offsets_of(column.str.len_bytes().to_numpy()))


def _from_arrow(column: Any) -> Strings:
    column = column.cast("large_string").fill_null("")
    if hasattr(column, "combine_chunks"):
        column = column.combine_chunks()
    if not len(column):
        return Strings.of([])
    _, offsets, utf8 = column.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(column) + 1, 8 * column.offset)
    return Strings(np.frombuffer(utf8 or b"", np.uint8), offsets)
