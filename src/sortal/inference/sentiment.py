"""Whether a text, and what it says of each of its themes, is positive, negative, neutral or mixed."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sortal.inference.links import softmax
from sortal.inference.prediction import MIXED, NEGATIVE, NEUTRAL, POSITIVE
from sortal.text.clauses import Passages

if TYPE_CHECKING:
    from sortal.vectors.encoder import Encoder

_PLAIN = 0.7  # a clause this likely to be positive or negative has its own say
_NEUTRAL_THEME = 0.05


class Tones(NamedTuple):
    """A linear model on an encoder's vector, with a last row of offsets: (width + 1, 3), as in `SENTIMENTS`."""

    encoder: "Encoder"
    weights: np.ndarray

    def probabilities(self, texts: list[str]) -> np.ndarray:
        vectors = self.encoder.encode(texts, n_jobs=1)
        return softmax(np.einsum("tw,wk->tk", vectors, self.weights[:-1]) + self.weights[-1])


def sentiment_of(probabilities: np.ndarray, passages: Passages, counted: np.ndarray, on_themes: bool) -> np.ndarray:
    """int8 (n_texts, m): for each of m choices of passages (n_passages, m), what those say together.

    A clause that is not plain by itself takes its tone from the whole text too. People seldom bring up a theme
    with no feeling about it, so `on_themes` neutral has to be plain as well.
    """
    plainly = [passages.highest(counted & (probabilities[:, [tone]] >= _PLAIN)) for tone in (POSITIVE, NEGATIVE)]
    sums = np.add.reduceat(counted[:, :, None] * probabilities[:, None], passages.offsets[:-1])
    odds = sums * probabilities[passages.offsets[:-1], None]
    odds[..., NEUTRAL] *= _NEUTRAL_THEME if on_themes else 1
    cases = [plainly[0] & plainly[1], plainly[0], plainly[1]]
    return np.select(cases, [MIXED, POSITIVE, NEGATIVE], odds.argmax(2)).astype(np.int8)


def overruled_by(given: np.ndarray, overall: np.ndarray, by_category: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text's sentiment and those of its categories, with the `given` ones in place of ours where not -1."""
    positive, negative, neutral, mixed = ((given == tone).any(1) for tone in (POSITIVE, NEGATIVE, NEUTRAL, MIXED))
    cases = [mixed | (positive & negative), positive, negative, neutral]
    overall = np.select(cases, [MIXED, POSITIVE, NEGATIVE, NEUTRAL], overall).astype(np.int8)
    return overall, np.where(given >= 0, given, by_category)
