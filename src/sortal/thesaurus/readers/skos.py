"""SKOS and SKOS-XL, from RDF triples in any syntax."""

import re
from collections import defaultdict
from sys import intern

import pyoxigraph as rdf

from sortal.thesaurus.draft import ALTERNATIVE, HIDDEN, PREFERRED, Draft
from sortal.thesaurus.file import ThesaurusFile

_SKOS, _XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
_RDF, _RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
_ISO = "http://purl.org/iso25964/skos-thes#"

_RANKS = {"prefLabel": PREFERRED, "altLabel": ALTERNATIVE, "hiddenLabel": HIDDEN}
_LINKS = ("broader", "narrower", "related")
# What we call each property that we read. `value` is the text of a label or note that is a resource of its own.
_PROPERTIES = {
    **{_SKOS + name: name for name in (*_RANKS, *_LINKS, "definition", "scopeNote", "notation")},
    **{_XL + name: name for name in _RANKS},
    **{_ISO + name + kind: name for name in _LINKS[:2] for kind in ("Generic", "Instantial", "Partitive")},
    _XL + "literalForm": "value",
    _RDF + "value": "value",
    _RDF + "type": "type",
    _RDFS + "label": "label",
}
_NOT_CONCEPTS = {_SKOS + "ConceptScheme", _SKOS + "Collection", _SKOS + "OrderedCollection"}


def read_skos(file: ThesaurusFile, content: bytes, syntax: rdf.RdfFormat) -> Draft:
    mentions = content.count(b"skos:Concept") - content.count(b"/skos:Concept") + content.count(b"core#Concept")
    file.check_size(mentions)
    graph = _Graph(file)
    try:
        graph.add(rdf.parse(content, syntax, base_iri="file:///", lenient=True))
    except SyntaxError as error:
        place = f"line {error.lineno}" if error.lineno else f"after {graph.subject or 'its start'}"
        raise file.broken(place, re.sub(r"^Parser error (at|between) line .*?: ", "", error.msg)) from None
    return graph.draft()


class _Graph:
    """The triples that matter, by property. Texts in other languages are dropped as they come."""

    def __init__(self, file: ThesaurusFile) -> None:
        self.file, self.subject = file, ""
        self.texts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.resources: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self.deprecated: set[str] = set()

    def add(self, quads: rdf.QuadParser) -> None:
        texts, resources, wants = self.texts, self.resources, self.file.wants
        for quad in quads:
            predicate = quad.predicate.value
            name = _PROPERTIES.get(predicate)
            # Some publishers have a property of their own in place of owl:deprecated.
            if name is None and not predicate.endswith("deprecated"):
                continue
            subject, value = quad.subject, quad.object
            if isinstance(subject, rdf.Triple) or isinstance(value, rdf.Triple):
                continue
            self.subject = id = intern(subject.value)
            if name is None:
                if value.value.strip().lower() in ("true", "1"):
                    self.deprecated.add(id)
            elif not isinstance(value, rdf.Literal):
                resources[name].append((id, intern(value.value)))
            elif wants(value.language):
                texts[name].append((id, value.value))

    def _texts(self, name: str, values: dict[str, str]) -> list[tuple[str, str]]:
        return self.texts[name] + [(id, values[node]) for id, node in self.resources[name] if node in values]

    def _concepts(self) -> list[str]:
        """Whatever is typed as a concept, or is linked or labelled as one and is typed as nothing that rules it out."""
        types = self.resources["type"]
        typed = dict.fromkeys(id for id, kind in types if kind == _SKOS + "Concept")
        labelled = dict.fromkeys(id for name in _RANKS for id, _ in self.texts[name] + self.resources[name])
        if typed:  # other things have labels too, so only the links can vouch for an untyped concept
            linked = {id for name in _LINKS for pair in self.resources[name] for id in pair}
            labelled = dict.fromkeys(id for id in labelled if id in linked)
        others = {id for id, kind in types if kind in _NOT_CONCEPTS}.difference(typed) | self.deprecated
        return [id for id in typed | labelled if id not in others]

    def draft(self) -> Draft:
        draft, values = Draft(self.file.name, self.file.language), dict(self.texts["value"])
        glosses = dict(reversed(self._texts("definition", values) + self._texts("scopeNote", values)))
        for id in self._concepts():
            draft.add_concept(id, glosses.get(id, ""))
        labels = {name: self._texts(name, values) for name in _RANKS}
        named = {id for id, _ in labels["prefLabel"]}
        labels["prefLabel"] += [(id, text) for id, text in self.texts["label"] if id not in named]
        notations = dict(self.texts["notation"])
        for name, rank in _RANKS.items():
            for id, text in labels[name]:
                if id not in draft.numbers:
                    continue
                if id in notations and text.split(maxsplit=1)[:-1] == [notations[id]]:
                    # A heading of a classification ("V.04 Growth"), which yields to a plain concept of that name.
                    draft.add_heading(draft.numbers[id], text.removeprefix(notations[id]), HIDDEN)
                else:
                    draft.add_heading(draft.numbers[id], text, rank)
        for kind in _LINKS:
            for source, target in self.resources[kind]:
                draft.add_link(source, kind, target)
        return self.file.checked(draft, "SKOS concepts")
