"""The columns and options that a model was trained with, so that next month's table needs no flags."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.inference import Model
from sortal.progress import log
from sortal.tables.columns import find_columns, listed
from sortal.tables.reading import read_batches
from sortal.tables.table import Reading, Table

_NOTE = "options"
_LAYOUT = ("encoding", "sheet", "header", "quotes")


@dataclass(frozen=True)
class Remembered:
    """`reading` names the columns that were read, whether they were asked for or found."""

    reading: Reading = Reading()  # noqa: RUF009  (frozen)
    min_confidence: float = 0.0
    indicators: bool = False

    def keep_in(self, model: Model) -> None:
        model.notes[_NOTE] = asdict(self)

    @classmethod
    def of(cls, model: Model) -> "Remembered":
        noted = model.notes.get(_NOTE, {})
        return replace(_restored(cls, noted), reading=_restored(Reading, noted.get("reading", {})))

    def open(self, path: StrPath, given: Reading) -> tuple[Reading, Iterator[Table]]:
        """A file's batches, and how to read them: as `given`, and otherwise as remembered, where that fits the file."""
        old = self.reading
        unlabelled = old.unlabelled if given.unlabelled is None else given.unlabelled
        given = replace(given, multi_label=given.multi_label or old.multi_label, unlabelled=unlabelled)
        first, batches = self._start(path, given)
        has_texts, has_labels = (all(find_columns(first, name) for name in names) for names in (old.text, old.labels))
        if not given.text and not has_texts and first.frame.width > 1:
            log.warning(f"The model learned from the column {listed(old.text)}, which {first.name} does not have.")
        text, labels = given.text or [*old.text] * has_texts, given.labels or old.labels * has_labels
        return replace(given, text=text, label=labels), chain([first], batches)

    def _start(self, path: StrPath, given: Reading) -> tuple[Table, Iterator[Table]]:
        wanted = given.text or self.reading.text
        hinted = replace(given, text=given.text or [*wanted, "text"])  # the names help to find the header
        layout = {
            name: value for name in _LAYOUT if (value := getattr(self.reading, name)) and not getattr(given, name)
        }
        if layout and Path(path).is_file():  # a pipe could not be read again
            if _is_unicode(Path(path)):
                layout.pop("encoding", None)
            with suppress(InputError):
                first = next(batches := read_batches(path, replace(hinted, **layout)))
                if all(find_columns(first, name) for name in wanted):
                    return first, batches
        return next(batches := read_batches(path, hinted)), batches


def _restored(kind: Any, noted: dict[str, Any]) -> Any:
    """A later release may have noted more."""
    return kind(**{field.name: noted[field.name] for field in fields(kind) if field.name in noted})


def _is_unicode(path: Path) -> bool:
    """Whether a file plainly is, so that last month's encoding would garble it."""
    with path.open("rb") as file:
        start = file.read(1 << 20)
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(start).isascii()
    except UnicodeDecodeError:
        return start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
