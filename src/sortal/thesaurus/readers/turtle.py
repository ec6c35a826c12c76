"""SKOS in Turtle, or in N-Triples, which is a subset of it."""

from codecs import BOM_UTF8

from pyoxigraph import RdfFormat

from sortal.thesaurus.draft import Draft
from sortal.thesaurus.file import ThesaurusFile
from sortal.thesaurus.readers.skos import read_skos


def read(file: ThesaurusFile) -> Draft:
    return read_skos(file, file.content.removeprefix(BOM_UTF8), RdfFormat.TURTLE)
