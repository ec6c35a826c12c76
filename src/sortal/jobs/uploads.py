"""Files that came through the review page. Each is kept in a private folder, with its choices, labels and output."""

import json
import re
import secrets
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from platformdirs import user_data_path

from sortal.annotation.journal import Journal, Step, begin_journal
from sortal.annotation.labels import file_as_step
from sortal.errors import InputError
from sortal.files import replacing
from sortal.jobs.labelling import journal_of, output_for
from sortal.jobs.settings import Settings
from sortal.tables.columns import text_columns
from sortal.tables.labels import label_columns
from sortal.tables.reading import read_table
from sortal.tables.table import as_strings

_SAMPLES, _LONGEST_SAMPLE, _LONGEST_STEM = 3, 120, 40


@dataclass(frozen=True)
class Choices:
    """What the start page asks: the command line's options of the same names."""

    text: list[str] = field(default_factory=list)
    label: str | None = None
    multi_label: str | None = None
    sheet: str | None = None
    header: str | None = None
    sentiment: bool = False

    def applied_to(self, settings: Settings) -> Settings:
        asked = {name: value for name, value in asdict(self).items() if value and name != "sentiment"}
        return replace(
            settings, reading=replace(settings.reading, **asked), sentiment=self.sentiment or settings.sentiment
        )


@dataclass(frozen=True)
class Upload:
    folder: Path

    @property
    def path(self) -> Path:
        return next((self.folder / "input").iterdir())

    @property
    def output(self) -> Path:
        return self.folder / output_for(self.path).name

    @property
    def choices(self) -> Choices | None:
        """None until the file has been opened."""
        saved = self.folder / "choices.json"
        return Choices(**json.loads(saved.read_bytes())) if saved.exists() else None

    def remember(self, choices: Choices) -> None:
        with replacing(self.folder / "choices.json") as temporary:
            temporary.write_text(json.dumps(asdict(choices)), encoding="utf-8")

    def begin(self, steps: list[Step]) -> None:
        begin_journal(journal_of(self.output), steps)

    def work(self, settings: Settings) -> list[Step]:
        """Its codebook and labels, for another table to begin with. That has its own exports and teacher's answers."""
        steps, choices = Journal(journal_of(self.output)).steps, self.choices
        if choices and choices.label:
            return [file_as_step(choices.applied_to(settings).read(self.path)), *steps]
        return steps

    def described(self) -> dict[str, Any]:
        changed = max(path.stat().st_mtime for path in self.folder.iterdir())
        return {"id": self.folder.name, "name": self.path.name, "changed": changed, "choices": self.choices}

    def preview(self, settings: Settings) -> dict[str, Any]:
        """The columns, each with a few of its cells, and those that seem to hold the texts and the labels."""
        table = read_table(self.path, settings.reading)
        columns = []
        for name in [*table.frame.columns, *table.fields]:
            filled = as_strings(table.cells(name).head(1_000)).str.strip_chars().replace("", None).drop_nulls()
            samples = filled.unique(maintain_order=True).head(_SAMPLES).str.head(_LONGEST_SAMPLE).to_list()
            columns.append({"name": name, "samples": samples, "length": filled.str.len_chars().mean() or 0})
        try:
            texts = text_columns(table, settings.reading)
        except InputError:  # the person will choose, and the wordiest is a fair start
            texts = [str(max(columns, key=lambda column: column["length"])["name"])]
        label = next(iter(label_columns(table, settings.reading, texts, ())), None)
        return {"part": table.part, "rows": len(table.frame), "columns": columns, "text": texts, "label": label}


class Uploads:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or user_data_path("sortal", appauthor=False) / "tables"

    def __getitem__(self, name: str) -> Upload:
        if not (re.fullmatch("[0-9a-f]{8}", name) and any((self.folder / name).glob("input/*"))):
            raise InputError("That table is no longer there. Choose its file again.")
        return Upload(self.folder / name)

    def opened(self) -> list[Upload]:
        """Those that a person has worked on."""
        return [Upload(path.parent) for path in self.folder.glob("*/choices.json") if any(path.parent.glob("input/*"))]

    def place_for(self, name: str) -> tuple[Upload, Path]:
        """A new upload, and where to write its file."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        upload = Upload(self.folder / secrets.token_hex(4))
        upload.folder.mkdir(0o700)
        (upload.folder / "input").mkdir()
        return upload, upload.folder / "input" / plain_name(name)


def plain_name(name: str) -> str:
    """A file's own name, without its folder, in a form that Windows takes too."""
    name = re.sub(r'[\x00-\x1f\ud800-\udfff<>:"|?*]', "_", PureWindowsPath(name).name).strip(". ")
    ending = found[0] if (found := re.search(r"(\.\w{1,8})?(\.gz)?$", name, re.IGNORECASE)) else ""
    stem = name.removesuffix(ending)[:_LONGEST_STEM] or "table"
    is_device = re.match(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", stem, re.IGNORECASE)
    return f"{'_' * bool(is_device)}{stem}{ending}"
