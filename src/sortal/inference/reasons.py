"""The kernels that keep why a text scores as it does: each term's amount, and the few words for `because`."""

import numpy as np

from sortal.inference.scoring import EMPTY, NON_ANSWER, make_scratch, score_tokens
from sortal.kernels import kernel
from sortal.storage import read_only
from sortal.text import characters as chars
from sortal.text.index import BEGINNING, FOUND_PER_TOKEN
from sortal.text.strings import Strings
from sortal.text.tokens import Tokens, read_character

# One term of one text. `start` and `end` count bytes in the texts' buffer.
TERM = np.dtype(
    [("term", np.int32), ("kind", np.int32), ("amount", np.float64), ("start", np.int64), ("end", np.int64)]
)
_REASONS, _LONGEST_PIECE = 3, 60
_WEAKEST_REASON = 0.2  # as a share of the strongest
_BECAUSE_BYTES = _REASONS * (2 * _LONGEST_PIECE + 5)


@kernel(_nrt=False)
def _write(source: np.ndarray, start: int, end: int, target: np.ndarray, at: int) -> int:
    """Append whole characters, on one line, up to the longest piece."""
    if end - start > _LONGEST_PIECE:
        end = start + _LONGEST_PIECE
        while end > start and source[end] & 0xC0 == 0x80:
            end -= 1
    for byte in source[start:end]:
        if byte > 32 or target[at - 1] != 32:
            target[at] = max(byte, 32)
            at += 1
    return at


@kernel(_nrt=False)
def _write_because(
    utf8: np.ndarray, terms: np.ndarray, pulls: np.ndarray, hints: tuple, because: np.ndarray, at: int
) -> int:
    """Append "word (broader concept), word" for the terms with most pull that do not overlap. Spends `pulls`."""
    hint_of, hint_utf8, hint_offsets = hints
    weakest = 0.0
    for reason in range(_REASONS):
        best, strongest = -1, weakest
        for term in range(len(terms)):
            if pulls[term] > strongest:
                best, strongest = term, pulls[term]
        if best < 0:
            break
        chosen = terms[best]
        for term in range(len(terms)):
            if terms[term].start < chosen.end and chosen.start < terms[term].end:
                pulls[term] = 0
        if reason:
            because[at], because[at + 1] = ord(","), ord(" ")
            at += 2
        else:
            weakest = _WEAKEST_REASON * strongest
        at = _write(utf8, chosen.start, chosen.end, because, at)
        hint = hint_of[chosen.term] if chosen.term >= 0 else -1
        if hint >= 0 and chosen.kind != BEGINNING:
            because[at], because[at + 1] = ord(" "), ord("(")
            at = _write(hint_utf8, hint_offsets[hint], hint_offsets[hint + 1], because, at + 2)
            because[at] = ord(")")
            at += 1
    return at


@kernel(_nrt=False)
def _is_blank(utf8: np.ndarray, at: int, end: int, characters: np.ndarray) -> bool:
    while at < end:
        kind, _, _, size = read_character(utf8, at, end, characters)
        if kind != chars.SPACE:
            return False
        at += size
    return True


@kernel
def _score_all(texts: tuple, table: tuple, scores: np.ndarray, results: tuple) -> None:
    utf8, bounds, all_tokens, token_bounds = texts
    statuses, all_terms, term_offsets = results
    scratch = make_scratch(token_bounds)
    _, found, tallies, _, _ = scratch
    for text in range(len(bounds) - 1):
        tokens = all_tokens[token_bounds[text] : token_bounds[text + 1]]
        status, count = score_tokens(utf8, tokens, table, scratch, scores[text])
        blank = status == NON_ANSWER and _is_blank(utf8, bounds[text], bounds[text + 1], table[0])
        statuses[text] = EMPTY if blank else status
        terms = all_terms[term_offsets[text] : term_offsets[text] + count]
        for at in range(count):
            term, first = terms[at], found[tallies[at].found]
            last = tokens[first.token + first.length - 1]
            term.term, term.kind, term.amount = first.term, first.kind, tallies[at].amount
            term.start, term.end = tokens[first.token].start, last.start + last.size
        term_offsets[text + 1] = term_offsets[text] + count


def score_with_terms(tokens: Tokens, table: tuple, width: int) -> tuple[np.ndarray, ...]:
    """Each text's scores (n_texts, width) and status; and the texts' terms, as TERM, with their offsets."""
    texts, count = tokens.texts, len(tokens.texts)
    scores, statuses = np.zeros((count, width), np.float32), np.empty(count, np.int8)
    terms, offsets = np.empty(FOUND_PER_TOKEN * len(tokens), TERM), np.zeros(count + 1, np.int64)
    arrays = texts.utf8, texts.offsets, tokens.records, read_only(tokens.offsets)
    _score_all(arrays, table, scores, (statuses, terms, offsets))
    return scores, statuses, terms[: offsets[-1]], offsets


@kernel(_nrt=False)
def _write_all(
    utf8: np.ndarray, terms: np.ndarray, bounds: np.ndarray, pulls: np.ndarray, hints: tuple, result: tuple
) -> None:
    because, offsets = result
    for text in range(len(bounds) - 1):
        first, stop = bounds[text], bounds[text + 1]
        offsets[text + 1] = _write_because(utf8, terms[first:stop], pulls[first:stop], hints, because, offsets[text])


def strongest_words(texts: Strings, terms: np.ndarray, bounds: np.ndarray, pulls: np.ndarray, hints: tuple) -> Strings:
    """For each text, the few of its `terms[bounds[i]:bounds[i + 1]]` that have most pull, as "word (hint), word"."""
    because, offsets = np.empty(_BECAUSE_BYTES * len(texts), np.uint8), np.zeros(len(texts) + 1, np.int64)
    _write_all(texts.utf8, terms, bounds, pulls.astype(np.float32), hints, (because, offsets))
    return Strings(because[: offsets[-1]].copy(), offsets)
