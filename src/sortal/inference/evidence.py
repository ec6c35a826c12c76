"""Each word's part in a score, the encoder's share included, and the few words that decided it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sortal.inference.meanings import Meanings
from sortal.inference.prediction import Evidence
from sortal.inference.reasons import TERM, strongest_words
from sortal.inference.scorer import Scored, Scorer
from sortal.inference.scoring import NO_KNOWN_WORDS
from sortal.text import tokens as tk
from sortal.text.index import BEGINNING, PAIR, PHRASE, WORD
from sortal.text.languages import function_words
from sortal.text.strings import Strings, offsets_of, owners_of
from sortal.text.tokens import Tokens, character_spans, hash_words, number_distinct

WHOLE_TEXT = -1  # the kind of an encoder's share that cannot be split
_PHRASE_FIRST = 3  # "heart attack" explains more than "heart", and stands for its words' weight too
_SIDE_BY_SIDE = 0.65  # of the pull of two neighbours: they are quoted together if the weaker is over half the stronger
_FUNCTION_WORD = 0.3  # of its pull: the encoder spreads a sentence's sense over its little words too
_NEGATIONS = "not no never nothing hardly without cannot cant dont doesnt didnt isnt wasnt arent werent wont couldnt"


class Parts(NamedTuple):
    """Terms of many texts as TERM, in the order of their `owners`, each with its weight for its text's category."""

    terms: np.ndarray
    owners: np.ndarray
    weights: np.ndarray

    def joined(self, other: "Parts") -> "Parts":
        columns = [np.concatenate(pair) for pair in zip(self, other, strict=True)]
        order = np.argsort(columns[1], kind="stable")
        return Parts._make(column[order] for column in columns)

    def bounds(self, n_texts: int) -> np.ndarray:
        return offsets_of(np.bincount(self.owners, minlength=n_texts))


def parts_of(scored: Scored, scorer: Scorer, category: np.ndarray, split: bool) -> Parts:
    """If `split`, the encoder's share in a word is added to that word's own weight, where the encoder allows."""
    terms, owners, table = scored.terms, owners_of(scored.term_offsets), scorer.table
    weights = table.weights[terms["term"], (scored.first_column + category)[owners]] * table.scale * terms["amount"]
    if not (scored.pieces and scorer.encoder and len(scored.read)):
        return Parts(terms, owners, weights)
    texts, tokens = scored.tokens.texts, scored.tokens
    offsets, starts, ends, shares = scored.pieces.shares(scorer.encoder.weights.T[category[scored.read]])
    readers = scored.read[owners_of(offsets)]
    starts, ends = starts + texts.offsets[readers], ends + texts.offsets[readers]
    within = (np.searchsorted(tokens.records["start"], starts, "right") - 1).clip(0)
    sizes = np.diff(tokens.offsets)
    is_whole = np.zeros(len(texts), bool)
    is_whole[scored.read] = (not split) | ((np.diff(offsets) == 1) & (sizes[scored.read] > 1))
    counted = scored.statuses != NO_KNOWN_WORDS
    is_word = (counted & ~is_whole)[readers] & (within >= tokens.offsets[readers]) & (starts < _ends(tokens)[within])

    # Punctuation has its share too, which goes evenly to the words.
    rest = np.bincount(readers[~is_word], shares[~is_word], len(texts))
    counts = np.bincount(readers[is_word], minlength=len(texts))
    shares = shares[is_word] + (rest / counts.clip(1))[readers[is_word]]
    firsts = _first_occurrences(tokens)[within[is_word]]
    by_token, unclaimed = np.bincount(firsts, shares, len(tokens)), np.bincount(firsts, minlength=len(tokens)) > 0
    words = np.flatnonzero(np.isin(terms["kind"], (WORD, BEGINNING)))
    own = np.searchsorted(tokens.records["start"], terms["start"][words])
    weights[words] += by_token[own]
    unclaimed[own] = False
    new, whole = np.flatnonzero(unclaimed), scored.read[(counted & (counts == 0))[scored.read]]
    new_words = Parts(
        _spans(tokens.records["start"][new], _ends(tokens)[new], WORD), tokens.owners()[new], by_token[new]
    )
    unsplit = Parts(_spans(texts.offsets[whole], texts.offsets[whole + 1], WHOLE_TEXT), whole, rest[whole])
    return Parts(terms, owners, weights).joined(new_words).joined(unsplit)


