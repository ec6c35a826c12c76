"""A sitting of labelling by hand: a table and its journal, held by one process at a time."""

import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sortal.annotation.activity import Activity
from sortal.annotation.fitting import try_recipe
from sortal.annotation.journal import Journal
from sortal.annotation.listing import Listings
from sortal.annotation.project import Project
from sortal.annotation.results import Results
from sortal.errors import InputError
from sortal.files import StrPath
from sortal.jobs.exporting import Export, export, is_edited
from sortal.jobs.recipe import SettingsRecipe
from sortal.jobs.settings import Settings
from sortal.tables.columns import text_columns
from sortal.tables.examples import Examples, examples_of
from sortal.tables.labels import label_columns
from sortal.tables.reading import read_table
from sortal.tables.streams import is_standard_input, suffix_of
from sortal.tables.writing import TABLE_SUFFIXES, check_output, check_table_output


class Labelling:
    """Safe to call from several threads. Only `export` waits for a fit."""

    def __init__(
        self, path: StrPath, output: Path, settings: Settings, activity: Activity, *, reads_labels: bool = True
    ) -> None:
        if is_standard_input(output):
            raise InputError("Labels are kept beside the output, so it must be a file. Give -o a name.")
        journal = journal_of(output)
        check_table_output(output, [path, *settings.files])
        check_output(journal, [path, *settings.files])
        with ExitStack() as self._opened:
            self._opened.callback(hold_journal(journal).release)
            examples = settings.read(path) if reads_labels else _without_labels(path, settings)
            recipe = SettingsRecipe(settings)
            self.project = Project(examples, settings.codebook, settings.other, Journal(journal), recipe, activity)
            self._opened.callback(self.project.close)
            self.project.refitter.worker.call(try_recipe, recipe)
            self.project.start()
            self._opened = self._opened.pop_all()
        self.output, self.name = output, Path(examples.table.name).name
        self.reading = replace(settings.reading, text=examples.text_columns, label=examples.label_columns)
        self.listings, self.results = Listings(self.project), Results(self.project)
        self._exporting = threading.Lock()
        self._exported = 0

    def close(self) -> None:
        self._opened.close()

    def export(self) -> Export:
        with self._exporting:
            done = export(self.project, self.output)
            self._exported = done.revision
            return done

    @property
    def is_export_due(self) -> bool:
        """Whether this sitting has work to export. It has none if a person has taken over an up-to-date output."""
        journal = self.project.labels.journal
        is_known = any(revision == journal.revision for _, revision in journal.exports.values())
        return self._exported < journal.revision and not (is_known and is_edited(self.output, journal))

    def __enter__(self) -> "Labelling":
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()


def journal_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.labels.jsonl")


def output_for(path: StrPath) -> Path:
    """`answers-sorted.xlsx` beside `answers.xlsx`."""
    if is_standard_input(path):
        raise InputError("Labels are kept beside the output, and standard input has no folder. Give -o a name.")
    path, suffix = Path(path).absolute(), suffix_of(path)
    stem = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
    return path.with_name(f"{stem}-sorted{suffix if suffix in TABLE_SUFFIXES else '.xlsx'}")


def _without_labels(path: StrPath, settings: Settings) -> Examples:
    """A person has said that no column holds labels, though one may be called so. Corrections still count."""
    table = read_table(path, settings.reading)
    texts = text_columns(table, settings.reading)
    ignored = label_columns(table, settings.reading, texts, ())
    header = [typed for name, typed in zip(table.frame.columns, table.header, strict=True) if name not in ignored]
    examples = examples_of(replace(table, frame=table.frame.drop(ignored), header=header), settings.reading)
    return replace(examples, table=replace(table, corrections=examples.table.corrections))


def hold_journal(journal: Path) -> FileLock:
    """The system drops the lock when its process ends, however that happens."""
    lock = FileLock(journal.resolve().with_name(f".{journal.name}.lock"), timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{journal} is in use by another `sortal review`. Use its page, or stop it first.") from None
    return lock
