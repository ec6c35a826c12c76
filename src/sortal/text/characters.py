"""What the tokeniser knows of each character: its kind, and its step in a word's hash.

A word's hash is a polynomial over its case-folded, decomposed characters, so each character is one step
`hash * factor + addend`, however many characters it folds to. Accents only add, so their order does not matter.
Saved models hold these hashes: a change here needs a new `TOKENISER_RULES`.
"""

import unicodedata
from functools import cache

import numpy as np

from sortal.files import DATA

TOKENISER_RULES = 1

UPPER, LOWER, DIGIT, LETTER = 1, 2, 4, 8
MARK = 16  # stays with the character before it
SYMBOL = 32  # a token by itself, which can carry meaning: currency signs, emoji, ? ! %
UNSPACED = 64  # a letter of a script written without spaces, and so a token by itself
SPACE, PUNCTUATION, FULL_STOP, APOSTROPHE = 128, 256, 512, 1024
WORD = DIGIT | LETTER

SEED, FACTOR = 0x243F6A8885A308D3, 0x9E3779B97F4A7C15
TABLE_SIZE = 0x20000  # past it there are ideographs up to IDEOGRAPHS_END, and then nothing that makes a word
IDEOGRAPHS_END = 0x40000
KIND_COLUMN, FACTOR_COLUMN, ADDEND_COLUMN = range(3)

_PATH = DATA / "characters.npy"
_MASK = 2**64 - 1
_APOSTROPHES = "'’ʼ"
_INVISIBLE = "\u00ad\u200c\u200d\u2060" + "".join(map(chr, range(0xFE00, 0xFE10)))
_DROPPED = dict.fromkeys(map(ord, _APOSTROPHES + _INVISIBLE))
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


def fold(word: str) -> str:
    """The spelling shared by all words with this one's hash: lower case, composed, without apostrophes."""
    if word.isascii():
        return word.lower().replace("'", "")
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", word.translate(_DROPPED)).casefold())


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    stop = FULL_STOP if character in ".!?。！？؟।" else 0
    if character in _APOSTROPHES:
        return PUNCTUATION | APOSTROPHE
    if category[0] == "M" or character in _INVISIBLE:
        return MARK
    if category[0] == "L":
        if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
            return UNSPACED
        return LETTER | (LOWER if character.islower() else UPPER if character.istitle() else 0)
    if category[0] == "N":
        return DIGIT
    if character in "?!%？！％؟" or category == "Sc" or (category == "So" and character != "\ufffd"):
        return SYMBOL | stop
    return PUNCTUATION | stop if category[0] in "PS" else SPACE


def _scatter(code: int) -> int:
    value = (code + 1) * FACTOR & _MASK
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    return value ^ value >> 27


def _step(character: str) -> tuple[int, int]:
    factor, addend = 1, 0
    for part in unicodedata.normalize("NFD", fold(character)):
        if not unicodedata.combining(part):
            factor, addend = factor * FACTOR & _MASK, addend * FACTOR
        addend = addend + _scatter(ord(part)) & _MASK
    return factor, addend


def compile_characters() -> None:
    """Write the table that `characters` reads. The build calls this."""
    np.save(_PATH, np.array([(_kind(c), *_step(c)) for c in map(chr, range(TABLE_SIZE))], np.uint64).view(np.int64))


@cache
def characters() -> np.ndarray:
    """int64 (TABLE_SIZE, 3): each code point's kind, factor and addend."""
    return np.asarray(np.load(_PATH, mmap_mode="r"))
