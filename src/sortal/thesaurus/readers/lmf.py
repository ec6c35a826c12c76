"""Wordnets in the Global WordNet Association's XML, WN-LMF."""

import io
from typing import Any

from lxml import etree

from sortal.thesaurus.draft import Draft, Irregular
from sortal.thesaurus.file import ThesaurusFile
from sortal.thesaurus.readers.xml import SAFE, xml_errors

_POS = {"n": "n", "v": "v", "a": "a", "s": "a", "r": "r"}
_RELATIONS = {
    "hypernym": "broader", "instance_hypernym": "broader", "hyponym": "narrower", "instance_hyponym": "narrower",
    "also": "related", "similar": "similar", "antonym": "antonym", "derivation": "derived", "pertainym": "pertains",
    "attribute": "attribute", "participle": "participle", "entails": "entails", "causes": "causes",
    "domain_topic": "domain", "domain_region": "domain", "has_domain_topic": "domain_member",
    "has_domain_region": "domain_member", "exemplifies": "usage", "is_exemplified_by": "usage_member",
    "holonym": "whole", "holo_member": "whole", "holo_part": "whole", "holo_substance": "whole",
    "meronym": "part", "mero_member": "part", "mero_part": "part", "mero_substance": "part",
}  # fmt: skip
_ENTRIES, _SYNSETS = ("LexicalEntry", "ExternalLexicalEntry"), ("Synset", "ExternalSynset")


def read(file: ThesaurusFile) -> Draft:
    file.check_size(file.content.count(b"<Synset "))
    reader = _Reader(file)
    with xml_errors(file):
        for _, element in etree.iterparse(io.BytesIO(file.content), tag=_ENTRIES + _SYNSETS, **SAFE):
            lexicon = element.getparent()
            if lexicon is not None and file.wants(lexicon.get("language")):
                (reader.add_entry if element.tag in _ENTRIES else reader.add_synset)(element)
            element.clear()
    return file.checked(reader.finish(), "synsets with words")


class _Reader:
    """Entries come before the synsets that they name, so senses wait until the end."""

    def __init__(self, file: ThesaurusFile) -> None:
        self.file, self.draft = file, Draft(file.name, file.language)
        self.senses: list[tuple[str, str, str, int, int]] = []  # id, synset, spelling, rank, count
        self.sense_links: list[tuple[str, str, str]] = []
        self.entries: dict[str, str] = {}  # of each sense
        self.places: dict[tuple[str, str], int] = {}  # in a synset, of a member: a sense or its entry

    def _required(self, element: Any, attribute: str) -> str:
        if not (value := element.get(attribute)):
            raise self.file.broken(f"line {element.sourceline}", f"<{element.tag}> has no {attribute}")
        return value

    def _relations(self, element: Any, tag: str) -> list[tuple[str, str]]:
        kinds = ((_RELATIONS.get(relation.get("relType")), relation) for relation in element.iterchildren(tag))
        return [(kind, self._required(relation, "target")) for kind, relation in kinds if kind]

    def add_entry(self, entry: Any) -> None:
        lemma = next(entry.iterchildren("Lemma"), None)
        if lemma is None:
            return
        spelling, pos = self._required(lemma, "writtenForm"), _POS.get(lemma.get("partOfSpeech"), "n")
        for form in entry.iterchildren("Form"):
            self.draft.irregulars.append(Irregular(self._required(form, "writtenForm"), spelling, pos))
        for rank, sense in enumerate(entry.iterchildren("Sense"), 1):
            id, synset = sense.get("id", ""), self._required(sense, "synset")
            counts = [(count.text or "").strip() for count in sense.iterchildren("Count")]
            count = sum(int(count) for count in counts if count.isdecimal() and len(count) < 10)
            self.entries[id] = entry.get("id", "")
            self.senses.append((id, synset, spelling, rank, min(count, 10**9)))
            self.sense_links += [(synset, *relation) for relation in self._relations(sense, "SenseRelation")]

    def add_synset(self, synset: Any) -> None:
        id = self._required(synset, "id")
        if synset.tag == "Synset":
            glosses, examples = (
                [" ".join(note.text.split()) for note in synset.iterchildren(*tags) if note.text]
                for tags in (["Definition", "ILIDefinition"], ["Example"])
            )
            pos = _POS.get(synset.get("partOfSpeech"), "")
            self.draft.add_concept(id, glosses[0] if glosses else "", "; ".join(examples), pos)
            members = synset.get("members", "").split()
            self.places.update(((id, member), place) for place, member in enumerate(members, -len(members)))
        for kind, target in self._relations(synset, "SynsetRelation"):
            self.draft.add_link(id, kind, target)

    def _place(self, sense: str, synset: str) -> int:
        """Members count up to -1, so that a sense that is not listed comes after them."""
        return self.places.get((synset, sense)) or self.places.get((synset, self.entries[sense]), 0)

    def finish(self) -> Draft:
        draft, synsets = self.draft, {id: synset for id, synset, *_ in self.senses}
        for _, synset, spelling, rank, count in sorted(self.senses, key=lambda sense: self._place(*sense[:2])):
            if synset in draft.numbers:
                draft.add_term(draft.numbers[synset], spelling.replace("_", " "), rank, count)
        for source, kind, target in self.sense_links:
            draft.add_link(source, kind, synsets.get(target, target))
        return draft
