"""Where sortal's own files are, and how any file is written."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from sortal.progress import log

DATA = Path(__file__).parent / "_data"

StrPath = str | os.PathLike[str]

_unfinished: set[Path] = set()
_saved_beside: dict[Path, str] = {}


def cache_folder() -> Path:
    """The folder for things that can be computed again. It may not exist, and may not be writable."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SORTAL_CACHE") or user_cache_path("sortal"))


def is_device(path: StrPath) -> bool:
    """Whether this is a pipe or the like of /dev/null, which must be written to and not replaced."""
    return Path(path).is_fifo() or Path(path).is_char_device()


@contextmanager
def replacing(path: StrPath, *, or_beside: bool = True) -> Iterator[Path]:
    """Yield a temporary path to write to. It becomes `path` if the block ends well, and is removed if not.

    If another program has locked `path`, the file gets a free name beside it, which `saved_as(path)` then gives.
    """
    if is_device(path):
        yield Path(path)
        return
    target = Path(path).resolve()
    temporary = target.with_name(f".{target.stem[:40]}.{os.urandom(4).hex()}.partial")
    _unfinished.add(temporary)
    try:
        try:
            temporary.touch(0o600 if target.exists() else 0o666)  # what it replaces may be private
        except OSError as error:
            raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            _copy_permissions(target, temporary)
        _saved_beside.pop(target, None)
        try:
            temporary.replace(target)
        except OSError as error:
            if not or_beside or not (isinstance(error, PermissionError) or error.errno == errno.EBUSY):
                raise
            _saved_beside[target] = temporary.replace(other := _free_name(Path(path))).name
            log.warning(f"{path} is locked, so the result is in {other}. Close it in Excel before the next run.")
    finally:
        temporary.unlink(missing_ok=True)
        _unfinished.discard(temporary)


@contextmanager
def keeping_earlier(path: StrPath | None) -> Iterator[None]:
    """If the block changes the file at `path`, what it held before stays beside it, and a notice says where."""
    if path is None or not Path(path).is_file() or not Path(path).stat().st_size:
        yield
        return
    earlier = shutil.copy2(path, _free_name(Path(path), "-earlier", 1))
    try:
        yield
    finally:
        if Path(earlier).read_bytes() == Path(path).read_bytes():
            Path(earlier).unlink()
        else:
            log.warning(f"{path} was there already. What it held is now in {earlier}.")


def saved_as(path: Any) -> Any:
    """Where the latest write to `path` went: `path` itself, unless it was locked. None stays None."""
    name = path and _saved_beside.get(Path(path).resolve())
    return Path(path).with_name(name) if name else path


def seems_locked(path: Path) -> bool:
    """Whether a spreadsheet has this file open. Excel and LibreOffice leave a hidden file beside it while they do."""
    try:
        path.open("rb+").close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return any(os.path.lexists(path.with_name(name)) for name in (f"~${path.name}", f".~lock.{path.name}#"))


def remove_unfinished() -> None:
    """Delete the temporary files of all writes in progress, for a process that must end at once."""
    for temporary in list(_unfinished):
        with suppress(OSError):
            temporary.unlink()


def _copy_permissions(source: Path, target: Path) -> None:
    status = source.stat()
    mode = stat.S_IMODE(status.st_mode)
    if status.st_gid != target.stat().st_gid:
        try:
            os.chown(target, -1, status.st_gid)
        except OSError:  # those rights were meant for another group
            mode &= ~stat.S_IRWXG
    target.chmod(mode)


def numbered_names(path: Path, mark: str = "", first: int = 2) -> Iterator[Path]:
    """`out-2.csv.gz`, `out-3.csv.gz` and so on, for `out.csv.gz`."""
    ending = "".join(path.suffixes[-2 if path.suffix.lower() == ".gz" else -1 :])
    return (path.with_name(f"{path.name.removesuffix(ending)}{mark}-{number}{ending}") for number in count(first))


def _free_name(path: Path, mark: str = "", first: int = 2) -> Path:
    return next(name for name in numbered_names(path, mark, first) if not os.path.lexists(name))
