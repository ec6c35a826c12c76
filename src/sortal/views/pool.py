"""The terms of the texts that a model is fitted on, counted just as the model will count them."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from sortal.kernels import side_by_side
from sortal.matrices import places_in, presence, used_columns
from sortal.progress import log
from sortal.text import tokens as tk
from sortal.text.index import TEXT_START, TermIndex, entries_of, pair_key
from sortal.text.languages import stem_words
from sortal.text.signatures import Signatures
from sortal.text.strings import Strings
from sortal.text.tally import term_frequencies
from sortal.text.terms import Collected, Phrasebook, renumbered
from sortal.text.tokens import Tokens, hash_words, number_distinct, tokenise
from sortal.thesaurus.coverage import describe_coverage
from sortal.views.knowledge import Knowledge, TermRows
from sortal.views.lexicon import Lexicon

_MOST_WORDS, _MOST_PAIRS = 40_000, 40_000  # beyond the lexicon's; they bound a model's size
_PAIR_WINDOW, _UNSPACED_PAIR_WINDOW = 60, 2_000  # in a script without spaces, the pairs are the words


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
        collected = Phrasebook.of(knowledge.thesaurus, knowledge.language).collect(tokens)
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

        entries = np.concatenate([*word_entries, entries_of(pairs, n_words + np.arange(len(pairs)))])
        entries = entries[number_distinct(entries["key"])[1]]
        index = TermIndex.of(entries, window)
        everything, (signatures, weights) = side_by_side(
            n_jobs,
            lambda: term_frequencies(index, tokens, n_words + len(pairs)),
            lambda: _signatures(index, tokens, n_words, knowledge.language, support > 0),
        )
        counts, words = used_columns(everything[:, :n_words])
        listed = np.searchsorted(words, len(lexicon))
        unlisted = [new_words[at] for at in words[listed:] - len(lexicon)]
        terms = lexicon.terms.take(words[:listed]).tolist() + unlisted
        rows = TermRows.concatenate([lexicon.rows(words[:listed]), knowledge.describe(unlisted)])
        shared, pair_counts = support @ presence(counts) > 1, everything[:, n_words:]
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
    owners = tokens.owners()
    places = np.arange(len(tokens)) - tokens.offsets[owners]
    bases = collected.word_entries["base"][collected.words]
    inside = (places < window) & counted[owners]
    before = np.where(places == 0, TEXT_START, np.roll(bases, 1))
    keys = pair_key.py_func(before[inside].astype(np.int64), bases[inside].astype(np.int64))
    pairs, firsts = number_distinct(keys)
    texts_with = np.bincount(pairs[number_distinct(owners[inside] * len(firsts) + pairs)[1]], minlength=len(firsts))
    common = np.flatnonzero(texts_with > 1)
    return keys[firsts[common[np.argsort(-texts_with[common], kind="stable")[:_MOST_PAIRS]]]]


def _signatures(
    index: TermIndex, tokens: Tokens, n_words: int, language: str, counted: np.ndarray
) -> tuple[Signatures, np.ndarray]:
    """The signatures, and for each term about the share of its occurrences that are no part of one."""
    signatures = Signatures.of(
        tokens if counted.all() else tokenise(tokens.texts.take(np.flatnonzero(counted))), language
    )
    if not len(signatures.keys):
        return signatures, np.ones(n_words, np.float32)
    signed = np.arange(len(tokens)) >= np.repeat(signatures.starts(tokens), np.diff(tokens.offsets))
    found = index._replace(pair_window=0).occurrences(tokens).found
    inside = np.bincount(found["term"], signed[found["token"]], n_words)
    return signatures, (1 - inside / (np.bincount(found["term"], minlength=n_words) + 0.5)).astype(np.float32)