def because_of(parts: Parts, tokens: Tokens, hints: tuple, language: str | None) -> Strings:
    """With a `language`, words are joined into phrases as a person would quote them."""
    kinds = parts.terms["kind"]
    if language and len(parts.terms):
        parts = _quotable(Parts._make(column[kinds != WHOLE_TEXT] for column in parts), tokens, language)
    else:
        parts = parts._replace(weights=parts.weights * np.where(kinds == PHRASE, _PHRASE_FIRST, kinds != WHOLE_TEXT))
    return strongest_words(tokens.texts, parts.terms, parts.bounds(len(tokens.texts)), parts.weights, hints)


def evidence_of(parts: Parts, texts: Strings, meanings: Meanings, shifts: np.ndarray) -> list[list[Evidence]]:
    """Each text's evidence, strongest first. `shifts` is added to each text's positions."""
    terms, owners, weights = (column[np.lexsort((-parts.weights, parts.owners))] for column in parts)
    starts, ends = (each + shifts[owners] for each in character_spans(texts, owners, terms["start"], terms["end"]))
    # An unknown word has the weights of the word that it begins with, but need not have its meaning.
    concepts, broader = meanings.of_terms(np.where(terms["kind"] == BEGINNING, -1, terms["term"]))
    words = texts.spans(terms["start"], terms["end"])
    for place in np.flatnonzero(terms["kind"] == WHOLE_TEXT).tolist():
        words[place] = "(whole text)"
    columns = zip(starts.tolist(), ends.tolist(), words, concepts, broader, weights.tolist(), strict=True)
    evidence, bounds = list(map(Evidence._make, columns)), parts.bounds(len(texts)).tolist()
    return [evidence[bounds[text] : bounds[text + 1]] for text in range(len(texts))]


def _quotable(parts: Parts, tokens: Tokens, language: str) -> Parts:
    """Words, the thesaurus's phrases, and neighbours that both pull; each with a negation that stands just before."""
    starts, ends, owners = tokens.records["start"], _ends(tokens), tokens.owners()
    first, last = np.searchsorted(starts, parts.terms["start"]), np.searchsorted(ends, parts.terms["end"])
    pulls = np.bincount(np.append(first, last), np.tile(parts.weights / 2, 2), len(tokens))
    is_grammar = np.isin(tokens.hashes, _hashes(function_words(language)))
    pulls[is_grammar | (tokens.flags & (tk.HAS_LETTER | tk.HAS_DIGIT) == tk.HAS_DIGIT)] *= _FUNCTION_WORD
    runs_on = (np.diff(owners, prepend=-1) == 0) & (tokens.flags & tk.AFTER_BREAK == 0)
    seconds = np.flatnonzero(runs_on & ~is_grammar & ~np.roll(is_grammar, 1))

    kept = parts.terms["kind"] != PAIR
    terms = np.concatenate([parts.terms[kept], _spans(starts[seconds - 1], ends[seconds], PAIR)])
    first, last = np.append(first[kept], seconds - 1), np.append(last[kept], seconds)
    sums = np.append(0, np.cumsum(pulls))
    weights = (sums[last + 1] - sums[first]).round(4) * np.where(terms["kind"] == PAIR, _SIDE_BY_SIDE, 1)
    negates = np.isin(tokens.hashes, _hashes(frozenset(_NEGATIONS.split())))
    before = (first - 1).clip(0)
    two_before = runs_on[first] & runs_on[before] & is_grammar[before] & negates[(first - 2).clip(0)]
    terms["start"] = starts[first - np.where(runs_on[first] & negates[before], 1, 2 * two_before)]
    weights[is_grammar[first] & (first == last)] *= _FUNCTION_WORD
    order = np.argsort(owners[first], kind="stable")
    return Parts(terms[order], owners[first][order], weights[order])


@cache
def _hashes(words: frozenset[str]) -> np.ndarray:
    return hash_words(words)


def _ends(tokens: Tokens) -> np.ndarray:
    return tokens.records["start"] + tokens.records["size"]


def _first_occurrences(tokens: Tokens) -> np.ndarray:
    """For each token, the first of its text that is the same word."""
    numbers, firsts = number_distinct(tokens.hashes ^ tokens.owners() * 0x2545F4914F6CDD1D)
    return firsts[numbers]


def _spans(starts: np.ndarray, ends: np.ndarray, kind: int) -> np.ndarray:
    """Pieces of text that are no term of the table."""
    terms = np.zeros(len(starts), TERM)
    terms["term"], terms["kind"], terms["start"], terms["end"] = -1, kind, starts, ends
    return terms
