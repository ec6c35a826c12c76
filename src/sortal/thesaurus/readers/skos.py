"""SKOS, SKOS-XL and the classes of an OWL ontology, from RDF triples in any syntax."""

import re
from collections import defaultdict
from functools import lru_cache
from sys import intern

import pyoxigraph as rdf

from sortal.thesaurus.draft import ALTERNATIVE, HIDDEN, PREFERRED, Draft
from sortal.thesaurus.file import ThesaurusFile

_SKOS, _XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
_RDF, _RDFS = "http://www.w3.org/1999/02/22-rdf-syntax-ns#", "http://www.w3.org/2000/01/rdf-schema#"
_ISO = "http://purl.org/iso25964/skos-thes#"
_OWL, _OBO = "http://www.w3.org/2002/07/owl#", "http://www.geneontology.org/formats/oboInOwl#"

_RANKS = {"prefLabel": PREFERRED, "altLabel": ALTERNATIVE, "hiddenLabel": HIDDEN}
_LINKS = ("broader", "narrower", "related")
_TRANSITIVE = ("broaderTransitive", "narrowerTransitive")
# What we call each property that we read. `value` is the text of a label or note that is a resource of its own.
_PROPERTIES = {
    **{_SKOS + name: name for name in (*_RANKS, *_LINKS, "definition", "scopeNote", "notation")},
    **{_XL + name: name for name in _RANKS},
    **{_ISO + name + kind: name for name in _LINKS[:2] for kind in ("Generic", "Instantial", "Partitive")},
    **{_SKOS + name: name for name in _TRANSITIVE},
    _OBO + "hasExactSynonym": "altLabel",
    **{_OBO + f"has{kind}Synonym": "hiddenLabel" for kind in ("Broad", "Narrow", "Related")},
    "http://purl.obolibrary.org/obo/IAO_0000115": "definition",
    _RDFS + "comment": "comment",
    _RDFS + "subClassOf": "subClassOf",
    _XL + "literalForm": "value",
    _RDF + "value": "value",
    _RDF + "type": "type",
    _RDFS + "label": "label",
}
_NOT_CONCEPTS = {_SKOS + "ConceptScheme", _SKOS + "Collection", _SKOS + "OrderedCollection"}
_CLASSES = {_OWL + "Class", _RDFS + "Class"}
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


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
        self.labelled: set[str] = set()  # in any language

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
            if name in ("label", "prefLabel"):
                self.labelled.add(id)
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
        if not typed and any(kind in _CLASSES for _, kind in types) and not self._has_skos_links():
            return self._classes()
        if typed:  # other things have labels too, so only the links can vouch for an untyped concept
            linked = {id for name in _LINKS + _TRANSITIVE for pair in self.resources[name] for id in pair}
            labelled = dict.fromkeys(id for id in labelled if id in linked)
        others = {id for id, kind in types if kind in _NOT_CONCEPTS}.difference(typed) | self.deprecated
        return [id for id in typed | labelled if id not in others]

    def _has_skos_links(self) -> bool:
        return any(self.resources[name] for name in (*_LINKS[:2], *_TRANSITIVE))

    def _classes(self) -> list[str]:
        """An ontology's named classes, restated as SKOS. One with no label is called as its id ends: `HotDog`."""
        named = dict.fromkeys(id for id, kind in self.resources["type"] if kind in _CLASSES and ":" in id)
        classes = [id for id in named if id not in self.deprecated and not id.startswith((_OWL, _SKOS, _RDFS))]
        ends = ((id, re.split(r"[#/:]", id)[-1]) for id in classes if id not in self.labelled)
        self.texts["label"] += [(id, _WORD_BREAK.sub(" ", end)) for id, end in ends if end.replace("_", "").isalpha()]
        self.texts["scopeNote"] += self.texts["comment"]
        self.resources["broader"] = self.resources["subClassOf"]
        return classes

    def _nearest_ancestors(self) -> list[tuple[str, str]]:
        """Transitive links, less those that other links imply: a file may list all of a concept's ancestors."""
        up, down = (self.resources[name] for name in _TRANSITIVE)
        if not up and not down:
            return []
        transitive = dict.fromkeys(up + [(child, parent) for parent, child in down])
        direct = {*self.resources["broader"], *((child, parent) for parent, child in self.resources["narrower"])}
        above = defaultdict(set)
        for child, ancestor in (*direct, *transitive):
            above[child].add(ancestor)

        @lru_cache(maxsize=1024)
        def implied(child: str) -> set[str]:
            found: set[str] = set()
            level = above[child] - {child}
            while level := {far for near in level for far in above[near] if far != near} - found:
                found |= level
            return found

        return [link for link in transitive if link not in direct and link[1] not in implied(link[0])]

    def draft(self) -> Draft:
        draft, values = Draft(self.file.name, self.file.language), dict(self.texts["value"])
        concepts = self._concepts()
        glosses = dict(reversed(self._texts("definition", values) + self._texts("scopeNote", values)))
        for id in concepts:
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
        for source, target in self._nearest_ancestors():
            draft.add_link(source, "broader", target)
        return self.file.checked(draft, "SKOS concepts or OWL classes")
