"""The terms of the texts that a model is fitted on, counted just as the model will count them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse as sp

from sortal.kernels import blocks, side_by_side
from sortal.matrices import places_in, presence, used_columns
from sortal.progress import log
from sortal.text import tokens as tk
from sortal.text.index import TEXT_START, TermIndex, entries_of, pair_key
from sortal.text.languages import stem_words
from sortal.text.signatures import Signatures
from sortal.text.strings import Strings, offsets_of, owners_of
from sortal.text.tally import term_frequencies
from sortal.text.terms import Collected, Phrasebook, renumbered
from sortal.text.tokens import Tokens, hash_words, number_distinct, tokenise
from sortal.thesaurus.coverage import describe_coverage
from sortal.views.knowledge import Knowledge, TermRows
from sortal.views.lexicon import Lexicon

_MOST_WORDS, _MOST_PAIRS = 40_000, 40_000  # beyond the lexicon's; they bound a model's size
_PAIR_WINDOW, _UNSPACED_PAIR_WINDOW = 60, 2_000  # in a script without spaces, the pairs are the words
_BLOCK = 4_000  # new words that are described at once; their vectors then stay in the processor's cache


@dataclass(frozen=True)
class Pool:
    """`entries` numbers every term that a model may have: the lexicon's, then the texts' other words, then pairs."""

    entries: np.ndarray
    pair_window: int
    n_words: int  # how many of those terms are not pairs
    words: np.ndarray  # the numbers of the words and phrases that the texts have
    terms: list[str]  # and their spellings
    rows: TermRows  # and their rows
    shared: np.ndarray  # and whether more than one unlabelled text has them, or a labelled one does
    weights: np.ndarray  # and how much each counts: little, if it stands mostly in signatures
    counts: sp.csr_array  # tf (n_texts, len(words))
    pairs: sp.csr_array  # tf (n_texts, n_pairs)
    support: np.ndarray  # (n_texts,): 1 for an unlabelled text, and more for one that is labelled
    signatures: Signatures

    @classmethod
    def of(cls, texts: Strings, support: np.ndarray, knowledge: Knowledge, n_jobs: int | None = None) -> "Pool":
        """`texts` are distinct. A word outside the lexicon needs a `support` over 1: two texts, or a labelled one.

        So a name or an account number in one unlabelled row leaves no trace in a model.
        """
        lexicon, tokens = Lexicon.of(knowledge), tokenise(texts)
        phrasebook = Phrasebook.of(knowledge.thesaurus, knowledge.language)
        collected, (signatures, signed) = side_by_side(
            n_jobs, lambda: phrasebook.collect(tokens), lambda: _signatures(tokens, knowledge.language, support > 0)
        )
        if knowledge.thesaurus is not None and knowledge.thesaurus.own_terms:
            log.info(describe_coverage(knowledge.thesaurus, collected))
        unspaced = 2 * np.count_nonzero(tokens.flags & tk.UNSPACED) > len(tokens)
        window = _UNSPACED_PAIR_WINDOW if unspaced else _PAIR_WINDOW
        (new_words, word_entries), pairs = side_by_side(
            n_jobs,
            lambda: _new_words(collected, support, lexicon, knowledge),
            lambda: _common_pairs(tokens, collected, window, support > 0),
        )
        n_words = len(lexicon) + len(new_words)

        def count() -> tuple[np.ndarray, np.ndarray, sp.csr_array, sp.csr_array, np.ndarray]:
            entries = np.concatenate([*word_entries, entries_of(pairs, n_words + np.arange(len(pairs)))])
            entries = entries[number_distinct(entries["key"])[1]]
            occurrences = TermIndex.of(entries, window).occurrences(tokens)
            weights = _unsigned_shares(occurrences.found, signed, n_words)
            everything = term_frequencies(occurrences, tokens, n_words + len(pairs))
            return entries, weights, everything[:, n_words:], *used_columns(everything[:, :n_words])

        (entries, weights, pair_counts, counts, words), *described = side_by_side(
            n_jobs, count, *(partial(knowledge.describe, new_words[block]) for block in blocks(len(new_words), _BLOCK))
        )
        listed = np.searchsorted(words, len(lexicon))
        unlisted = words[listed:] - len(lexicon)
        terms = lexicon.terms.take(words[:listed]).tolist() + [new_words[at] for at in unlisted]
        rows = TermRows.concatenate([lexicon.rows(words[:listed]), *described])
        if len(unlisted) < len(new_words):  # one that shares its hash with another is never found
            rows = rows.part(np.append(np.arange(listed), listed + unlisted))
        shared = support @ presence(counts) > 1
        weights = np.where(shared, weights[words], 1)
        return cls(
            entries, window, n_words, words, terms, rows, shared, weights, counts, pair_counts, support, signatures
        )


def _new_words(
    collected: Collected, support: np.ndarray, lexicon: Lexicon, knowledge: Knowledge
) -> tuple[list[str], list[np.ndarray]]:
    """The words that get a row of their own, and the entries of all words, those that take precedence first."""
    found = collected.word_entries
    texts_with = presence(collected.counts()).T @ support
    texts_with = texts_with[: len(found)]
    own_spelling = places_in(lexicon.term_keys, found["key"]) >= 0
    misspelt = (places_in(lexicon.typo_keys, found["key"]) >= 0) & (texts_with < 3)
    wanted = (texts_with > 1) & ~misspelt
    new = np.flatnonzero(wanted & ~own_spelling)
    new = new[np.argsort(-texts_with[new], kind="stable")[:_MOST_WORDS]]
    numbers = np.full(len(found), -1)
    numbers[new] = len(lexicon) + np.arange(len(new))
    words, entries = [collected.terms[at] for at in new.tolist()], renumbered(found[new], numbers)
    # An inflection that the texts lack begins with its stem, and so finds the commonest form that they have.
    stems = entries_of(hash_words(stem_words(words, knowledge.language)), entries["term"], entries["base"])
    return words, [entries, lexicon.entries, stems]


def _common_pairs(tokens: Tokens, collected: Collected, window: int, counted: np.ndarray) -> np.ndarray:
    """The keys of the pairs that two texts or more have, commonest first."""
    sizes = np.diff(tokens.offsets).clip(0, window) * counted
    starts = offsets_of(sizes)
    owners = owners_of(starts)
    places = np.arange(starts[-1]) - starts[owners]
    bases = collected.word_entries["base"][collected.words[tokens.offsets[owners] + places]].astype(np.int64)
    keys = pair_key.py_func(np.where(places == 0, TEXT_START, np.roll(bases, 1)), bases)
    pairs, firsts = number_distinct(keys)
    texts_with = np.bincount(pairs[number_distinct(owners * len(firsts) + pairs)[1]], minlength=len(firsts))
    common = np.flatnonzero(texts_with > 1)
    return keys[firsts[common[np.argsort(-texts_with[common], kind="stable")[:_MOST_PAIRS]]]]


def _signatures(tokens: Tokens, language: str, counted: np.ndarray) -> tuple[Signatures, np.ndarray | None]:
    """The signatures, and if there are any, whether each token is in one."""
    own = tokens if counted.all() else tokenise(tokens.texts.take(np.flatnonzero(counted)))
    signatures = Signatures.of(own, language)
    if not len(signatures.keys):
        return signatures, None
    bounds = np.column_stack([tokens.offsets[:-1], signatures.starts(tokens)]).ravel()
    return signatures, np.repeat(np.arange(len(bounds)) % 2 == 1, np.diff(bounds, append=len(tokens)))


def _unsigned_shares(found: np.ndarray, signed: np.ndarray | None, n_words: int) -> np.ndarray:
    """For each term, about the share of its occurrences that are no part of a signature."""
    if signed is None:
        return np.ones(n_words, np.float32)
    terms = found["term"]
    inside, total = (np.bincount(own, minlength=n_words)[:n_words] for own in (terms[signed[found["token"]]], terms))
    return (1 - inside / (total + 0.5)).astype(np.float32)
