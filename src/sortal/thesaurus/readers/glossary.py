"""A glossary typed in a spreadsheet: `term`, and any of `synonyms`, `broader`, `definition` and `means`."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from sortal.errors import ThesaurusError
from sortal.progress import log
from sortal.tables.columns import find_column
from sortal.tables.reading import read_table
from sortal.thesaurus.builder import fold_terms
from sortal.thesaurus.concept import Concept
from sortal.thesaurus.draft import ALTERNATIVE, Draft
from sortal.thesaurus.file import ThesaurusFile
from sortal.thesaurus.matching import as_sought, content_only

_COLUMNS = {
    "term": ("term", "terms"),
    "synonyms": ("synonyms", "synonym"),
    "broader": ("broader", "broader term", "broader terms"),
    "definition": ("definition", "definitions", "description"),
    "means": ("means",),
}
_LOOKS_LIKE_ID = re.compile(r"\d+-[a-z]|[\w.+-]+:\S+", re.IGNORECASE)
_LIKELY = 0.3  # a sense with this much of the likeliest one's weight could be what a term means


class _Row(NamedTuple):
    number: int
    term: str
    synonyms: str
    broader: str
    definition: str
    means: str


def read(file: ThesaurusFile) -> Draft:
    rows = _rows(file)
    file.check_size(len(rows))
    return file.checked(_Glossary(file, rows).draft, "rows below its column names")


def _rows(file: ThesaurusFile) -> list[_Row]:
    table = read_table(file.name, expected=_COLUMNS["term"])
    found = [next(filter(None, (find_column(table, name) for name in names)), None) for names in _COLUMNS.values()]
    if not found[0]:
        raise ThesaurusError(
            f"{file.name} is not SKOS, OBO, WN-LMF or an Annif subject list, and its first row has no column 'term', "
            "as a glossary would. Name its columns: term, and any of synonyms, broader, definition and means."
        )
    if unread := [name for name in table.frame.columns if name not in found and any(table.strings(name))]:
        log.info(f"{file.name}: left out {', '.join(map(repr, unread))}. A glossary has {', '.join(_COLUMNS)}.")
    columns = [table.strings(name).str.strip_chars().to_list() if name else [""] * len(table.frame) for name in found]
    return [_Row(*row) for row in zip(table.row_numbers.tolist(), *columns, strict=True) if any(row[1:])]


def _items(cell: str) -> list[str]:
    """Semicolons, bars or line breaks separate a cell's items. In a cell with none of them, commas do."""
    items = re.split(r"[;|\n]" if re.search(r"[;|\n]", cell) else r"(?<!\d),|,(?!\d)", cell)
    return [item.strip() for item in items if item.strip()]


