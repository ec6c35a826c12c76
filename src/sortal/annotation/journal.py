"""The file that keeps a person's work: a line of JSON for each step, on disk before it counts."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from sortal.errors import InputError
from sortal.files import replacing

Names = tuple[str, ...]


@dataclass(frozen=True)
class Step:
    """One thing that a person did, and can undo. Texts are digests, so a label follows its text when rows move.

    action : "accept" gives rows the classifier's own answers as their labels
    summary : what was done, for the Undo button
    labels : categories, or None for no label, each with its texts
    in_file : the labels that the input then had for these texts; None in a journal from before this was kept
    skipped : a text that is not to be offered again
    moves : a category's new path, or None if it was removed. Moving it to one that exists merges the two.
    entries : per category, each changed field with its old and its new value. An unknown category is added.
    """

    action: Literal["label", "accept", "skip", "edit"]
    summary: str
    labels: list[tuple[Names | None, list[str]]] = field(default_factory=list)
    in_file: dict[str, list[list[str]]] | None = None
    skipped: str | None = None
    moves: dict[str, str | None] = field(default_factory=dict)
    entries: dict[str, dict[str, list[Any]]] = field(default_factory=dict)


class Journal:
    """`steps` are those that stand: an undo is a line of its own, so nothing is ever rewritten.

    revision : how often the labels or the codebook have changed
    exports : per name of a file that was exported, its SHA-256 and the revision in it
    teaching : a teacher's latest answers, which came after `steps_before_teaching` of the steps
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.steps: list[Step] = []
        self.revision = 0
        self.exports: dict[str, tuple[str, int]] = {}
        self.teaching: dict[str, Any] | None = None
        self.steps_before_teaching = 0
        content = path.read_bytes() if path.exists() else b""
        for number, line in enumerate(content.split(b"\n"), 1):
            try:
                self._take(json.loads(line))
            except (ValueError, TypeError, KeyError) as error:
                # A line that was cut short by a crash or a full disk was never confirmed.
                if not (isinstance(error, json.JSONDecodeError) and b'{"action"'.startswith(line[:9].strip())):
                    raise InputError(f"Line {number} of {path} is not a saved label. Mend or remove it.") from error
        self._is_torn = content[-1:] not in (b"", b"\n")

    def add(self, step: Step) -> None:
        self._append(_record(step))

    def undo(self) -> None:
        self._append({"action": "undo"})

    def note_export(self, name: str, sha256: str, revision: int) -> None:
        self._append({"action": "export", "name": name, "sha256": sha256, "revision": revision})

    def note_asking(self) -> None:
        """This counts as a change, so that an export waits for the answers."""
        self._append({"action": "ask"})

    def note_teaching(self, teaching: dict[str, Any]) -> None:
        self._append({"action": "teach", **teaching})

    def _append(self, record: dict[str, Any]) -> None:
        line = b"\n" * self._is_torn + _line(record)
        size, self._is_torn = self.path.stat().st_size if self.path.exists() else 0, True
        try:
            with self.path.open("ab") as file:
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):  # a step that was refused must not come back at the next start
                os.truncate(self.path, size)
            raise
        if not size and os.name == "posix":  # a new file's name is only safe once its folder is synced too
            folder = os.open(self.path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)
        self._is_torn = False
        self._take(record)

    def _take(self, record: Any) -> None:
        if record["action"] == "export":
            self.exports[record["name"]] = record["sha256"], int(record["revision"])
        elif record["action"] == "undo":
            del self.steps[-1:]
            self.steps_before_teaching = min(self.steps_before_teaching, len(self.steps))
        elif record["action"] == "teach":
            self.teaching, self.steps_before_teaching = record, len(self.steps)
        elif record["action"] != "ask":
            self.steps.append(_step(record))
        self.revision += record["action"] not in ("export", "skip")


def begin_journal(path: Path, steps: Iterable[Step]) -> None:
    """Replace whatever is at `path` by a journal of just these steps."""
    with replacing(path, or_beside=False) as temporary:
        temporary.write_bytes(b"".join(_line(_record(step)) for step in steps))


def _record(step: Step) -> dict[str, Any]:
    return {name: value for name, value in vars(step).items() if value or name == "in_file"}


def _line(record: dict[str, Any]) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _step(record: dict[str, Any]) -> Step:
    if record["action"] not in ("label", "accept", "skip", "edit"):
        raise ValueError(record)
    if "text" in record:  # as release 0.1.0 wrote it
        if record["action"] == "skip":
            return Step("skip", "Skipped a row", skipped=str(record["text"]))
        return Step("label", "Labelled a row", [(tuple(map(str, record["categories"])), [str(record["text"])])])
    labels = [(names if names is None else tuple(names), list(texts)) for names, texts in record.get("labels", ())]
    return replace(Step(**record), labels=labels)
