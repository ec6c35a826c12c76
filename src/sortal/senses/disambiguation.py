"""Choosing each mention's sense from what speaks for it: its frequency, and how well it fits the words around it."""

from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sortal.errors import InputError
from sortal.kernels import in_threads, kernel
from sortal.senses.contexts import Rows, SenseContexts, rows_of, window_cosines
from sortal.senses.glosses import gloss_dots
from sortal.senses.lexicon import vectors_for
from sortal.senses.mentions import Mentions, Sentences, in_sentences, in_texts, spans_of
from sortal.senses.walks import mention_vectors, neighbours, walked_vectors
from sortal.storage import Stored, cached_arrays, read_only
from sortal.text.strings import Strings, as_texts, owners_of
from sortal.text.tagger import PARTS_OF_SPEECH, Tagger
from sortal.text.tokens import character_spans, number_distinct
from sortal.thesaurus import Concept, Source, Thesaurus

METHODS = ("default", "thesis", "first")
MAX_DEPTH = 4


class Weights(NamedTuple):
    """What each signal adds to a sense's log-odds in the default method. scripts/fit_sense_weights.py fits them."""

    frequency: float = 0.47  # the log of the sense's count in the thesaurus
    cosine: float = 7.56  # the thesis's, on a sketch of the sense's context
    case: float = 0.83  # whether word and concept agree in having a capital
    links: float = 0.14  # the log of the concept's count of links
    near: float = 3.53  # this and the next two: see `mention_vectors`
    pooled: float = 5.83
    word: float = 2.36


_WEIGHTS = Weights()
_NONE = np.array([-1])
WINDOW = 25  # content words on each side
_PASSAGE = 4000  # mentions. A longer text is taken as several, which bounds the memory.
_BATCH_BYTES = 20_000  # so that the mentions' vectors stay in the processor's cache


class Chosen(NamedTuple):
    """The senses found in many texts, in columns and in text order. Spans count characters in their text."""

    texts: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    concepts: np.ndarray  # indices in the thesaurus
    scores: np.ndarray


@kernel
def _candidates(mentions: np.ndarray, senses: Rows) -> tuple[np.ndarray, ...]:
    """Row offsets for the mentions; each of their senses' place in `senses`, and its mention's case; and each
    mention's likeliest concept, or -1."""
    rows, offsets = np.empty(len(mentions), np.int64), np.zeros(len(mentions) + 1, np.int32)
    for at, mention in enumerate(mentions):
        rows[at] = mention.term * len(PARTS_OF_SPEECH) + mention.pos
        offsets[at + 1] = offsets[at] + senses[0][rows[at] + 1] - senses[0][rows[at]]
    places, cases = np.empty(offsets[-1], np.int64), np.empty(offsets[-1], np.int64)
    likeliest = np.empty(len(mentions), np.int64)
    for at in range(len(mentions)):
        likeliest[at] = senses[1][senses[0][rows[at]]] if offsets[at + 1] > offsets[at] else -1
        for sense in range(offsets[at], offsets[at + 1]):
            places[sense], cases[sense] = senses[0][rows[at]] + sense - offsets[at], mentions[at].case
    return offsets, places, cases, likeliest


