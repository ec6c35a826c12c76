"""A sample's texts as vectors and as phrases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import randomized_svd

from sortal.discovery.phrases import Phrases, content_stems
from sortal.discovery.sample import without_addresses
from sortal.matrices import unit
from sortal.neighbours import whitened
from sortal.vectors.encoder import Encoder
from sortal.vectors.static import StaticVectors

_STATIC_WEIGHT, _WORDS_WEIGHT = 0.7, 0.3  # beside 1 for the encoder
_WORD_AXES = 100
_DAMPING = 5.0

Embed = Callable[[Sequence[str]], np.ndarray]


@dataclass(frozen=True)
class Corpus:
    """`points` join every reading of the texts, to find neighbours. `embed` is the best one, and gave `vectors`."""

    language: str
    phrases: Phrases
    points: np.ndarray
    vectors: np.ndarray
    embed: Embed

    @classmethod
    def of(cls, texts: Sequence[str], language: str, encoder: Encoder | None) -> "Corpus":
        plain = list(map(without_addresses, texts))
        readers: list[tuple[Embed, float]] = [(encoder.encode, 1)] if encoder else []
        readers += [(_static_vectors, _STATIC_WEIGHT)] if language == "en" else []
        readers += [(_word_axes(plain, language), _WORDS_WEIGHT)]
        vectors = [embed(plain) for embed, _ in readers]
        points = [weight * whitened(each, _DAMPING) for each, (_, weight) in zip(vectors, readers, strict=True)]
        return cls(language, Phrases.of(plain, language), unit(np.hstack(points)), vectors[0], readers[0][0])

    def directions(self, members: np.ndarray) -> np.ndarray:
        """For each cluster, the vector that a good name lies along: toward its texts, and away from all texts."""
        return members @ self.vectors / members.sum(1, keepdims=True) - self.vectors.mean(0) / 2


def _static_vectors(texts: Sequence[str]) -> np.ndarray:
    return unit(StaticVectors.open().embed([text.lower() for text in texts]))


def _word_axes(texts: Sequence[str], language: str) -> Embed:
    """Latent semantic analysis. It catches the table's own words, such as brands, which no pretrained model knows."""
    weighting = TfidfVectorizer(analyzer=lambda stems: [*stems] or [""], dtype=np.float32)
    rows = weighting.fit_transform(content_stems(texts, language))
    axes = randomized_svd(rows, min(_WORD_AXES, *rows.shape), random_state=0)[2].T
    return lambda others: unit(weighting.transform(content_stems(others, language)) @ axes)
