"""Annif's subject lists: lines of `<uri>`, a tab and a label; or a CSV file of `uri` and a `label_xx` per language."""

from collections.abc import Iterator

from sortal.thesaurus.draft import Draft
from sortal.thesaurus.file import ThesaurusFile


def read(file: ThesaurusFile) -> Draft:
    file.check_size(file.content.count(b"\n") - 1)
    draft = Draft(file.name, file.language)
    is_table = next(file.lines(), "").startswith("uri,")
    for uri, label in _table_rows(file) if is_table else _lines(file):
        if label.strip():  # Annif keeps a deprecated subject's line, without its label
            draft.add_heading(draft.add_concept(uri.strip().strip("<>")), label)
    return file.checked(draft, "subjects")


def _lines(file: ThesaurusFile) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file.lines(), 1):
        uri, _, rest = line.partition("\t")
        if line.strip() and (":" not in uri or len(uri.split()) > 1):
            raise file.broken(f"line {number}", f"{line.strip()[:40]!r} is not a URI, a tab and a label")
        yield uri, rest.partition("\t")[0]


def _table_rows(file: ThesaurusFile) -> Iterator[tuple[str, str]]:
    from sortal.tables.reading import read_table

    table = read_table(file.name, expected=["uri"])
    for column in table.frame.columns:
        if column.startswith("label_") and file.wants(column.removeprefix("label_")):
            yield from zip(table.strings(table.frame.columns[0]), table.strings(column), strict=True)
