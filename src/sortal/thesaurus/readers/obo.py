"""Ontologies in the OBO flat file format, 1.0 to 1.4. A slip in a tag that we do not use does no harm."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from sys import intern

from sortal.thesaurus.draft import ALTERNATIVE, HIDDEN, PREFERRED, Draft
from sortal.thesaurus.file import ThesaurusFile

_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*(\w*)')
_UNQUOTED = re.compile(r"(?:[^\\!{]++|\\.|(?<=\S)!|\{(?![\w:.-]+\s*=))*+")  # ends at a comment or at modifiers
_ESCAPE = re.compile(r"\\(.)")
_SYNONYMS = {"synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym"}
_RELATIONSHIPS = {"part_of": "whole", "BFO:0000050": "whole", "has_part": "part", "BFO:0000051": "part"}


@dataclass(slots=True)
class _Term:
    line: int
    id: str = ""
    gloss: str = ""
    is_obsolete: bool = False
    terms: list[tuple[int, str]] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)


def read(file: ThesaurusFile) -> Draft:
    file.check_size(file.content.count(b"[Term]"))
    draft = Draft(file.name, file.language)
    for term in _stanzas(file):
        if not term.id:
            raise file.broken(f"line {term.line}", "this [Term] has no id")
        if term.is_obsolete:
            continue
        concept = draft.add_concept(term.id, term.gloss)
        for rank, spelling in sorted(term.terms, key=lambda entry: entry[0]):
            draft.add_term(concept, spelling, rank)
        for kind, target in term.links:
            draft.add_link(term.id, kind, target)
    return file.checked(draft, "[Term] stanzas with a name")


def _stanzas(file: ThesaurusFile) -> Iterator[_Term]:
    term = None
    for number, line in enumerate(file.lines(), 1):
        line = line.strip()
        if line.startswith("["):
            if "]" not in line:
                raise file.broken(f"line {number}", f"{line[:40]!r} has no closing bracket")
            if term:
                yield term
            term = _Term(number) if line[:6].lower() == "[term]" else None
        elif term and line and line[0] != "!":
            try:
                _read_tag(term, line)
            except ValueError as error:
                raise file.broken(f"line {number}", f"{line[:40]!r} {error}") from None
    if term:
        yield term


def _read_tag(term: _Term, line: str) -> None:
    tag, colon, value = line.partition(":")
    if not colon:
        raise ValueError("is not of the form 'tag: value'")
    tag, value = tag.rstrip().lower(), value.lstrip()
    if tag in _SYNONYMS:
        text, scope = _quoted(value)
        term.terms.append((ALTERNATIVE if scope == "EXACT" or tag == "exact_synonym" else HIDDEN, text))
    elif tag == "is_a":
        term.links.append(("broader", intern(_unquoted(value))))
    elif tag == "id":
        if term.id:
            raise ValueError("is a second id, so a [Term] line is missing above it")
        term.id = intern(_unquoted(value))
    elif tag == "name":
        term.terms.append((PREFERRED, _unquoted(value)))
    elif tag == "def":
        term.gloss = _quoted(value)[0]
    elif tag == "is_obsolete":
        term.is_obsolete = _unquoted(value).lower() == "true"
    elif tag == "relationship" and len(words := _unquoted(value).split()) > 1:
        term.links.append((_RELATIONSHIPS.get(words[0], "related"), words[1]))


def _quoted(value: str) -> tuple[str, str]:
    """The text in quotes, and the word after it."""
    if not value.startswith('"'):
        return _unquoted(value.partition(" [")[0]), ""
    if not (found := _QUOTED.match(value)):
        raise ValueError("has a quote that is never closed")
    return _unescaped(found[1]), found[2]


def _unquoted(value: str) -> str:
    found = _UNQUOTED.match(value)
    return _unescaped(found[0].strip()) if found else ""


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], text) if "\\" in text else text
