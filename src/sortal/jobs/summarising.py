"""Summarising a sorted table, into a file of any of the kinds that suit."""

from collections.abc import Sequence

from sortal.errors import InputError
from sortal.files import StrPath, replacing
from sortal.reports.summaries import Question, Summary, summarise
from sortal.tables.reading import read_table
from sortal.tables.streams import is_standard_input, suffix_of
from sortal.tables.table import Addition, Table
from sortal.tables.writing import TABLE_SUFFIXES, check_output, write_table

_PAGE_SUFFIXES = (".html", ".htm")


def summarise_file(path: StrPath, outputs: Sequence[StrPath], question: Question) -> Summary:
    for output in outputs:
        if not is_standard_input(output):
            check_output(output, [path])
            if suffix_of(output) not in (*_PAGE_SUFFIXES, *TABLE_SUFFIXES):
                raise InputError(f"Cannot write a summary as {output}. End its name in .html, .xlsx or .csv.")
    expected = ["predicted", "sortal_predicted", *(question.reading.labels or ["label"]), *question.reading.text]
    summary = summarise(read_table(path, question.reading, expected=expected), question)
    for output in outputs:
        write_summary(summary, output)
    return summary


def write_summary(summary: Summary, output: StrPath) -> None:
    """As a page, a workbook or the long table, by the suffix. "-" is CSV on standard output."""
    if suffix_of(output) in _PAGE_SUFFIXES:
        from sortal.reports.summaries.page import summary_page

        summary_page(summary).save(output)
    elif suffix_of(output) == ".xlsx":
        from sortal.reports.summaries.workbook import summary_workbook

        with replacing(output) as temporary:
            temporary.write_bytes(summary_workbook(summary))
    else:
        # As added columns, its cells are kept from being taken for formulas.
        write_table([Addition(Table.of("summary", summary.table), summary.table)], output)
