"""The terms of the texts that a model is fitted on, counted just as the model will count them."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from sortal.kernels import blocks, in_threads, side_by_side
from sortal.matrices import presence, scaled_columns, used_columns
from sortal.progress import log
from sortal.senses.collection import settle_senses
from sortal.text import tokens as tk
from sortal.text.index import TEXT_START, TermIndex, entries_of, pair_key
from sortal.text.languages import stem_words
from sortal.text.strings import Strings
from sortal.text.tally import term_frequencies
from sortal.text.terms import Collected, Phrasebook, renumbered
from sortal.text.tokens import Tokens, hash_words, number_distinct, tokenise
from sortal.thesaurus.coverage import describe_coverage
from sortal.thesaurus.layer import ranges
from sortal.views.boilerplate import in_boilerplate
from sortal.views.knowledge import Knowledge, TermRows
from sortal.views.lexicon import Lexicon

_MOST_WORDS, _MOST_PAIRS = 40_000, 40_000  # beyond the lexicon's; they bound a model's size
_BLOCK = 4_096  # terms whose dense rows stay in the processor's cache
_PAIR_WINDOW, _UNSPACED_PAIR_WINDOW = 60, 2_000  # in a script without spaces, the pairs are the words


@dataclass(frozen=True)
class Pool:
    """`entries` numbers every term that a model may have: the lexicon's, then the texts' other words, then pairs."""

    entries: np.ndarray
    pair_window: int
    n_words: int  # how many of those terms are not pairs
    words: np.ndarray  # the numbers of the words and phrases that the texts have
    terms: list[str]  # and their spellings
    rows: TermRows  # and their rows, with senses settled by these texts
    senses: sp.csr_array  # and the senses to explain them by
    weights: np.ndarray  # and how much each counts: little, if it stands mostly in signatures
    counts: sp.csr_array  # tf (n_texts, len(words))
    pairs: sp.csr_array  # tf (n_texts, n_pairs)

    @classmethod
    def of(cls, texts: Strings, trusted: np.ndarray, knowledge: Knowledge, n_jobs: int | None = None) -> "Pool":
        """`texts` are distinct. A word outside the lexicon needs two texts, or one that is `trusted`: a labelled one.

        So a name or an account number in one unlabelled row leaves no trace in a model.
        """
        lexicon, tokens = Lexicon.of(knowledge), tokenise(texts)
        collected = Phrasebook.of(knowledge.thesaurus, knowledge.language).collect(tokens)
        if knowledge.thesaurus is not None and knowledge.thesaurus.own_terms:
            log.info(describe_coverage(knowledge.thesaurus, collected))
        unspaced = 2 * np.count_nonzero(tokens.flags & tk.UNSPACED) > len(tokens)
        window = _UNSPACED_PAIR_WINDOW if unspaced else _PAIR_WINDOW
        (new_words, word_entries), pairs = side_by_side(
            n_jobs,
            lambda: _new_words(collected, trusted, lexicon, knowledge),
            lambda: _common_pairs(tokens, collected, window),
        )
        n_words = len(lexicon) + len(new_words)

        entries = np.concatenate([*word_entries, entries_of(pairs, n_words + np.arange(len(pairs)))])
        entries = entries[number_distinct(entries["key"])[1]]
        index = TermIndex.of(entries, window)
        everything, weights = side_by_side(
            n_jobs,
            lambda: term_frequencies(index, tokens, n_words + len(pairs)),
            lambda: _outside_boilerplate(index, tokens, n_words),
        )
        counts, words = used_columns(everything[:, :n_words])
        listed = np.searchsorted(words, len(lexicon))
        terms = lexicon.terms.take(words[:listed]).tolist() + [new_words[at] for at in words[listed:] - len(lexicon)]
        weights = weights[words]
        rows, senses = _settled_rows(terms, scaled_columns(counts, weights), knowledge, n_jobs)
        return cls(entries, window, n_words, words, terms, rows, senses, weights, counts, everything[:, n_words:])


def _new_words(
    collected: Collected, trusted: np.ndarray, lexicon: Lexicon, knowledge: Knowledge
) -> tuple[list[str], list[np.ndarray]]:
    """The words that get a row of their own, and the entries of all words, those that take precedence first."""
    found = collected.word_entries
    texts_with = presence(collected.counts()).T @ np.where(trusted, np.float32(1.5), np.float32(1))
    texts_with = texts_with[: len(found)]
    own_spelling = np.isin(found["key"], hash_words(lexicon.terms))
    misspelt = np.isin(found["key"], lexicon.entries["key"][lexicon.typos_from :]) & (texts_with < 3)
    wanted = (texts_with > 1) & ~misspelt
    if knowledge.thesaurus is not None and knowledge.thesaurus.own_terms:
        # A user's thesaurus knows inflections that the lexicon does not list.
        unlisted = np.flatnonzero(~wanted & ~np.isin(found["key"], lexicon.entries["key"][: lexicon.typos_from]))
        wanted[unlisted] = np.diff(knowledge.senses([collected.terms[at] for at in unlisted]).indptr) > 0
        phrases = collected.occurrences.found[collected.occurrences.found["length"] > 1]
        wanted[collected.words[ranges(phrases["token"], phrases["token"] + phrases["length"])]] = True
    new = np.flatnonzero(wanted & ~own_spelling)
    new = new[np.argsort(-texts_with[new], kind="stable")[:_MOST_WORDS]]
    numbers = np.full(len(found), -1)
    numbers[new] = len(lexicon) + np.arange(len(new))
    words, entries = [collected.terms[at] for at in new.tolist()], renumbered(found[new], numbers)
    # An inflection that the texts lack begins with its stem, and so finds the commonest form that they have.
    stems = entries_of(hash_words(stem_words(words, knowledge.language)), entries["term"], entries["base"])
    return words, [entries, lexicon.entries, stems]


def _common_pairs(tokens: Tokens, collected: Collected, window: int) -> np.ndarray:
    """The keys of the pairs that two texts or more have, commonest first."""
    owners = tokens.owners()
    places = np.arange(len(tokens)) - tokens.offsets[owners]
    bases = collected.word_entries["base"][collected.words]
    inside = places < window
    before = np.where(places == 0, TEXT_START, np.roll(bases, 1))
    keys = pair_key.py_func(before[inside].astype(np.int64), bases[inside].astype(np.int64))
    pairs, firsts = number_distinct(keys)
    texts_with = np.bincount(pairs[number_distinct(owners[inside] * len(firsts) + pairs)[1]], minlength=len(firsts))
    common = np.flatnonzero(texts_with > 1)
    return keys[firsts[common[np.argsort(-texts_with[common], kind="stable")[:_MOST_PAIRS]]]]


def _outside_boilerplate(index: TermIndex, tokens: Tokens, n_words: int) -> np.ndarray:
    """For each term, about the share of its occurrences that are no part of a signature."""
    boilerplate = in_boilerplate(tokens)
    if not boilerplate.any():
        return np.ones(n_words, np.float32)
    found = index._replace(pair_window=0).occurrences(tokens).found
    inside = np.bincount(found["term"], boilerplate[found["token"]], n_words)
    return (1 - inside / (np.bincount(found["term"], minlength=n_words) + 0.5)).astype(np.float32)


def _settled_rows(
    terms: list[str], counts: sp.csr_array, knowledge: Knowledge, n_jobs: int | None
) -> tuple[TermRows, sp.csr_array]:
    senses, (vectors, piece_counts) = side_by_side(
        n_jobs, lambda: knowledge.senses(terms), lambda: knowledge.pieces(terms)
    )
    senses, chosen = settle_senses(senses, counts, vectors, knowledge.concept_vectors)

    def describe(block: slice) -> TermRows:
        return knowledge.describe(terms[block], senses[block], (vectors[block], piece_counts[block]))

    return TermRows.concatenate(in_threads(describe, blocks(len(terms), _BLOCK), n_jobs)), chosen
