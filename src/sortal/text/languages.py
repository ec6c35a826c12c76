"""Each language's stemmer and function words."""

from collections.abc import Sequence
from functools import cache

import Stemmer

from sortal.errors import InputError
from sortal.text.characters import fold

_SNOWBALL = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian",
    "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali", "nl": "dutch", "nn": "norwegian",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian",
    "st": "sesotho", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip

# Published English lists drop words such as "bill", "order" and "interest", which are whole categories to some users.
_ENGLISH_FUNCTION_WORDS = """
    a an the this that these those each every either neither some any no none all both few many much more most less
    least other others another such own same several enough
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
    herself it its itself they them their theirs themselves one ones someone somebody something anyone anybody anything
    everyone everybody everything nobody nothing
    who whom whose which what when where why how whoever whatever whichever whenever wherever however
    am is are was were be been being have has had having do does did doing done will would shall should can cannot
    could may might must ought
    not nor dont doesnt didnt isnt arent wasnt werent hasnt havent hadnt wont wouldnt shouldnt cant couldnt mustnt aint
    s t d m ll re ve im ive youre theyre thats whats
    and or but so yet if then than because although though while whereas unless until till since whether as
    of in on at by for with without within about above below across after before against along among amongst around
    behind beside besides between beyond despite down during except from into near off onto out over per through
    throughout to toward towards under up upon via
    here there now again also already always never ever just only even still too very quite rather almost else
    otherwise thus hence therefore perhaps maybe yes etc
"""


def language_code(language: str) -> str:
    """The ISO 639 code for a language given as "de", "de-AT" or "German"."""
    name = str(language).strip().lower().replace("_", "-").partition("-")[0]
    code = next((code for code, snowball in _SNOWBALL.items() if snowball == name), name)
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise InputError(f"Unknown language {language!r}. Give its two-letter code, such as en, de or ja.")
    return "no" if code in ("nb", "nn") else code


def has_stemmer(language: str) -> bool:
    return _SNOWBALL.get(language, language) in Stemmer.algorithms()


def stem_words(words: Sequence[str], language: str) -> list[str]:
    """Snowball stems of folded words; Porter's if `language` is "porter". Never empty for a word that is not.

    Words of a language that Snowball lacks stay as they are.
    """
    if not has_stemmer(language):
        return list(words)
    stemmer = Stemmer.Stemmer(_SNOWBALL.get(language, language), 0)  # one stemmer must not serve two threads
    stems = stemmer.stemWords(words)
    return [stem or word for stem, word in zip(stems, words, strict=True)]


@cache
def function_words(language: str) -> frozenset[str]:
    """Folded words that carry grammar rather than meaning; none for a language without a list."""
    if language == "en":
        return frozenset(_ENGLISH_FUNCTION_WORDS.split())
    from stopwordsiso import stopwords

    return frozenset(map(fold, stopwords(language)))
