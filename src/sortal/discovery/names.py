"""A short name for each cluster: a phrase of its texts, a pair of them, or a category's name from our library."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import combinations, count

import numpy as np
from scipy.sparse.csgraph import connected_components

from sortal.discovery.corpus import Corpus
from sortal.discovery.phrases import content_stems
from sortal.text.languages import function_words
from sortal.thesaurus import Thesaurus
from sortal.vectors.library import Library

_PHRASES, _PAIRED, _FROM_LIBRARY = 12, 5, 10  # candidates for each cluster
_MOST_WORDS = 4
_TWINS = 0.7  # how well each one's name must suit the other, as a share of how well its own does
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z ,&-]+")

# A name scores its nearness to the texts, which is at most 1, and then these.
_USED_WORDS = 0.4  # times the overlap of its words with the cluster
_IN_LIBRARY = 0.1  # it was written as a heading
_STRAY_WORD = -0.35  # as in "Alarms and extinguishers" for texts about alarm clocks
_NO_NOUN = -0.25
_BORROWED = -0.1  # it was proposed for another cluster
_EACH_WORD = -0.05
_USED = 0.1  # a word with this much overlap is no stray, whatever it means elsewhere


@dataclass(frozen=True)
class Candidates:
    """Names, and how well each suits each cluster. `nearness` and `scores` are (n_clusters, n_names)."""

    names: list[str]
    stems: list[frozenset[str]]
    nearness: np.ndarray
    scores: np.ndarray
    measure: Callable[[np.ndarray], np.ndarray]  # the nearness of any other vectors

    def twins(self) -> np.ndarray:
        """A group for each cluster. Two share one if the best name of each would also do for the other."""
        if not self.names:
            return np.arange(len(self.scores))
        suits = self.nearness[:, self.scores.argmax(1)]
        would_do = suits >= _TWINS * suits.diagonal().clip(1e-3)[:, None]
        return connected_components(would_do & would_do.T, directed=False)[1]


@dataclass(frozen=True)
class Namer:
    """`members` is always (n_clusters, n_texts), with a 1 for each text of a cluster."""

    corpus: Corpus
    library: Library | None

    def names(self, members: np.ndarray, taken: Collection[str], beside: Sequence[np.ndarray] = ()) -> list[str]:
        """Each cluster's best name. No two have the same stems, as each other or as one of `taken`.

        A name is judged against those of the other clusters, so ones that need no name can stand `beside` these.
        """
        found, used, chosen = self.candidates(np.vstack([members, *beside])), self.stems_of(taken), dict[int, str]()
        scores = found.scores[: len(members)]
        order = np.unravel_index(np.argsort(-scores, axis=None, kind="stable"), scores.shape)
        for cluster, place in zip(*(each.tolist() for each in order), strict=True):
            if cluster not in chosen and found.stems[place] not in used and found.nearness[cluster, place] > 0:
                chosen[cluster] = found.names[place]
                used.add(found.stems[place])
        numbered = (name for number in count(1) if (name := f"Theme {number}") not in taken)
        return [chosen.get(cluster) or next(numbered) for cluster in range(len(members))]

    def candidates(self, members: np.ndarray) -> Candidates:
        corpus = self.corpus
        overlaps, directions = corpus.phrases.overlaps(members), corpus.directions(members)
        listed = _from_library(self.library, directions) if self.library else [set[str]() for _ in members]
        own_names = [
            own | {_heading(name) for name in _from_texts(corpus, row)}
            for own, row in zip(listed, overlaps, strict=True)
        ]
        names = sorted(set().union(*own_names))
        words = content_stems(names, corpus.language)
        spelled = {stem: spelling for own in words for stem, spelling in own.items()}
        vectors = corpus.embed([name.lower() for name in (*names, *spelled.values())] or [""])
        measure = _nearness_among(directions, vectors)
        nearness, word_nearness, _ = np.split(measure(vectors), [len(names), len(names) + len(spelled)], axis=1)

        places = {stem: place for place, stem in enumerate(spelled)}
        used = corpus.phrases.of_words(overlaps, list(spelled))
        strays = 1 - np.maximum(word_nearness, used / _USED).clip(0, 1)
        scores = nearness + [_form_score(name, corpus.language) for name in names]
        scores += _IN_LIBRARY * np.array([[name in own for name in names] for own in listed])
        scores += _BORROWED * np.array([[name not in own for name in names] for own in own_names])
        for place, own in enumerate(words):
            if columns := [places[stem] for stem in own]:
                scores[:, place] += _USED_WORDS * used[:, columns].mean(1) + _STRAY_WORD * strays[:, columns].max(1)
        return Candidates(names, list(map(frozenset, words)), nearness, scores, measure)

    def stems_of(self, names: Collection[str]) -> set[frozenset[str]]:
        return set(map(frozenset, content_stems(list(names), self.corpus.language)))


def _nearness_among(directions: np.ndarray, candidates: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Cosines differ widely by encoder and by cluster, so the nearest candidate counts 1, and an average one 0."""
    products = directions @ candidates.T
    average, best = products.mean(1, keepdims=True), products.max(1, keepdims=True)
    return lambda vectors: (directions @ vectors.T - average) / np.maximum(best - average, 1e-6)


def _from_texts(corpus: Corpus, overlaps: np.ndarray) -> list[str]:
    phrases = corpus.phrases
    best = phrases.typical(overlaps, _PHRASES)
    joint = " and " if corpus.language == "en" else " & "
    pairs = [
        joint.join(phrases.spellings[place] for place in pair)
        for pair in combinations(phrases.distinct(best)[:_PAIRED], 2)
        if phrases.are_apart(*pair)
    ]
    return [phrases.spellings[place] for place in best] + [pair for pair in pairs if len(pair.split()) <= _MOST_WORDS]


def _from_library(library: Library, directions: np.ndarray) -> list[set[str]]:
    """Names that are near a cluster, of categories whose examples are near it too: many a name has several senses."""
    plain = np.flatnonzero(list(map(_is_plain, library.names)))
    products = directions @ (library.keys[plain] + 2 * library.centres[plain]).T
    nearest = plain[np.argsort(-products, axis=1)[:, :_FROM_LIBRARY]]
    return [{_in_sentence_case(library.names[place].replace(" & ", " and ")) for place in row} for row in nearest]


def _in_sentence_case(name: str) -> str:
    return _heading(" ".join(word.lower() if word.istitle() else word for word in name.split()))


def _is_plain(name: str) -> bool:
    """Whether a name reads as a heading, unlike "Timer > Delete" or "what it will cost"."""
    words = name.lower().split()
    is_whole = not {*words[:1], *words[-1:]} & function_words("en")
    return bool(_PLAIN_NAME.fullmatch(name)) and len(words) <= _MOST_WORDS and is_whole


def _heading(name: str) -> str:
    return name[0].upper() + name[1:] if name.split()[0].islower() else name


def _form_score(name: str, language: str) -> float:
    heads = [part.split()[-1] for part in name.lower().split(" and ")] if language == "en" else []
    return _EACH_WORD * len(name.split()) + _NO_NOUN * (not all(map(_is_noun, heads)))


def _is_noun(word: str) -> bool:
    """Whether a word reads as a noun when it stands alone. One that the thesaurus lacks is taken for a proper name."""
    senses = Thesaurus.open().lookup(word)
    parts = {sense.pos for sense in senses}
    return not senses or word.endswith("ing") or ("n" in parts and senses[0].pos in ("n", "v"))
