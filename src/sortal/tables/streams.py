"""A user's file or standard input as bytes or as UTF-8, unpacked if it is gzipped."""

import codecs
import gzip
import io
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from zipfile import BadZipFile

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.files import StrPath
from sortal.progress import log

BLOCK_BYTES = 1 << 21
_BEST_GZIP_RATIO = 1032
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # in order of trust: nearly any bytes are valid Windows-1252


def is_standard_input(path: StrPath) -> bool:
    return os.fspath(path) == "-"


def name_of(path: StrPath) -> str:
    """What messages call `path`."""
    return "standard input" if is_standard_input(path) else os.fspath(path)


def suffix_of(path: StrPath) -> str:
    """The suffix that tells the format: ".csv" for "Tickets.CSV.gz"."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def check_unpacked_size(size: int, name: str) -> None:
    if size > limits.DECOMPRESSED_BYTES:
        raise LimitError(
            f"{name} unpacks to more than the limit of {limits.DECOMPRESSED_BYTES:,} bytes. Split it into parts."
        )


class Unpacked(io.RawIOBase):
    """The content of a gzipped stream, or of a member of a zip."""

    def __init__(self, content: Any, name: str, limited: bool) -> None:
        self._content, self._name, self._limited = content, name, limited

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._content.readinto(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile) as error:
            kind = "gzip" if isinstance(self._content, gzip.GzipFile) else "zip"
            raise InputError(f"{self._name} is a damaged {kind} file ({error}). Copy or pack it again.") from error
        if self._limited:
            check_unpacked_size(self._content.tell(), self._name)
        return size


@contextmanager
def open_bytes(path: StrPath, *, limited: bool = True) -> Iterator[io.BufferedReader]:
    """The bytes of a file, or of standard input for "-". Gzip is known by its content and unpacked.

    `limited` holds what is unpacked to `limits.DECOMPRESSED_BYTES`; a caller that streams has no need of it.
    """
    with ExitStack() as opened:
        stream: Any = sys.stdin.buffer if is_standard_input(path) else opened.enter_context(Path(path).open("rb"))
        if stream.peek(2).startswith(b"\x1f\x8b"):
            could_be_too_big = os.fstat(stream.fileno()).st_size * _BEST_GZIP_RATIO > limits.DECOMPRESSED_BYTES
            if limited and could_be_too_big and stream.seekable():  # refuse it before the caller keeps any of it
                trial = Unpacked(gzip.GzipFile(fileobj=stream), name_of(path), limited)
                while trial.read(BLOCK_BYTES):
                    pass
                stream.seek(0)
            stream = io.BufferedReader(Unpacked(gzip.GzipFile(fileobj=stream), name_of(path), limited))
        yield stream


@contextmanager
def seekable(stream: io.BufferedReader) -> Iterator[Any]:
    """`stream`, or a copy of it on disk, for a format whose index is at its end."""
    if stream.seekable():
        yield stream
        return
    with TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


class Utf8Blocks:
    """A stream's text in blocks of UTF-8 that are cut anywhere, without a byte-order mark.

    Unless `encoding` is given, the first block that is not ASCII settles it.
    """

    def __init__(self, stream: io.BufferedReader, name: str, encoding: str | None = None) -> None:
        self._stream, self._name, self.encoding = stream, name, encoding
        self.had_mark = False
        try:
            "".encode(encoding or "utf-8")
        except (LookupError, UnicodeError):
            raise InputError(f"Unknown encoding {encoding!r}. Give a name such as utf-8 or cp1250.") from None

    @property
    def is_plain(self) -> bool:
        """Whether the text so far was UTF-8 with no byte-order mark."""
        return not self.had_mark and codecs.lookup(self.encoding or "utf-8").name == "utf-8"

    @property
    def count(self) -> int | None:
        """How many blocks there will be, if that can be known."""
        return -(-os.fstat(self._stream.fileno()).st_size // BLOCK_BYTES) if self._stream.seekable() else None

    def __iter__(self) -> Iterator[bytes]:
        decoder, is_first, line = None, True, 1
        while block := self._stream.read(BLOCK_BYTES):
            if self.encoding or not block.isascii():
                if not self.encoding:
                    block += self._rest_of_character(block)
                    self.encoding = self._encoding_of(block)
                decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                block = self._recode(decoder, block, line)
            if is_first and block.startswith(codecs.BOM_UTF8):
                block, self.had_mark = block.removeprefix(codecs.BOM_UTF8), True
            is_first, line = False, line + block.count(b"\n")
            yield block

    def _rest_of_character(self, block: bytes) -> bytes:
        """Pairs of bytes, up to a place that cuts neither a UTF-8 sequence nor a UTF-16 surrogate pair."""
        rest = bytearray(block[-2:])
        while len(rest) < BLOCK_BYTES and (following := self._stream.peek(1)[:1]):
            if not 0x80 <= following[0] < 0xC0 and not any(0xD8 <= byte < 0xDC for byte in rest[-2:]):
                break
            rest += self._stream.read(2)
        return bytes(rest[2:])

    def _encoding_of(self, block: bytes) -> str:
        from charset_normalizer import from_bytes

        matches = from_bytes(block, cp_isolation=_ENCODINGS, threshold=99, preemptive_behaviour=False)
        letters = block.decode(errors="replace")
        faults = letters.count("\ufffd")
        if len(letters) - len(letters.encode("ascii", "ignore")) > 2 * faults and b"\0" not in block:
            return "utf_8"  # with a few broken bytes: to stop at them is better than to garble every accent
        if not matches:
            raise InputError(f"{self._name} is not text in UTF-8, UTF-16 or Windows-1252. Give its --encoding.")
        return min((match.encoding for match in matches), key=_ENCODINGS.index)

    def _recode(self, decoder: codecs.IncrementalDecoder, block: bytes, line: int) -> bytes:
        try:
            return decoder.decode(block, final=not self._stream.peek(1)).encode()
        except UnicodeError as error:
            line += block.count(b"\n", 0, getattr(error, "start", 0))
            raise InputError(
                f"Line {line:,} of {self._name} is not text in {self.encoding}. Mend it, or give the file's --encoding."
            ) from None


def note_guess(blocks: Utf8Blocks, name: str, given: str | None) -> None:
    """Say so if Windows-1252 was a guess: other old encodings look just like it."""
    if blocks.encoding == "cp1252" and not given:
        log.info(f"Read {name} as Windows-1252. If its letters look wrong, give its --encoding.")


def read_text(path: StrPath, encoding: str | None = None) -> str:
    """The whole of a text file, which may be gzipped. Line ends stay as they are."""
    with open_bytes(path) as stream:
        return b"".join(Utf8Blocks(stream, name_of(path), encoding)).decode()