@kernel
def best_senses(offsets: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each mention's top sense, as a place in `scores` or -1, and its softmax probability. Ties go to the first."""
    best, shares = np.empty(len(offsets) - 1, np.int64), np.empty(len(offsets) - 1, np.float32)
    for mention in range(len(best)):
        top, total = -1, np.float32(0)
        for sense in range(offsets[mention], offsets[mention + 1]):
            if top < 0 or scores[sense] > scores[top]:
                top = sense
        for sense in range(offsets[mention], offsets[mention + 1]):
            total += np.exp(scores[sense] - scores[top])
        best[mention], shares[mention] = top, 1 / total
    return best, shares


@lru_cache(maxsize=4)
def _concept_signals(thesaurus: Thesaurus) -> tuple[tuple[Rows, np.ndarray], np.ndarray, np.ndarray]:
    """Per concept: its context's sketch; how it suits each `case` of a mention; and the log of its count of links."""

    def compute() -> Stored:
        capitals = [[term[:1].isupper() for term in thesaurus.spellings(index)] for index in range(len(thesaurus))]
        fits = np.array([(0, any(each), -all(each)) for each in capitals], np.int8)
        return {"fits": fits, "links": np.log1p(neighbours(thesaurus).sum(axis=1))}, {}

    arrays, _ = cached_arrays(f"signals-1-{thesaurus.fingerprint}", compute)
    sketches = SenseContexts.of(thesaurus, 1).sketches()
    return (rows_of(sketches), read_only(sketches.data)), arrays["fits"], arrays["links"]


class Disambiguator:
    """A thesaurus and a method, ready for many texts.

    Parameters
    ----------
    thesaurus : "wordnet", a path, a `Thesaurus`, or a list of these
    method : "default"; "thesis", section 4.1 of Ifrim (2005); or "first", always the most frequent sense
    window : how many content words on each side of a word are compared with its senses' contexts
    depth : for "thesis", how many links away a concept may be and still belong to a sense's context
    tagger : a function from a sentence's words to their universal tags, in place of `sortal.tag`
    """

    def __init__(
        self,
        thesaurus: Source = "wordnet",
        *,
        language: str = "en",
        method: str = "default",
        window: int = WINDOW,
        depth: int = 2,
        tagger: Tagger | None = None,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"Unknown method {method!r}. Choose from: {', '.join(METHODS)}.")
        if not isinstance(window, int | np.integer) or window < 1:
            raise InputError(f"The window is {window!r}, but it counts words. Give a whole number from 1.")
        if not isinstance(depth, int | np.integer) or not 0 <= depth <= MAX_DEPTH:
            raise InputError(f"The depth is {depth!r}, but it counts links. Give a whole number from 0 to {MAX_DEPTH}.")
        self.thesaurus = Thesaurus.open(thesaurus, language)
        self.method, self.depth, self.tagger = method, int(depth), tagger
        self.window = min(int(window), _PASSAGE)

    def in_texts(self, texts: Any, n_jobs: int | None = None) -> Chosen:
        """The senses in a list or column of texts."""
        parts = as_texts(texts).parts(_BATCH_BYTES)
        results = [self.in_batch(parts[0])]  # alone, so that what all threads need is computed once
        results += in_threads(self.in_batch, parts[1:], 1 if self.tagger else n_jobs)
        for result, before in zip(results[1:], np.cumsum([len(part) for part in parts]), strict=False):
            result.texts[:] += before
        return Chosen(*map(np.concatenate, zip(*results, strict=True)))

    def in_sentences(self, sentences: Sentences) -> list[Concept | None]:
        """A concept or None for each token of one document, sentence after sentence."""
        mentions = in_sentences(sentences, self.thesaurus)
        concepts = np.full(sum(map(len, sentences)), -1)
        concepts[mentions.records["place"]] = self._choose(mentions)[0]
        return [Concept(self.thesaurus, index) if index >= 0 else None for index in concepts.tolist()]

    def scores(self, mentions: Mentions, weights: Weights = _WEIGHTS) -> tuple[Rows, np.ndarray]:
        """Each mention's candidate concepts, and a score for each."""
        lexicon, records, bounds = mentions
        offsets, places, cases, likeliest = _candidates(records, lexicon.senses)
        concepts, terms = lexicon.senses[1].take(places), records["term"].copy()
        if self.method == "first":
            return (offsets, concepts), lexicon.log_weights[places]

        def cosines(idf: np.ndarray, contexts: tuple[Rows, np.ndarray], rows: np.ndarray) -> np.ndarray:
            return window_cosines(terms, bounds, self.window, lexicon.stems, idf, (offsets, rows), *contexts)

        if self.method == "thesis":
            contexts = SenseContexts.of(self.thesaurus, self.depth)
            rows, firsts = number_distinct(concepts)
            whole = contexts.vectors(concepts[firsts])
            return (offsets, concepts), cosines(contexts.idf, (rows_of(whole), read_only(whole.data)), rows)

        sketches, case_fits, log_links = _concept_signals(self.thesaurus)
        scores = weights.frequency * lexicon.log_weights[places] + weights.links * log_links.take(concepts)
        scores += weights.cosine * cosines(SenseContexts.of(self.thesaurus, 1).idf, sketches, concepts)
        scores += weights.case * case_fits[concepts, cases]
        if vectors := vectors_for(self.thesaurus):
            words, firsts = number_distinct((owners_of(bounds) << 32) + terms if len(bounds) > 2 else terms)
            lengths = float(weights.near), float(weights.pooled), float(weights.word)
            walked = walked_vectors(self.thesaurus, vectors)
            room = np.zeros((len(words) + 2 * len(firsts) + 1, walked.shape[1]), np.float32)
            mention_vectors(terms, words, bounds, likeliest, lexicon.pieces, vectors.weights, walked, lengths, room)
            dots = np.empty(len(concepts), np.float32)
            gloss_dots(offsets, concepts, room, walked, dots)
            scores += dots
        return (offsets, concepts), scores

    def _choose(self, mentions: Mentions) -> tuple[np.ndarray, np.ndarray]:
        """Each mention's concept, or -1, and its score."""
        lexicon, records, bounds = mentions
        if len(records) > _PASSAGE:
            middle = len(records) // 2
            if len(between := bounds[(bounds > 0) & (bounds < len(records))]):
                middle = between[len(between) // 2]
            halves = [
                self._choose(Mentions(lexicon, records[start:stop], np.unique(bounds.clip(start, stop)) - start))
                for start, stop in pairwise((0, middle, len(records)))
            ]
            return np.concatenate([half[0] for half in halves]), np.concatenate([half[1] for half in halves])
        (offsets, concepts), scores = self.scores(mentions)
        best, shares = best_senses(offsets, scores)
        return np.concatenate((concepts, _NONE))[best], np.append(scores, 0)[
            best
        ] if self.method == "thesis" else shares

    def in_batch(self, texts: Strings) -> Chosen:
        """`in_texts` for a few texts, on this thread."""
        mentions, tokens = in_texts(texts, self.thesaurus, self.tagger)
        concepts, scores = self._choose(mentions)
        kept, owners, *spans = spans_of(mentions.records, mentions.bounds, tokens.records, concepts)
        return Chosen(owners, *character_spans(texts, owners, *spans), concepts[kept], scores[kept])
