"""The teacher's answers, kept on disk under a digest of all that they depend on."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from sortal.files import cache_folder
from sortal.progress import log


class AnswerStore:
    """If the file cannot be used, that is said and the work goes on."""

    def __init__(self) -> None:
        self.path = cache_folder() / "teacher" / "answers.sqlite"
        self._has_failed = False

    def get(self, keys: Iterable[bytes]) -> dict[bytes, Any]:
        found = self._run("SELECT key, answer FROM answers WHERE key = ?", ((key,) for key in keys))
        return {key: json.loads(answer) for key, answer in found}

    def add(self, answers: Mapping[bytes, Any]) -> None:
        self._run("REPLACE INTO answers VALUES (?, ?)", ((key, json.dumps(each)) for key, each in answers.items()))

    def _run(self, statement: str, rows: Iterable[tuple[Any, ...]]) -> list[Any]:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, answer TEXT) WITHOUT ROWID")
                return [found for row in rows for found in database.execute(statement, row)]
        except (OSError, sqlite3.Error) as error:
            if not self._has_failed:
                log.warning(
                    f"Cannot keep the teacher's answers in {self.path} ({error}), so another run will ask again. "
                    "Delete that file, or set SORTAL_CACHE to a folder that you can write to."
                )
            self._has_failed = True
            return []
