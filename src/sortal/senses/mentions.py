"""The content words and phrases of some texts, each with its part of speech: what disambiguation chooses senses for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sortal.errors import InputError
from sortal.kernels import kernel
from sortal.senses.lexicon import Lexicon, every_term
from sortal.text import index
from sortal.text import tokens as tk
from sortal.text.strings import Strings
from sortal.text.tagger import PART_OF_TAG, PARTS_OF_SPEECH, Tagger, words_and_parts
from sortal.text.terms import Phrasebook
from sortal.thesaurus import Thesaurus
from sortal.thesaurus.builder import fold_terms
from sortal.thesaurus.layer import wordnet

Sentences = Sequence[Sequence[tuple[str, str, str]]]

ANY, NOUN, VERB = map(PARTS_OF_SPEECH.index, (None, "n", "v"))
_SKIPPED = -1
# `place` is the first of `length` tokens. `case` is 1 for a capital inside a sentence, -1 for none, else 0.
MENTION = np.dtype([("term", "i4"), ("place", "i4"), ("length", "i2"), ("pos", "i1"), ("case", "i1")], align=True)


class Mentions(NamedTuple):
    """Text i owns `records[bounds[i]:bounds[i + 1]]`. A mention's `term` is a row of `lexicon`."""

    lexicon: Lexicon
    records: np.ndarray
    bounds: np.ndarray


@kernel(_nrt=False)
def _phrase_pos(has_senses: np.ndarray, pos: np.ndarray) -> int:
    """What a phrase is, given its words' parts of speech. In "the check in the mail", "check in" is nothing."""
    if has_senses[VERB]:
        if pos[0] == VERB:
            return VERB
        if pos[-1] == ANY or not has_senses[NOUN]:
            return _SKIPPED if pos[0] != ANY else ANY
    return NOUN


@kernel
def _select(
    tokens: np.ndarray, pos: np.ndarray, found: np.ndarray, has_senses: np.ndarray, is_content: np.ndarray
) -> np.ndarray:
    """MENTION, in text order: each phrase, and each content word that is in none."""
    mentions = np.zeros(len(tokens), MENTION)
    for hit in found:  # a text's phrases come after its words, and replace them
        if hit.kind == index.BEGINNING or not is_content[hit.term]:
            continue
        wanted = pos[hit.token]
        if hit.kind == index.PHRASE:
            wanted = _phrase_pos(has_senses[hit.term], pos[hit.token : hit.token + hit.length])
            if wanted == _SKIPPED:
                continue
        mention, flags = mentions[hit.token], tokens[hit.token].flags
        mention.term, mention.place, mention.length = hit.term, hit.token, hit.length
        mention.pos = wanted if has_senses[hit.term, wanted] else ANY  # the tagger is sometimes wrong
        is_plain = flags & (tk.HAS_LOWER | tk.SENTENCE_START) == tk.HAS_LOWER
        mention.case = is_plain if flags & tk.CAPITALISED else -1
    count, at = 0, 0
    while at < len(tokens):
        length = mentions[at].length
        mentions[count] = mentions[at]
        count, at = count + (length > 0), at + max(length, 1)
    return mentions[:count]


@kernel
def spans_of(
    mentions: np.ndarray, bounds: np.ndarray, tokens: np.ndarray, concepts: np.ndarray
) -> tuple[np.ndarray, ...]:
    """For the mentions whose concept is not -1: their places, their texts, and their starts and ends in bytes."""
    found, count = np.empty((4, len(mentions)), np.int64), 0
    for text in range(len(bounds) - 1):
        for at in range(bounds[text], bounds[text + 1]):
            first, last = tokens[mentions[at].place], tokens[mentions[at].place + mentions[at].length - 1]
            found[0, count], found[1, count] = at, text
            found[2, count], found[3, count] = first.start, last.start + last.size
            count += concepts[at] >= 0
    return found[0, :count], found[1, :count], found[2, :count], found[3, :count]


def in_texts(texts: Strings, thesaurus: Thesaurus, tagger: Tagger | None) -> tuple[Mentions, tk.Tokens]:
    """The mentions in running text, and the tokens that their places count."""
    if (tagger or thesaurus.language == "en") and any(layer.arrays["pos"].any() for layer in thesaurus.layers):
        tokens, pos = words_and_parts(texts, tagger)
    else:
        tokens = tk.tokenise(texts)
        pos = np.full(len(tokens), ANY, np.int8)
    if thesaurus.language == "en" and thesaurus.layers == (wordnet(),):
        terms, lexicon = every_term(thesaurus)
        occurrences = terms.occurrences(tokens)
    else:
        collected = Phrasebook.of(thesaurus, thesaurus.language).collect(tokens)
        occurrences, lexicon = collected.occurrences, Lexicon.of(collected.terms, thesaurus)
    records = _select(tokens.records, pos, occurrences.found, lexicon.has_senses, lexicon.is_content)
    return Mentions(lexicon, records, records["place"].searchsorted(tokens.offsets)), tokens


def in_sentences(sentences: Sentences, thesaurus: Thesaurus) -> Mentions:
    """The mentions among the (word, lemma, tag) tokens of one text. Their places count all its tokens."""
    try:
        tokens = [(*token, at) for sentence in sentences for at, token in enumerate(sentence)]
        lemmas = fold_terms([lemma or word for word, lemma, _, _ in tokens])
        parts = [PART_OF_TAG.get(tag.upper(), ANY) for _, _, tag, _ in tokens]
    except (TypeError, ValueError, AttributeError):
        raise InputError(
            'Expected a list of sentences, each a list of (word, lemma, tag), such as [[("banks", "bank", "NOUN")]].'
        ) from None
    numbers: dict[tuple[str, str], int] = {}
    records = []
    for place, ((word, _, _, at), lemma, pos) in enumerate(zip(tokens, lemmas, parts, strict=True)):
        if pos != ANY:
            # A lemma is often given in lower case, which would turn "US" into "us".
            key = lemma.upper() if word.isupper() and " " not in lemma else lemma, word.lower()
            case = -1 if word[:1].islower() else at > 0 and not word.isupper()
            records.append((numbers.setdefault(key, len(numbers)), place, 1, pos, case))
    lexicon = Lexicon.of([term for term, _ in numbers], thesaurus, [form for _, form in numbers])
    return Mentions(lexicon, np.array(records, MENTION), np.array([0, len(records)]))
