"""Summarising a sorted table, into a file of any of the kinds that suit."""

from collections.abc import Sequence

from sortal.errors import InputError
from sortal.files import StrPath, replacing
from sortal.reports.summaries import Question, Summary, summarise
from sortal.tables.plain_csv import read_plain_csv
from sortal.tables.streams import is_standard_input, suffix_of
from sortal.tables.table import Addition, Reading, Table
from sortal.tables.writing import TABLE_SUFFIXES, check_output, write_table

_PAGE_SUFFIXES = (".html", ".htm")


def summarise_file(path: StrPath, outputs: Sequence[StrPath], question: Question) -> Summary:
    for output in outputs:
        if not is_standard_input(output):
            check_output(output, [path])
            if suffix_of(output) not in (*_PAGE_SUFFIXES, *TABLE_SUFFIXES):
                raise InputError(f"Cannot write a summary as {output}. End its name in .html, .xlsx or .csv.")
    summary = summarise(read_plain_csv(path, question.reading, "predicted") or _read(path, question.reading), question)
    for output in outputs:
        write_summary(summary, output)
    return summary


def _read(path: StrPath, reading: Reading) -> Table:
    from sortal.tables.reading import read_table  # it loads numba

    return read_table(
        path, reading, expected=["predicted", "sortal_predicted", "label", *reading.labels, *reading.text]
    )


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
