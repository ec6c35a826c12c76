"""From a path to a layer: tell the file's format, then read it or find it in the cache."""

import hashlib
import re
from collections import OrderedDict
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import Stemmer

from sortal.errors import ThesaurusError
from sortal.files import StrPath
from sortal.storage import Stored, cached_arrays
from sortal.tables.streams import open_bytes, suffix_of
from sortal.text.characters import TOKENISER_RULES
from sortal.thesaurus.file import ThesaurusFile
from sortal.thesaurus.layer import Layer, wordnet

if TYPE_CHECKING:
    from sortal.thesaurus.thesaurus import Thesaurus

_RULES = 2  # part of every cached layer's name: raise it when a reader or the builder changes what it makes
_KEPT_OPEN = 8

# Each reader's module, by how a file of its format begins, or failing that by its suffix.
_BEGINNINGS = {
    "lmf": rb"(?s)(<.*)?<LexicalResource\b",
    "rdf_xml": rb"<(\?xml|!--|!DOCTYPE|[\w:]+\s+xml)",
    "obo": rb"(![^\n]*+\s++)*+(format-version:|\[Term\])",
    "turtle": rb"(#[^\n]*+\s++)*+(@prefix|@base|(?i:prefix)\s+\S*:\s*<|<[^\s>]*>\s+<)",
    "annif": rb"<?(https?|urn):\S+\t|uri,.*\blabel_\w",
}
_SUFFIXES = {".ttl": "turtle", ".n3": "turtle", ".nt": "turtle", ".obo": "obo"}
_SUFFIXES |= dict.fromkeys([".rdf", ".owl", ".xml"], "rdf_xml")

_opened: OrderedDict[tuple[str, str], Layer] = OrderedDict()


def open_layer(path: StrPath, language: str, below: "Thesaurus | None") -> Layer:
    """`below` has the earlier layers, which a glossary may refer to. The caller holds a lock."""
    if not Path(path).exists() or Path(path).is_dir():
        raise ThesaurusError(f'There is no thesaurus file {str(path)!r}. Give "wordnet" or the path of a file.')
    with open_bytes(path) as stream:
        file = ThesaurusFile(str(path), stream.read(), language, below)
    reader = _reader_of(file)
    context = below.fingerprint if below and reader == "glossary" else ""
    digest = hashlib.sha256(f"{_RULES} {TOKENISER_RULES} {Stemmer.version()} {reader} {language} {context} ".encode())
    digest.update(file.content)
    key = name, fingerprint = Path(path).name, digest.hexdigest()[:24]
    if key not in _opened:
        # A glossary is small, changes often and has notices to give, so it is always read.
        stored = (
            _compile(file, reader)
            if reader == "glossary"
            else cached_arrays(f"thesaurus-{fingerprint}", lambda: _compile(file, reader))
        )
        _opened[key] = Layer(*stored, name, fingerprint)
        if len(_opened) > _KEPT_OPEN:
            _opened.popitem(last=False)
    return _opened[key]


def _reader_of(file: ThesaurusFile) -> str:
    start = file.content[:16384].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # as if it were ASCII
    if not start:
        raise ThesaurusError(f"{file.name} is empty.")
    if re.match(rb"Prefix(\(|: )|Ontology(\(|: )", start):
        raise ThesaurusError(f"{file.name} is OWL in a syntax that sortal does not read. Save it as RDF/XML or Turtle.")
    by_content = (reader for reader, pattern in _BEGINNINGS.items() if re.match(pattern, start))
    return next(by_content, _SUFFIXES.get(suffix_of(file.name), "glossary"))


def _compile(file: ThesaurusFile, reader: str) -> Stored:
    from sortal.thesaurus.builder import build

    draft = import_module(f"sortal.thesaurus.readers.{reader}").read(file)
    file.content = b""  # the builder needs the memory
    known = [wordnet()] if file.language == "en" else []
    if file.below and reader == "glossary":
        known += [layer for layer in file.below.layers if layer.language == file.language and layer not in known]
    return build(draft, known)
