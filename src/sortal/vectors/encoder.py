"""Opening a sentence encoder, by the user's choice or from a model file."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sortal.errors import InputError, ModelFileError, SortalError
from sortal.progress import log
from sortal.vectors import defaults
from sortal.vectors.base import Encoder
from sortal.vectors.hub import one_line
from sortal.vectors.memory import ProcessLock
from sortal.vectors.pieces import Pieces
from sortal.vectors.pretrained import open_pretrained, restore_pretrained
from sortal.vectors.supplied import SuppliedEncoder

__all__ = ["Encoder", "Pieces", "open_encoder", "restore_encoder"]

_RESTORERS: dict[str, Callable[..., Encoder]] = {
    "english": defaults.restore_english,
    "multilingual": defaults.restore_multilingual,
    "pretrained": restore_pretrained,
}
_opening = ProcessLock()  # or threads would each download and start the same encoder


def open_encoder(source: Any, language: str = "en") -> Encoder | None:
    """The encoder that `source` stands for. Opening it again costs little.

    "auto" is the default for `language`, or None with a warning if that cannot be had. Otherwise `source` is None, a
    hub name, a folder, or any object with `encode(texts) -> array`.
    """
    if source is None or isinstance(source, Encoder):
        return source
    if isinstance(source, str | os.PathLike):
        with _opening.lock:
            return _default(language) if source == "auto" else open_pretrained(os.fspath(source))
    if isinstance(source, type) or not callable(getattr(source, "encode", None)):
        raise InputError(
            f'{source!r} is no encoder. Give "auto", None, a hub name, a folder, or an object with encode(texts).'
        )
    return SuppliedEncoder(source)


def restore_encoder(arrays: Mapping[str, np.ndarray], settings: Mapping[str, Any]) -> Encoder:
    """The encoder whose `stored()` gave these. One that would answer otherwise than it did then is refused."""
    try:
        with _opening.lock:
            return _RESTORERS[settings["kind"]](arrays, settings)
    except SortalError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ModelFileError(
            f"The stored encoder is damaged or from a later release ({one_line(error)}). Upgrade sortal, or fit again."
        ) from error


def _default(language: str) -> Encoder | None:
    without = "so sortal uses words and concepts alone, and is less accurate"
    if language != "en":
        try:
            return defaults.open_multilingual()
        except (InputError, OSError) as error:
            log.warning(
                f"The multilingual encoder could not be had, {without}. Run this once where huggingface.co can be "
                f"reached, or give an encoder's folder. The cause: {error}"
            )
    elif defaults.ENGLISH.exists():
        return defaults.open_english(defaults.ENGLISH)
    else:
        log.warning(
            f"This copy of sortal was built without its sentence encoder, {without}. Install it again where "
            "huggingface.co can be reached: pip install --force-reinstall --no-deps --no-cache-dir ."
        )
    return None
