"""The file that keeps a person's decisions: a line of JSON each, on disk before it counts."""

import json
import os
from pathlib import Path
from typing import Any, Literal, NamedTuple

from sortal.errors import InputError


class Decision(NamedTuple):
    """`text` is a digest, so a decision follows its text when rows move, and the file holds no text."""

    action: Literal["label", "skip", "undo"]
    text: str = ""
    categories: tuple[str, ...] = ()


class Journal:
    """`decisions` are those that stand: an undo is a line of its own, so nothing is ever rewritten."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.decisions: list[Decision] = []
        content = path.read_bytes() if path.exists() else b""
        for number, line in enumerate(content.split(b"\n"), 1):
            try:
                self._take(_parsed(json.loads(line)))
            except (ValueError, TypeError, KeyError) as error:
                # A line that was cut short by a crash or a full disk was never confirmed.
                if not (isinstance(error, json.JSONDecodeError) and b'{"action"'.startswith(line[:9].strip())):
                    raise InputError(f"Line {number} of {path} is not a saved label. Mend or remove it.") from error
        self._is_torn = content[-1:] not in (b"", b"\n")

    def add(self, decision: Decision) -> None:
        line = b"\n" * self._is_torn + json.dumps(decision._asdict()).encode() + b"\n"
        is_new, self._is_torn = not self.path.exists(), True
        with self.path.open("ab") as file:
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        if is_new and os.name == "posix":  # a new file's name is only safe once its folder is synced too
            folder = os.open(self.path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)
        self._is_torn = False
        self._take(decision)

    def _take(self, decision: Decision) -> None:
        if decision.action == "undo":
            del self.decisions[-1:]
        else:
            self.decisions.append(decision)


def _parsed(record: Any) -> Decision:
    if record["action"] not in ("label", "skip", "undo") or not isinstance(record["categories"], list):
        raise ValueError(record)
    return Decision(record["action"], str(record["text"]), tuple(map(str, record["categories"])))
