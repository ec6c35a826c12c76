"""What a reader hands over: concepts, their terms and their links, in plain lists."""

import re
from typing import NamedTuple

from sortal import limits
from sortal.errors import LimitError

# Each kind of link, and the kind that it implies in the other direction.
LINK_KINDS = {
    "broader": "narrower", "narrower": "broader", "related": "related",
    "whole": "part", "part": "whole", "domain": "domain_member", "domain_member": "domain",
    "usage": "usage_member", "usage_member": "usage",
    "similar": "similar", "antonym": "antonym", "derived": "derived", "attribute": "attribute",
    "verb_group": "verb_group", "pertains": None, "participle": None, "entails": None, "causes": None,
}  # fmt: skip
KIND_NUMBERS = {kind: number for number, kind in enumerate(LINK_KINDS)}
PREFERRED, ALTERNATIVE, HIDDEN = 1, 2, 3  # the ranks of senses in a thesaurus that does not order them
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Irregular(NamedTuple):
    """An inflected form that no rule gives. One that is its own base stops the rules from reading it as inflected."""

    form: str
    base: str
    pos: str


class Draft:
    """A layer in the making. Concepts count from 0; those of earlier layers count back from -1."""

    def __init__(self, name: str, language: str) -> None:
        self.name, self.language = name, language
        self.numbers: dict[str, int] = {}
        self.ids: list[str] = []
        self.glosses: list[str] = []
        self.examples: list[str] = []
        self.pos: dict[int, str] = {}
        self.spellings: list[str] = []
        self.senses: list[tuple[int, int, int]] = []  # for each spelling: concept, count, rank
        self.links: list[tuple[str, int, str]] = []
        self.irregulars: list[Irregular] = []

    def add_concept(self, id: str, gloss: str = "", examples: str = "", pos: str = "") -> int:
        """The concept's number. An id that comes again is the same concept."""
        if (number := self.numbers.get(id, -1)) >= 0:
            self.glosses[number] = self.glosses[number] or tidy(gloss)
            return number
        number = self.numbers[id] = len(self.ids)
        check_concept_count(number + 1, self.name)
        self.ids.append(id)
        self.glosses.append(tidy(gloss))
        self.examples.append(examples)
        if pos:
            self.pos[number] = pos
        return number

    def borrow_concept(self, id: str, number: int, pos: str) -> None:
        """Let terms and links name a concept of an earlier layer."""
        self.numbers[id], self.pos[number] = number, pos

    def add_term(self, concept: int, spelling: str, rank: int = PREFERRED, count: int = 0) -> None:
        """A concept's first term is its name. `rank` and `count` say how likely this sense of the term is."""
        if spelling := tidy(spelling):
            self.spellings.append(spelling)
            self.senses.append((concept, count, rank))

    def add_heading(self, concept: int, heading: str, rank: int = PREFERRED) -> None:
        """A library's term. Texts say "seals" where it says "seals (animals)", so that is a term too."""
        self.add_term(concept, heading, rank)
        if heading.endswith(")") and " (" in heading:
            self.add_term(concept, heading.rpartition(" (")[0], HIDDEN)

    def add_link(self, source: str, kind: str, target: str) -> None:
        """Link two ids. The reverse link is implied, and a link to an id that never comes is dropped."""
        self.links.append((source, KIND_NUMBERS[kind], target))


def tidy(text: str) -> str:
    """One line, with single spaces and without the control characters that a terminal would obey."""
    return " ".join((text if text.isprintable() else _CONTROLS.sub(" ", text)).split())


def check_concept_count(count: int, name: str) -> None:
    if count > limits.THESAURUS_CONCEPTS:
        raise LimitError(f"{name} has over {limits.THESAURUS_CONCEPTS:,} concepts, the limit. Use a part of it.")