class _Glossary:
    def __init__(self, file: ThesaurusFile, rows: list[_Row]) -> None:
        self.file, self.below, self.draft = file, file.below, Draft(file.name, file.language)
        spellings = [text for row in rows for text in _spellings(row) + _items(row.broader) + _items(row.means)]
        spellings += [cell for row in rows for cell in (row.broader, row.means)]
        self.folded = dict(zip(spellings, fold_terms(spellings), strict=True))
        self.ids: dict[str, list[str]] = {}  # what each folded term of this glossary stands for
        self.earlier: dict[str, list[str]] = {}

        meanings = {row: [self._add_concept(row)] for row in rows if not row.means}
        self._add_terms(meanings)
        for row in self._pinning_order([row for row in rows if row.means]):
            meanings[row] = self._resolve(row, "means")
            self._add_terms({row: meanings[row]})
        for row, ids in meanings.items():
            for target in self._resolve(row, "broader"):
                for id in ids:
                    self.draft.add_link(id, "broader", target)
        self._warn_of_unmatchable(rows)

    def _pinning_order(self, rows: list[_Row]) -> list[_Row]:
        """Each row after the rows whose terms its `means` names."""
        by_term = defaultdict(list)
        for row in rows:
            by_term[self.folded[row.term]].append(row)
        needs = {
            term: [self.folded[item] for row in own for item in _items(row.means) if self.folded[item] != term]
            for term, own in by_term.items()
        }
        try:
            return [row for term in TopologicalSorter(needs).static_order() for row in by_term[term]]
        except CycleError as error:
            row = min(by_term[term][0] for term in error.args[1])
            raise self.file.broken(f"row {row.number}", f"means {row.means!r} leads round in a circle") from None

    def _warn_of_unmatchable(self, rows: list[_Row]) -> None:
        spellings = [(row.number, spelling) for row in rows for spelling in _spellings(row)]
        terms = [self.folded[spelling] for _, spelling in spellings]
        for (number, spelling), kept in zip(spellings, content_only(terms, self.file.language), strict=True):
            if not kept and not (spelling.isupper() and spelling.isalpha() and len(spelling) > 1):
                log.warning(
                    f"{self.file.name}, row {number}: {spelling!r} will not match in texts, "
                    "where a function word, a number or a single letter has no concept."
                )

    def _add_concept(self, row: _Row) -> str:
        """Rows with one term describe one concept."""
        id = f"glossary:{self.folded[row.term].replace(' ', '_')}"
        self.draft.add_concept(id, row.definition)
        return id

    def _add_terms(self, meanings: dict[_Row, list[str]]) -> None:
        for row, ids in meanings.items():
            if not self.folded[row.term]:
                cause = f"the term {row.term!r} has no letters or digits" if row.term else "the term is blank"
                raise self.file.broken(f"row {row.number}", cause)
            self.ids[self.folded[row.term]] = list(dict.fromkeys(self.ids.get(self.folded[row.term], []) + ids))
            for place, spelling in enumerate(_spellings(row)):
                for rank, id in enumerate(ids, ALTERNATIVE if place else 1):
                    self.draft.add_term(self.draft.numbers[id], spelling, rank)
        for row, ids in meanings.items():  # a synonym never hides another row's term
            for synonym in _items(row.synonyms):
                self.ids.setdefault(self.folded[synonym], ids)

    def _resolve(self, row: _Row, column: str) -> list[str]:
        """The ids that a cell names. The whole cell is tried first, as a term may have a comma in it."""
        cell = getattr(row, column)
        if "," in cell and (ids := self._find(row, column, cell)):
            return ids
        return [id for item in _items(cell) for id in self._find(row, column, item) or self._unknown(row, column, item)]

    def _find(self, row: _Row, column: str, item: str) -> list[str]:
        folded = self.folded[item]
        if folded in self.ids and folded != self.folded[row.term]:
            return self.ids[folded]
        if item in self.draft.numbers:
            return [item]
        if item not in self.earlier:
            self.earlier[item] = [self._borrow(concept) for concept in self._earlier_concepts(row, column, item)]
        return self.earlier[item]

    def _earlier_concepts(self, row: _Row, column: str, item: str) -> list[Concept]:
        if self.below is None:
            return []
        for id in (item.strip("<>"), item.lower(), item.upper()):
            if id in self.below:
                return [self.below[id]]
        term = [as_sought(item, self.folded[item])]
        senses = self.below.senses(term, "n")
        senses = senses if len(senses.concepts) else self.below.senses(term)
        likely = senses.concepts[senses.weights >= _LIKELY * senses.weights.max(initial=0)]
        if len(likely) > 1:
            log.info(
                f"{self.file.name}, row {row.number}: {column} {item!r} stands for its {len(likely)} likeliest senses. "
                f"For one, put an id there from: sortal lookup {item!r}"
            )
        return list(map(self.below.concept, likely))

    def _borrow(self, concept: Concept) -> str:
        if concept.id not in self.draft.numbers:
            self.draft.borrow_concept(concept.id, concept.index - len(concept.thesaurus), concept.pos or "")
        return concept.id

    def _unknown(self, row: _Row, column: str, item: str) -> list[str]:
        is_id = _LOOKS_LIKE_ID.fullmatch(item.strip("<>"))
        if self.below is None and column == "broader" and self.folded[item] and not is_id:
            # With nothing to look it up in, a heading needs no row of its own.
            heading = _Row(row.number, item, "", "", "", "")
            self._add_terms({heading: [self._add_concept(heading)]})
            return self.ids[self.folded[item]]
        if self.below is None:
            fix = "Put its thesaurus before the glossary, as in: --thesaurus wordnet --thesaurus " + self.file.name
        elif not is_id and (near := self.below.near_spellings(item)):
            fix = f"Did you mean {near[0]!r}? If not, give it a row of its own"
        else:
            fix = "Find an id with `sortal lookup`" + ("" if is_id else ", or give it a row of its own")
        where = f"this glossary or {self.below.name}" if self.below else "this glossary"
        raise self.file.broken(f"row {row.number}", f"{column} {item!r} is no term or id in {where}", fix)


def _spellings(row: _Row) -> list[str]:
    return [row.term, *_items(row.synonyms)]
