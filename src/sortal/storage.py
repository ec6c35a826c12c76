"""Named arrays and JSON in one checksummed safetensors file: the form of models, thesauri and caches."""

import json
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sortal.errors import InputError
from sortal.files import StrPath, cache_folder, replacing

Arrays = dict[str, np.ndarray]
Stored = tuple[Arrays, dict[str, Any]]

_CACHE_BYTES, _ALWAYS_CACHED = 1_500_000_000, 6


class DamagedFileError(InputError):
    """The file is not what `save_arrays` wrote."""


def read_only(array: np.ndarray, dtype: Any = None) -> np.ndarray:
    """A contiguous view that cannot be written to. Numba compiles once for such arrays, and again for others."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def _checksum(arrays: Mapping[str, np.ndarray], settings: str) -> str:
    checksum = zlib.crc32(settings.encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(array.data, zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), checksum))
    return f"{checksum:08x}"


def save_arrays(
    path: StrPath,
    arrays: Mapping[str, np.ndarray],
    settings: Mapping[str, Any] | None = None,
    *,
    or_beside: bool = True,
) -> None:
    """Write `arrays` and the JSON of `settings` atomically, as `replacing` does."""
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    text = json.dumps(settings or {}, sort_keys=True)
    with replacing(path, or_beside=or_beside) as temporary:
        temporary.write_bytes(save(contiguous, {"sortal": text, "crc32": _checksum(contiguous, text)}))


def load_arrays(path: StrPath) -> Stored:
    """Read what `save_arrays` wrote, as read-only arrays and settings."""
    Path(path).open("rb").close()  # a missing file or a folder gets the system's own error
    try:
        with safe_open(path, framework="numpy") as stored:
            header = stored.metadata() or {}
            arrays = {name: read_only(stored.get_tensor(name)) for name in stored.offset_keys()}
    except (SafetensorError, TypeError) as error:  # TypeError: an element type that numpy lacks
        raise DamagedFileError(f"{path} is cut short, or is not one of sortal's files.") from error
    if "sortal" not in header or header.get("crc32") != _checksum(arrays, header["sortal"]):
        raise DamagedFileError(f"{path} is damaged, or is not one of sortal's files.")
    return arrays, json.loads(header["sortal"])


def cached_arrays(name: str, compute: Callable[[], Stored]) -> Stored:
    """What `compute` returns, kept in the cache folder under `name` if that folder can be written to."""
    path = cache_folder() / f"{name}.sortal-cache"
    with suppress(OSError, DamagedFileError):
        stored = load_arrays(path)
        with suppress(OSError):
            path.touch()
        return stored
    arrays, settings = compute()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        save_arrays(path, arrays, settings, or_beside=False)
        _trim(path.parent)
    return {key: read_only(array) for key, array in arrays.items()}, settings


def _trim(folder: Path) -> None:
    """Delete the files that were used longest ago: each edit of a glossary leaves some behind."""
    total = 0
    for rank, path in enumerate(sorted(folder.glob("*.sortal-cache"), key=lambda path: -path.stat().st_mtime)):
        total += path.stat().st_size
        if total > _CACHE_BYTES and rank >= _ALWAYS_CACHED:
            path.unlink()
