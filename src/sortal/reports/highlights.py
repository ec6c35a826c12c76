"""A text cut into pieces, with its evidence marked."""

from collections.abc import Sequence
from typing import NamedTuple

from sortal.inference import Evidence

_MOST_MARKS, _WEAKEST = 8, 0.2  # the second as a share of the strongest weight


class Piece(NamedTuple):
    text: str
    strength: float = 0  # up to 1 for the category, and down to -1 against it
    meaning: str = ""


def highlighted(text: str, evidence: Sequence[Evidence], longest: int) -> list[Piece]:
    """The first `longest` characters of `text`, with the strongest terms that do not overlap marked."""
    terms = [term for term in evidence if text[term.start : term.end] == term.word and term.end <= longest]
    terms.sort(key=lambda term: -abs(term.weight))
    marked: list[Evidence] = []
    for term in terms:
        if len(marked) == _MOST_MARKS or abs(term.weight) <= _WEAKEST * abs(terms[0].weight):
            break
        if all(term.end <= other.start or other.end <= term.start for other in marked):
            marked.append(term)
    pieces, done = [], 0
    for term in sorted(marked, key=lambda term: term.start):
        meaning = f"{term.concept}, a kind of {term.broader}" if term.broader else str(term.concept or "")
        pieces += [Piece(text[done : term.start]), Piece(term.word, term.weight / abs(terms[0].weight), meaning)]
        done = term.end
    pieces.append(Piece(text[done:longest] + " …" * (len(text) > longest)))
    return [piece for piece in pieces if piece.text]
