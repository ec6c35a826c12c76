"""SKOS in RDF/XML."""

import re

from lxml import etree
from pyoxigraph import RdfFormat

from sortal.errors import ThesaurusError
from sortal.thesaurus.draft import Draft
from sortal.thesaurus.file import ThesaurusFile
from sortal.thesaurus.readers.skos import read_skos
from sortal.thesaurus.readers.xml import SAFE, xml_errors

_PLAIN_START = re.compile(rb"""(?i)(<\?xml\s+version=\S+(\s+encoding=["']utf-8["'])?\s*\?>)?\s*<[\w!]""")


class _Discard:
    """A parser's target that builds no tree."""

    def close(self) -> None:
        pass


def read(file: ThesaurusFile) -> Draft:
    if re.search(rb"<Ontology\s[^>]*ontologyIRI", file.content[:4096]):
        raise ThesaurusError(f"{file.name} is OWL/XML, which sortal does not read. Save it as RDF/XML or Turtle.")
    # The RDF parser takes UTF-8 only, expands entities without bound, and does not mind a file that is cut short.
    with xml_errors(file):
        if _PLAIN_START.match(file.content) and b"<!DOCTYPE" not in file.content:
            content = file.content
            etree.fromstring(content, etree.XMLParser(target=_Discard(), **SAFE))  # type: ignore[arg-type]
        else:
            content = etree.tostring(etree.fromstring(file.content, etree.XMLParser(**SAFE)), encoding="utf-8")
    return read_skos(file, content, RdfFormat.RDF_XML)
