"""The kernel that scores texts and also keeps why: each term's amount, and the few words for `because`."""

import numpy as np

from sortal.inference.scoring import EMPTY, NON_ANSWER, make_scratch, score_tokens
from sortal.kernels import kernel
from sortal.text import characters as chars
from sortal.text.index import BEGINNING, PHRASE
from sortal.text.tokens import read_character

# One term of one text. `start` and `end` count bytes in the texts' buffer.
TERM = np.dtype(
    [("term", np.int32), ("kind", np.int32), ("amount", np.float64), ("start", np.int64), ("end", np.int64)]
)
_REASONS, _LONGEST_PIECE = 3, 60
_WEAKEST_REASON = 0.2  # as a share of the strongest
_PHRASE_FIRST = 3  # "heart attack" explains more than "heart", and stands for its words' weight too
BECAUSE_BYTES = _REASONS * (2 * _LONGEST_PIECE + 5)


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
        hint = hint_of[chosen.term]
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
def score_with_reasons(
    texts: tuple, table: tuple, hints: tuple, wanted: np.ndarray, scores: np.ndarray, results: tuple
) -> None:
    """Add each text's scores to `scores`, and fill `results`.

    texts : the UTF-8 buffer, the texts' bounds in it, their tokens, and the texts' bounds in those
    wanted : int32 (n_texts,), the category to give reasons for; -1 is replaced by the likeliest
    results : statuses int8 (n_texts,); terms TERM (FOUND_PER_TOKEN * n_tokens,) and their offsets;
        because uint8 (BECAUSE_BYTES * n_texts,) and its offsets
    """
    utf8, bounds, all_tokens, token_bounds = texts
    statuses, all_terms, term_offsets, because, because_offsets = results
    scratch = make_scratch(token_bounds)
    _, found, tallies, _, _ = scratch
    weights, pulls = table[5], np.empty(len(tallies), np.float32)
    for text in range(len(bounds) - 1):
        tokens = all_tokens[token_bounds[text] : token_bounds[text + 1]]
        status, count = score_tokens(utf8, tokens, table, scratch, scores[text])
        blank = status == NON_ANSWER and _is_blank(utf8, bounds[text], bounds[text + 1], table[0])
        statuses[text] = EMPTY if blank else status
        if wanted[text] < 0:
            wanted[text] = 0
            for category in range(scores.shape[1]):
                if scores[text, category] > scores[text, wanted[text]]:
                    wanted[text] = category
        terms = all_terms[term_offsets[text] : term_offsets[text] + count]
        for at in range(count):
            term, first = terms[at], found[tallies[at].found]
            last = tokens[first.token + first.length - 1]
            term.term, term.kind, term.amount = first.term, first.kind, tallies[at].amount
            term.start, term.end = tokens[first.token].start, last.start + last.size
            pulls[at] = term.amount * weights[term.term, wanted[text]] * (_PHRASE_FIRST if first.kind == PHRASE else 1)
        term_offsets[text + 1] = term_offsets[text] + count
        because_offsets[text + 1] = _write_because(utf8, terms, pulls, hints, because, because_offsets[text])
