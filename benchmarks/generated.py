"""Made-up labelled texts of any size, length and script, which nothing in sortal was tuned to."""

from functools import cache

import numpy as np

_FUNCTION_WORDS = ("the", "of", "and", "to", "a", "in", "is", "it", "for", "on", "with", "was", "not", "but", "my")
_VOCABULARY, _TOPIC_WORDS = 30_000, 20


@cache
def _vocabulary(script):
    random = np.random.default_rng(0)
    if script == "English":
        from sortal import Thesaurus

        words = [term for term in Thesaurus.open().terms if term.isalpha() and term.islower() and len(term) > 2]
        return np.array([*_FUNCTION_WORDS, *random.choice(words, _VOCABULARY, replace=False)], object)
    if script == "Cyrillic":
        pieces, sizes = [first + second for first in "бвгдзклмнпрстфхчш" for second in "аеиоуыя"], (2, 5)
    else:
        pieces, sizes = list(map(chr, range(0x4E00, 0x4E00 + 4000))), (2, 3)
    words = {"".join(random.choice(pieces, random.integers(*sizes))): None for _ in range(_VOCABULARY * 3 // 2)}
    return np.array(list(words), object)


def made_up(count, words, categories, script="English"):
    """Texts and their labels. Words follow Zipf's law, except for a quarter that come from the category's own few."""
    random, vocabulary = np.random.default_rng(count), _vocabulary(script)
    topics = np.random.default_rng(0).integers(1000, len(vocabulary), (categories, _TOPIC_WORDS))
    topics[:, 0] = 1000 + np.arange(categories)  # the category's name
    labels = random.permutation(count) % categories
    background = (len(vocabulary) ** random.random((count, words))).astype(int) - 1
    topical = topics[labels[:, None], random.integers(0, _TOPIC_WORDS, (count, words))]
    chosen = vocabulary[np.where(random.random((count, words)) < 0.25, topical, background)]
    space, stop = ("", "。") if script == "Chinese" else (" ", ".")
    return [space.join(row).capitalize() + stop for row in chosen.tolist()], vocabulary[topics[labels, 0]].tolist()
