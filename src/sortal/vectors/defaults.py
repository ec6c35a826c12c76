"""The two default encoders, in 8 bits: the English one that ships with sortal, and the multilingual one."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from tokenizers import Tokenizer

from sortal.errors import ModelFileError
from sortal.files import DATA
from sortal.progress import log
from sortal.storage import Stored, cached_arrays, load_arrays, save_arrays
from sortal.vectors.bert import Bert
from sortal.vectors.hub import one_line
from sortal.vectors.quantising import is_sound
from sortal.vectors.transformer import TransformerEncoder
from sortal.vectors.tuning import Tuning, fingerprint_of

DIFFERENCES = Path(__file__).parent / "differences"
ENGLISH = DATA / "encoder.safetensors"

_UNTUNED_MULTILINGUAL = {
    "base": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "revision": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "sha256": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    "prefix": "",
    "length": 128,
    "layers": 12,
}

Kind = TypeVar("Kind", bound="EightBitEncoder")
_running: WeakValueDictionary[str, Any] = WeakValueDictionary()  # by fingerprint, so that models share a session


class EightBitEncoder(TransformerEncoder):
    def __init__(self, arrays: Mapping[str, np.ndarray], settings: Mapping[str, Any], stored: Stored) -> None:
        """From what `Tuning.in_8_bits` gives. `stored` is what a model file is to hold."""
        self._stored = stored
        weights = {name: array for name, array in arrays.items() if name != "tokenizer"}
        try:
            tokenizer = Tokenizer.from_buffer(arrays["tokenizer"].tobytes())
            if not is_sound(weights) or tokenizer.get_vocab_size() > len(weights["words"]):
                raise ValueError("its arrays do not fit together")
            network = Bert(weights, int(settings["heads"]), float(settings["epsilon"]))
            super().__init__(tokenizer, network, str(settings["prefix"]), len(weights["positions"]))
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # onnxruntime and tokenizers share no narrower class
            raise ModelFileError(f"The stored encoder is damaged ({one_line(error)}). Fit the model again.") from error

    def stored(self) -> Stored:
        return dict(self._stored[0]), dict(self._stored[1])


class EnglishEncoder(EightBitEncoder):
    """Stored whole, so that a model answers the same after sortal's own encoder has changed."""

    is_ours = True

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_english, self._stored


class MultilingualEncoder(EightBitEncoder):
    """Too large to store, so a model keeps what makes it again: the base's name, the difference and the ranges."""

    is_multilingual_default = True

    def __reduce__(self) -> tuple[Any, ...]:
        return restore_multilingual, self._stored


def default_tuning(name: str) -> Tuning:
    """The "english" or the "multilingual" one."""
    path = DIFFERENCES / f"{name}.safetensors"
    return Tuning(_UNTUNED_MULTILINGUAL) if name == "multilingual" and not path.exists() else Tuning.read(path)


def build_english(difference: Path = DIFFERENCES / "english.safetensors", target: Path = ENGLISH) -> None:
    """Fetch the base, and write the English encoder. The build calls this."""
    tuning = Tuning.read(difference)
    arrays, settings = tuning.in_8_bits(tuning.ranges())
    save_arrays(target, arrays, {"kind": "english", **settings})


@cache
def open_english(path: Path = ENGLISH) -> EnglishEncoder:
    return restore_english(*load_arrays(path))


def restore_english(arrays: Mapping[str, np.ndarray], settings: Mapping[str, Any]) -> EnglishEncoder:
    stored = dict(arrays), dict(settings)
    return _shared(stored, lambda _: EnglishEncoder(arrays, settings, stored))


@cache
def open_multilingual() -> MultilingualEncoder:
    tuning = default_tuning("multilingual")
    announce = _announcer(tuning)

    def calibrate() -> Stored:
        announce()
        return tuning.ranges(), {}

    return _multilingual(tuning, cached_arrays(f"encoder-ranges-{tuning.fingerprint[:16]}", calibrate)[0], announce)


def restore_multilingual(arrays: Mapping[str, np.ndarray], settings: Mapping[str, Any]) -> MultilingualEncoder:
    difference, ranges = (
        {name.removeprefix(part): array for name, array in arrays.items() if name.startswith(part)}
        for part in ("difference.", "range.")
    )
    tuning = Tuning(settings["tuning"], difference)
    return _multilingual(tuning, ranges, _announcer(tuning))


def _multilingual(
    tuning: Tuning, ranges: Mapping[str, np.ndarray], announce: Callable[[], None]
) -> MultilingualEncoder:
    arrays = {f"difference.{name}": array for name, array in tuning.difference.items()}
    arrays |= {f"range.{name}": array for name, array in ranges.items()}
    stored = arrays, {"kind": "multilingual", "tuning": dict(tuning.header)}

    def prepare() -> Stored:
        announce()
        return tuning.in_8_bits(ranges)

    return _shared(stored, lambda name: MultilingualEncoder(*cached_arrays(f"encoder-{name[:16]}", prepare), stored))


def _announcer(tuning: Tuning) -> Callable[[], None]:
    message = (
        "Preparing the multilingual encoder, this once: %s, about 480 MB from huggingface.co if not yet downloaded."
    )
    return cache(lambda: log.warning(message, tuning.header["base"]))


def _shared(stored: Stored, start: Callable[[str], Kind]) -> Kind:
    fingerprint = fingerprint_of(*stored)
    encoder = _running.get(fingerprint) or start(fingerprint)
    encoder.fingerprint = fingerprint
    _running[fingerprint] = encoder
    return encoder
