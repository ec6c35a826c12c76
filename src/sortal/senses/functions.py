"""Disambiguation in one call, for one text."""

from itertools import repeat
from typing import Any, NamedTuple

from sortal.errors import InputError
from sortal.senses.disambiguation import Disambiguator
from sortal.senses.mentions import Sentences
from sortal.text.strings import as_texts
from sortal.thesaurus import Concept, Source


class Sense(NamedTuple):
    """`text[start:end]` means `concept`.

    `score` is the sense's probability among the word's senses; with the method "thesis" it is the cosine.
    """

    start: int
    end: int
    concept: Concept
    score: float


def disambiguate(text: str, thesaurus: Source = "wordnet", **options: Any) -> list[Sense]:
    """The concept that each content word or phrase of `text` means, in text order.

    The options are those of `Disambiguator`: `language`, `method`, `window`, `depth` and `tagger`.

    >>> disambiguate("He cashed a check at the bank")[-1].concept
    Concept('08420278-n', 'depository financial institution')
    """
    if not isinstance(text, str):
        raise InputError(f"Expected one text, but got {type(text).__name__}. For many, use Disambiguator().in_texts.")
    chooser = Disambiguator(thesaurus, **options)
    _, starts, ends, indices, scores = (column.tolist() for column in chooser.in_batch(as_texts([text])))
    rows = zip(starts, ends, map(Concept, repeat(chooser.thesaurus), indices), scores, strict=True)
    return list(map(tuple.__new__, repeat(Sense), rows))  # twice as fast as calling `Sense`


def disambiguate_tokens(
    sentences: Sentences, thesaurus: Source = "wordnet", **options: Any
) -> list[list[Concept | None]]:
    """For each of one document's sentences of (word, lemma, universal tag), a concept or None per token.

    Only nouns, verbs, adjectives and adverbs get a concept. The options are those of `disambiguate`.
    """
    concepts = iter(Disambiguator(thesaurus, **options).in_sentences(sentences))
    return [[next(concepts) for _ in sentence] for sentence in sentences]
