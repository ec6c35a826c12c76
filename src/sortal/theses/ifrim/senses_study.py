"""How often each method of disambiguation chooses the sense that people chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from sortal.errors import InputError
from sortal.files import StrPath
from sortal.progress import track
from sortal.reports.figures import Chart
from sortal.reports.pages import Grid, Page, Section
from sortal.senses import Disambiguator
from sortal.tables.columns import find_column
from sortal.tables.reading import read_table
from sortal.thesaurus import Source, Thesaurus
from sortal.theses.charts import bar_chart, grid_table, line_chart
from sortal.theses.report import Report
from sortal.theses.runner import average

COLUMNS = ("sentence", "word", "lemma", "pos", "gold")
METHOD_NAMES = {"first": "first sense", "thesis": "thesis (cosine)", "default": "default"}
WINDOWS, DEPTHS = (2, 5, 10, 25, 50, 100, 200), (0, 1, 2, 3)
_ALL = "all"


class Token(NamedTuple):
    sentence: str
    word: str
    lemma: str
    pos: str
    gold: str  # the ids of the right concepts, separated by spaces; empty if the token is not scored


@dataclass(frozen=True)
class Annotated:
    """One document of a file of gold senses."""

    file: str
    tokens: list[Token]

    def sentences(self) -> list[list[tuple[str, str, str]]]:
        return [[token[1:4] for token in run] for _, run in groupby(self.tokens, lambda token: token.sentence)]


def read_annotated(path: StrPath) -> list[Annotated]:
    """The documents in a table with a row per token. A document is a sentence's id up to its dot."""
    table = read_table(path, expected=COLUMNS)
    columns = []
    for name in COLUMNS:
        if not (column := find_column(table, name)):
            raise InputError(f"{path} has no column {name!r}. A file of senses needs: {', '.join(COLUMNS)}.")
        columns.append(table.strings(column).str.strip_chars())
    tokens = [Token(*row) for row in zip(*columns, strict=True) if any(row)]
    if not any(token.gold for token in tokens):
        raise InputError(f"{path} has nothing in its column 'gold'. Put concept ids there, such as 02084071-n.")
    documents = groupby(tokens, lambda token: token.sentence.partition(".")[0])
    return [Annotated(Path(path).name.partition(".")[0], list(run)) for _, run in documents]


def judge(documents: Sequence[Annotated], chooser: Disambiguator) -> pl.DataFrame:
    """A row per scored token: its `file` and `pos`, and `right`, which is 100 or 0. No answer is a wrong answer."""
    rows = [
        (document.file, token.pos.upper(), 100.0 * (concept is not None and concept.id in token.gold.split()))
        for document in documents
        for token, concept in zip(document.tokens, chooser.in_sentences(document.sentences()), strict=True)
        if token.gold
    ]
    return pl.DataFrame(rows, ["file", "pos", "right"], orient="row")


def study_senses(paths: Sequence[StrPath], thesaurus: Source = "wordnet", language: str = "en") -> Report:
    documents = [document for path in paths for document in read_annotated(path)]
    opened = Thesaurus.open(thesaurus, language)
    gold = [id for document in documents for token in document.tokens for id in token.gold.split()]
    if not any(id in opened for id in gold):
        raise InputError(f"{opened.name} has none of the gold ids, such as {gold[0]!r}. Name theirs with --thesaurus.")

    def tried(method: str, **options: int) -> pl.DataFrame:
        judged = judge(documents, Disambiguator(opened, method=method, **options))  # type: ignore[arg-type]
        return judged.with_columns(method=pl.lit(METHOD_NAMES[method]), **options)

    judged = pl.concat(tried(method) for method in track(METHOD_NAMES, "Comparing methods", len(METHOD_NAMES)))
    settings = [{"window": window, "depth": depth} for depth in DEPTHS for window in WINDOWS]
    swept = pl.concat(tried("thesis", **each) for each in track(settings, "Trying windows and depths", len(settings)))
    by_file = average(pl.concat([judged, judged.with_columns(file=pl.lit(_ALL))]), "right", ["method", "file"])
    by_pos = average(judged, "right", ["method", "pos"])
    by_setting = average(swept, "right", ["method", "depth", "window"])
    results = pl.concat([by_file, by_pos, by_setting], how="diagonal")
    results = results.select("method", "file", "pos", "depth", "window", accuracy="mean", error="error")

    overall = dict(by_file.filter(file=_ALL).select("method", "mean").iter_rows())
    first, y_label = METHOD_NAMES["first"], "Right senses (%)"
    lead = np.subtract(*(judged.filter(method=name)["right"].to_numpy() for name in (METHOD_NAMES["default"], first)))
    headline = Grid("Right senses (%), by file", grid_table(by_file, "method", "file"))
    depths = by_setting.with_columns(depth=pl.format("depth {}", "depth"))
    sweep = line_chart(
        depths, "window", "depth", "Content words on each side", y_label, (first, overall[first]), log_x=True
    )
    sections = [
        Section(
            "The methods",
            [
                "The thesis picks the sense whose context is most like the word's, and relies on that to classify. "
                f"Here that gets {overall[METHOD_NAMES['thesis']]:.1f} % right, and always taking the first sense "
                f"{overall[first]:.1f} %.",
                f"The default method differs from the first sense by {lead.mean():+.1f} points "
                f"(standard error {lead.std() / np.sqrt(len(lead)):.1f}).",
                headline,
                Chart("Methods by file", bar_chart(by_file, "file", "method", y_label)),
                Chart("Methods by part of speech", bar_chart(by_pos, "pos", "method", y_label)),
            ],
        ),
        Section(
            "The thesis's method: window and depth",
            [
                "Section 4.1 of Ifrim (2005) compares the words around a mention with the terms and glosses around "
                "each sense, to a depth of 2. It ignores how frequent a sense is, except to break ties. A small window "
                "or depth often finds no word in common, and so scores near the first sense by falling back on it.",
                Chart("The cosine by window and depth", sweep),
                Grid("The same in figures", grid_table(depths, "depth", "window"), folded=True),
            ],
        ),
    ]
    summary = (
        f"{len(lead):,} words in {len(documents):,} documents, given their lemma and part of speech, against "
        f"{opened.name}. Error bars and ± are standard errors over words, which treat the words as independent."
    )
    facts = {name: f"{accuracy:.1f} %" for name, accuracy in overall.items()}
    return Report(results, Page("Word sense disambiguation", summary, sections, facts), [headline])
