"""What a theme's row in the codebook says of it: typical words, and typical texts."""

from collections.abc import Sequence

import numpy as np

from sortal.discovery.corpus import Corpus

_WORDS, _EXAMPLES = 5, 6
_LONGEST_EXAMPLE = 240  # characters
_CORE = 0.6  # the share of a cluster's texts, those that are most clearly its own, from which examples come


def descriptions(corpus: Corpus, members: np.ndarray) -> list[str]:
    """For each cluster, the phrases that it uses more than any other does, and that say most of its meaning."""
    phrases, found = corpus.phrases, []
    overlaps = phrases.overlaps(members)
    for own, direction in zip(overlaps * (overlaps == overlaps.max(0)), corpus.directions(members), strict=True):
        places = np.array(phrases.typical(own, 4 * _WORDS), int)
        nearness = corpus.embed([phrases.spellings[place].lower() for place in places] or [""]) @ direction
        ranked = places[np.argsort(-own[places] * (nearness - nearness.min()), kind="stable")]
        words = [phrases.spellings[place] for place in phrases.distinct(ranked.tolist())[:_WORDS]]
        found.append(_sentence(words) if corpus.language == "en" and words else ", ".join(words))
    return found


def _sentence(words: list[str]) -> str:
    return f"Mentions {' or '.join(filter(None, [', '.join(words[:-1]), words[-1]]))}."


def examples(texts: Sequence[str], points: np.ndarray, margins: np.ndarray) -> list[str]:
    """A few of one cluster's texts, such that each of the rest is like one of them. The most typical comes first.

    `margins` say by how much each text is nearer to this cluster than to any other.
    """
    order = np.argsort(-margins, kind="stable")
    core = order[: max(round(_CORE * len(texts)), _EXAMPLES)]
    core = core[np.argsort([len(texts[place]) > _LONGEST_EXAMPLE for place in core], kind="stable")]
    core = core[: max(sum(len(texts[place]) <= _LONGEST_EXAMPLE for place in core), 3 * _EXAMPLES)]
    cosines, covered = points[core] @ points.T, np.zeros(len(texts), np.float32)
    chosen = []
    for _ in range(_EXAMPLES):
        best = np.maximum(cosines, covered).sum(1).argmax()
        covered = np.maximum(covered, cosines[best])
        chosen.append(_shortened(texts[core[best]]))
    return list(dict.fromkeys(chosen))


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_EXAMPLE:
        return text
    start = text[:_LONGEST_EXAMPLE]
    return f"{start.rsplit(' ', 1)[0] if ' ' in start[-30:] else start}…"
