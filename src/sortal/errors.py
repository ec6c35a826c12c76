"""The errors that a user can fix. Each message gives the bad value, the cause and the fix, on one line."""

from collections.abc import Iterator
from contextlib import contextmanager


class SortalError(Exception):
    """The root of sortal's own errors."""


class InputError(SortalError, ValueError):
    """Texts, labels, options or a table that cannot be used as given."""


class LimitError(InputError):
    """Input past one of the limits in `sortal.limits`."""


class ThesaurusError(InputError):
    """A thesaurus file that cannot be read."""


class ModelFileError(InputError):
    """A file that is damaged, is no model, or comes from a later release."""


class TeacherError(SortalError):
    """A teacher that cannot be reached, refuses, or gives nothing of use."""


class MissingExtraError(SortalError, ImportError):
    """An optional part of sortal that is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into the command that installs `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, from sortal's {extra!r} extra. "
            f'In a clone of sortal, run: pip install ".[{extra}]"'
        ) from error
