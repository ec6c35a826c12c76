"""Where sortal's own files are, and how any file is written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DATA = Path(__file__).parent / "_data"

StrPath = str | os.PathLike[str]


def cache_folder() -> Path:
    """The folder for things that can be computed again. It may not exist, and may not be writable."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SORTAL_CACHE") or user_cache_path("sortal"))


def is_device(path: StrPath) -> bool:
    """Whether this is a pipe or the like of /dev/null, which must be written to and not replaced."""
    return Path(path).is_fifo() or Path(path).is_char_device()


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path to write to. It becomes `path` if the block ends well, and is removed if not."""
    if is_device(path):
        yield Path(path)
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.stem[:40]}.{os.urandom(4).hex()}.partial")
    try:
        temporary.touch()
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
