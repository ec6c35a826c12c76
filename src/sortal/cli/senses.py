"""`sortal senses`: the concept that each word of a text means."""

import json
import os
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, echo

from sortal.cli import options
from sortal.errors import InputError

if TYPE_CHECKING:
    from sortal.senses import Sense

_TEXT_SUFFIXES = (".txt", ".md", ".text", ".gz", ".csv", ".tsv", ".jsonl")
_BINARY_SUFFIXES = (".xlsx", ".parquet")


def required_thesaurus(given: list[str] | None) -> list[str]:
    from sortal.jobs.settings import thesaurus_sources

    if not (sources := thesaurus_sources(given)):
        raise InputError("There are no senses with --thesaurus none. Give wordnet or a file.")
    return sources


def command(
    text: Annotated[list[str], Argument(metavar="TEXT|FILE", help="A text, a text file, or - for stdin.")],
    as_json: Annotated[bool, Option("--json", help="Write a JSON list instead of a table.")] = False,
    method: Annotated[
        Literal["default", "thesis", "first"],
        Option(metavar="NAME", help="default; thesis, Ifrim's cosine; or first, the most frequent sense."),
    ] = "default",
    window: Annotated[int, Option(metavar="N", help="Content words of context on each side.")] = 25,
    depth: Annotated[int, Option(metavar="N", help="For thesis: links from a sense to the edge of its context.")] = 2,
    thesaurus: options.Thesaurus = None,
    language: options.Language = "en",
    encoding: options.Encoding = None,
) -> None:
    """Show which concept each word and phrase of a text means."""
    from sortal.senses import disambiguate
    from sortal.tables.streams import read_text

    typed = " ".join(text)
    if typed.lower().endswith(_BINARY_SUFFIXES) and (" " not in typed or os.path.isfile(typed)):  # noqa: PTH113
        raise InputError(f"{typed} is a table, and `senses` reads running text. Save the texts as a .txt file.")
    # A mistyped file name is an error, not a text. Unlike Path, os.path takes a long text for no file.
    is_file = typed == "-" or os.path.isfile(typed) or (" " not in typed and typed.lower().endswith(_TEXT_SUFFIXES))  # noqa: PTH113
    content = read_text(typed, encoding) if is_file else typed
    senses = disambiguate(
        content, required_thesaurus(thesaurus), language=language, method=method, window=window, depth=depth
    )
    rows = [_row(content, sense) for sense in senses]
    if as_json:
        echo("[" + ",\n ".join(json.dumps(row, ensure_ascii=False) for row in rows) + "]")
    elif rows:
        _print_table(rows)
    else:
        echo("No word of the text is in the thesaurus.", err=True)


def _row(text: str, sense: "Sense") -> dict[str, Any]:
    start, end, concept, score = sense
    return {
        "start": start,
        "end": end,
        "word": text[start:end],
        "id": concept.id,
        "concept": concept.name,
        "gloss": concept.gloss,
        "score": round(score, 4),
    }


def _print_table(rows: list[dict[str, Any]]) -> None:
    """Plain columns, a line per sense: rich's tables take minutes over a book."""
    cells = [("word", "score", "id", "concept")]
    for row in rows:
        meaning = f"{row['concept']}: {row['gloss']}" if row["gloss"] else row["concept"]
        cells.append((" ".join(row["word"].split()), f"{row['score']:.2f}", row["id"], " ".join(meaning.split())))
    word_width, id_width = (max(len(line[column]) for line in cells) for column in (0, 2))
    echo(
        "\n".join(f"{word:{word_width}}  {score:>5}  {id:{id_width}}  {meaning}" for word, score, id, meaning in cells)
    )
