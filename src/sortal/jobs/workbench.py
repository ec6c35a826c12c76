"""All that is behind the review page: the table that is open, and those that can be opened."""

import logging
import secrets
import shutil
import threading
from pathlib import Path
from typing import Any, Self

from sortal.annotation.activity import Activity
from sortal.annotation.status import status_of
from sortal.errors import InputError
from sortal.files import StrPath
from sortal.jobs.labelling import Labelling, hold_journal, journal_of, output_for
from sortal.jobs.recipe import SettingsRecipe
from sortal.jobs.settings import Settings
from sortal.jobs.uploads import Choices, Upload, Uploads
from sortal.progress import log

_MOST_NOTICES = 20


class Workbench:
    """`sitting` names the open table, so that a tab which still shows another cannot change this one."""

    def __init__(self, settings: Settings, uploads: Uploads) -> None:
        self.settings, self.uploads, self.activity = settings, uploads, Activity()
        self.labelling: Labelling | None = None
        self.sitting, self._is_upload = "", False
        self._received: list[Upload] = []
        self._notices, self._opening = _Notices(logging.WARNING), threading.RLock()

    def __enter__(self) -> Self:
        log.addHandler(self._notices)
        return self

    def __exit__(self, *_: object) -> None:
        log.removeHandler(self._notices)
        self.close()
        for upload in self._received:  # no copy stays of a file that was never opened
            if upload.choices is None:
                shutil.rmtree(upload.folder, ignore_errors=True)

    def open_file(self, path: StrPath, output: Path | None) -> Labelling:
        return self._take(Labelling(path, output or output_for(path), self.settings, self.activity), False)

    def receive(self, name: str) -> tuple[str, Path]:
        """The id of a new upload, and where to write its file."""
        upload, path = self.uploads.place_for(name)
        self._received.append(upload)
        return upload.folder.name, path

    def preview(self, name: str, choices: Choices) -> dict[str, Any]:
        upload = self.uploads[name]
        with self.activity.doing(f"Reading {upload.path.name}"):
            return upload.preview(choices.applied_to(self.settings))

    def open_upload(self, name: str, choices: Choices, continuing: str | None = None) -> None:
        upload = self.uploads[name]
        with self._opening, self.activity.doing(f"Opening {upload.path.name}"):
            self.close()
            if upload.choices is None:  # which also clears what a failed try has left
                upload.begin(self.uploads[continuing].work(self.settings) if continuing else [])
            settings = choices.applied_to(self.settings)
            labelling = Labelling(upload.path, upload.output, settings, self.activity, reads_labels=bool(choices.label))
            self._take(labelling, True)
            upload.remember(choices)

    def remove_upload(self, name: str) -> None:
        upload = self.uploads[name]
        hold_journal(journal_of(upload.output)).release()  # which refuses a table that is open anywhere
        shutil.rmtree(upload.folder)

    def close(self) -> None:
        labelling, self.labelling, self.sitting = self.labelling, None, ""
        self._notices.messages.clear()
        if labelling:
            labelling.close()

    def open_table(self, sitting: str) -> Labelling:
        if (labelling := self.labelling) is None or sitting != self.sitting:
            raise InputError("This table was closed in another tab. Reload the page.")
        return labelling

    def status(self) -> dict[str, Any]:
        labelling, table = self.labelling, None
        if labelling:
            table = status_of(labelling.project) | {
                "sitting": self.sitting,
                "name": labelling.name,
                "output": None if self._is_upload else labelling.output.name,
                "columns": labelling.project.other_columns,
            }
        notices, teacher = list(self._notices.messages), SettingsRecipe(self.settings).teacher
        return {"table": table, "tasks": self.activity.tasks, "notices": notices, "teacher": teacher}

    def _take(self, labelling: Labelling, is_upload: bool) -> Labelling:
        self.sitting, self._is_upload, self.labelling = secrets.token_hex(4), is_upload, labelling
        return labelling


class _Notices(logging.Handler):
    """A person who started from the page may never look at the terminal."""

    def __init__(self, level: int) -> None:
        super().__init__(level)
        self.messages: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.messages) < _MOST_NOTICES:
            self.messages[record.getMessage()] = None
