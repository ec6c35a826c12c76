"""The words and concepts that drew most texts to each category."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from sortal.inference import Prediction

_WORDS, _CONCEPTS, _WORDS_PER_CONCEPT = 8, 3, 3


def characteristic_terms(predictions: Iterable[Prediction]) -> dict[Any, tuple[str, str]]:
    """For each category that was chosen, such as ("parcel, box, late", "container (parcel, box)")."""
    words: dict[Any, Any] = defaultdict(Counter)
    concepts: dict[Any, Any] = defaultdict(lambda: defaultdict(Counter))
    for prediction in predictions:
        for term in prediction.evidence[:_WORDS] if prediction.categories else ():
            word = " ".join(term.word.lower().split())
            if term.weight > 0 and word[0].isalnum():  # not a question mark, nor an encoder's "(whole text)"
                words[prediction.category][word] += term.weight
                if concept := term.broader or term.concept:
                    concepts[prediction.category][concept][word] += term.weight
    return {name: (_strongest(words[name], _WORDS), _broadest(concepts[name])) for name in words}


def _strongest(weights: Counter, count: int) -> str:
    return ", ".join(word for word, _ in weights.most_common(count))


def _broadest(concepts: dict[str, Counter]) -> str:
    """The roots favour a concept that gathers several words over one that only repeats a strong word."""
    ranked = sorted(concepts, key=lambda concept: -sum(weight**0.5 for weight in concepts[concept].values()))
    return ", ".join(f"{name} ({_strongest(concepts[name], _WORDS_PER_CONCEPT)})" for name in ranked[:_CONCEPTS])
