"""The options that commands share. Nothing here imports polars or numba until a command runs."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

_READING, _CLASSIFIER, _TEACHER = "Reading the input", "The classifier", "A language model as the teacher"

Input = Annotated[
    str,
    Argument(metavar="INPUT", help="CSV, a workbook, JSON, Parquet, a text per line, a zip, a folder, or - for stdin."),
]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A model saved by `sortal train`.", readable=False)]
Output = Annotated[
    Path | None,
    Option(
        "--output", "-o", metavar="FILE", help="Where to write, in the format of its suffix. Default: CSV to stdout."
    ),
]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report, as one HTML page.")]
Columns = Annotated[bool, Option("--columns", help="Add a column of 0 and 1 for each category.")]
MinConfidence = Annotated[
    float, Option(min=0, max=1, metavar="0..1", help="Leave rows with less confidence than this without a category.")
]


def _option(panel: str, metavar: str, help: str, **details: Any) -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel=panel, **details)


Text = Annotated[list[str] | None, _option(_READING, "COLUMN", "The column of texts. Repeat it to join several.")]
Label = Annotated[
    list[str] | None,
    _option(_READING, "COLUMN", "The column of labels; a blank means unlabelled. Repeat it for several."),
]
Unlabelled = Annotated[str | None, _option(_READING, "VALUE", "A label that stands for a blank, such as -1 or NA.")]
MultiLabel = Annotated[
    str | None, _option(_READING, "SEPARATOR", "A row may have several categories, with this between them.")
]
Encoding = Annotated[str | None, _option(_READING, "NAME", "For text that is not UTF-8, UTF-16 or Windows-1252.")]
Sheet = Annotated[
    str | None, _option(_READING, "NAME", "The workbook's sheet, by name or number, or the file in a zip.")
]
Header = Annotated[
    str | None, _option(_READING, "ROW|none", "The row of column names, or several rows such as 1-3. Default: found.")
]
Quotes = Annotated[
    Literal["doubled", "backslash", "none"] | None,
    _option(_READING, "STYLE", "How a CSV file writes a quote in a quoted cell: doubled or backslash; or none."),
]

Categories = Annotated[
    str | None,
    _option(
        _CLASSIFIER, "NAMES|FILE", "Names with commas between them, a file of names, or a table with descriptions."
    ),
]
Other = Annotated[str | None, _option(_CLASSIFIER, "NAME", "The category for texts that fit no other.")]
Method = Annotated[
    Literal["default", "latent", "latent-pos"],
    _option(_CLASSIFIER, "NAME", "default, or Ifrim's latent or latent-pos."),
]
Thesaurus = Annotated[
    list[str] | None,
    _option(_CLASSIFIER, "FILE", "wordnet (the default), none, or a thesaurus or glossary. Repeat it for layers."),
]
Language = Annotated[str, _option(_CLASSIFIER, "CODE", "The language of the texts, or auto.")]
Vectors = Annotated[str | None, _option(_CLASSIFIER, "MODEL", "Static word vectors: a model2vec folder or hub name.")]
Encoder = Annotated[
    str, _option(_CLASSIFIER, "MODEL", "auto, a folder or hub name, or none for words alone, which is far faster.")
]
Sentiment = Annotated[
    bool, Option("--sentiment", help="Also say positive, negative, neutral or mixed.", rich_help_panel=_CLASSIFIER)
]
Seed = Annotated[int, _option(_CLASSIFIER, "N", "The seed of every random choice.", min=0, max=2**32 - 1)]

Teacher = Annotated[
    str | None,
    _option(_TEACHER, "URL", "An OpenAI-compatible server to send texts to. A key goes in SORTAL_TEACHER_KEY."),
]
TeacherModel = Annotated[str | None, _option(_TEACHER, "NAME", "The model to ask there.")]
Budget = Annotated[int | None, _option(_TEACHER, "N", "The most texts to send. Default: 300.", min=0)]


def _reading(
    text: Text = None,
    label: Label = None,
    multi_label: MultiLabel = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    header: Header = None,
    quotes: Quotes = None,
    unlabelled: Unlabelled = None,
) -> Any:
    from sortal.tables.table import Reading

    return Reading(tuple(text or ()), tuple(label or ()), multi_label, encoding, sheet, header, quotes, unlabelled)


def _settings(
    reading: Any,
    categories: Categories = None,
    other: Other = None,
    method: Method = "default",
    thesaurus: Thesaurus = None,
    language: Language = "auto",
    vectors: Vectors = None,
    encoder: Encoder = "auto",
    sentiment: Sentiment = False,
    seed: Seed = 0,
    teacher: Teacher = None,
    teacher_model: TeacherModel = None,
    budget: Budget = None,
) -> Any:
    from sortal.jobs.settings import Settings

    classifier = categories, other, method, thesaurus, language, vectors, encoder, sentiment, seed
    return Settings(reading, *classifier, teacher, teacher_model, budget)


def expand(command: Callable[..., Any], parameter: str, build: Callable[..., Any], without: tuple[str, ...]) -> Any:
    """`command`, showing typer the parameters of `build` in place of `parameter`, which gets what they build."""
    own = [each for each in inspect.signature(command).parameters.values() if each.name != parameter]
    without += ("unlabelled",) * ("label" in without)
    added = [each for each in inspect.signature(build).parameters.values() if each.name not in without]

    @wraps(command)
    def expanded(**options: Any) -> Any:
        built = build(**{each.name: options.pop(each.name) for each in added})
        return command(**options, **{parameter: built})

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own + added]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in parameters}
    return expanded


def with_reading(*, without: tuple[str, ...] = ()) -> Callable[[Any], Any]:
    """Give a command the options for reading a table. Its parameter `reading` receives them as a `Reading`."""
    return lambda command: expand(command, "reading", _reading, without)


def with_settings(*, without: tuple[str, ...] = ()) -> Callable[[Any], Any]:
    """Give a command the options for reading and for a classifier. Its parameter `settings` receives a `Settings`."""
    return lambda command: with_reading(without=without)(expand(command, "settings", _settings, without))
