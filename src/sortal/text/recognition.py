"""Recognising the main language of a table of texts."""

import heapq
import re
import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from sortal.storage import Stored, cached_arrays
from sortal.text.languages import function_words, language_code

_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 80, 100
_NO_LANGUAGE = re.compile(r"https?://\S*|www\.\S*|@\w+|[\d!-&(-@\[-`{-~]")  # addresses, digits and ASCII signs
# English prose has about a fifth of its letters in function words of three letters or more.
_PLAINLY_ENGLISH = 0.12
# By how much another language's log-likelihood must pass that of English. Its prose and product names gain about 1 a
# byte; codes, brands and Latin terms gain under 0.4, or a few dozen in all by chance.
_LEAD, _LEAD_PER_BYTE = 40, 0.4


def language_of(texts: Sequence[str]) -> str:
    """The two-letter code of the texts' main language, whatever their order. It is "en" short of good evidence."""
    starts = {text[:_SAMPLE_CHARACTERS].encode(errors="replace") for text in texts}
    sample = b" ".join(heapq.nsmallest(_SAMPLE_TEXTS, starts, key=lambda start: (zlib.crc32(start), start)))
    words = _NO_LANGUAGE.sub(" ", sample.decode().lower()).split()
    size = len("".join(words).encode())
    if sum(len(word) for word in words if len(word) > 2 and word in function_words("en")) >= _PLAINLY_ENGLISH * size:
        return "en"
    distinct = " ".join(dict.fromkeys(words)).encode()  # a word that repeats is no further evidence
    scores = dict(_identifier().rank(distinct))
    # Longer codes are mostly near kin of a language with a short one, and Latin is mostly English tables' terms.
    best = next(code for code in scores if len(code) == 2 and code != "la")
    return language_code(best) if scores[best] - scores["en"] > _LEAD + _LEAD_PER_BYTE * len(distinct) else "en"


@cache
def _identifier() -> Any:
    """py3langid's model. It takes half a second to decompress, so it is kept in the cache folder."""
    from py3langid import __version__
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    def unpack() -> Stored:
        model = LanguageIdentifier.from_model_file(MODEL_FILE)
        names = ("nb_ptc", "nb_pc", "tk_nextmove", "tk_output", "tk_row")
        return {name: np.asarray(getattr(model, name)) for name in names}, {"nb_classes": model.nb_classes}

    arrays, settings = cached_arrays(f"languages-{__version__}", unpack)
    # It steps through the `tk` tables a byte at a time, which is quicker with Python's own numbers.
    tables = {name: array.data if name.startswith("tk") else array for name, array in arrays.items()}
    return LanguageIdentifier(**tables, **settings)
