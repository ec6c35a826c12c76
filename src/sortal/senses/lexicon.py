"""Terms as disambiguation needs them: their senses by part of speech, their stems and their vectors' pieces."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from sortal.progress import log
from sortal.senses.contexts import Rows, SenseContexts, rows_of
from sortal.storage import Arrays, Stored, cached_arrays, read_only
from sortal.text.index import ENTRY, TermIndex, entries_of
from sortal.text.languages import function_words
from sortal.text.strings import offsets_of
from sortal.text.tagger import PARTS_OF_SPEECH
from sortal.text.terms import Phrasebook, renumbered
from sortal.text.tokens import hash_words
from sortal.thesaurus import Thesaurus
from sortal.vectors.static import StaticVectors


@lru_cache(maxsize=4)  # looking for the files costs more than disambiguating a sentence
def vectors_for(thesaurus: Thesaurus) -> StaticVectors | None:
    return StaticVectors.open() if thesaurus.language == "en" else None


class Lexicon:
    """The senses of term t as part of speech p are row `t * len(PARTS_OF_SPEECH) + p` of `senses`, likeliest first."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.senses: Rows = arrays["senses.offsets"], arrays["senses"]
        self.stems: Rows = arrays["stems.offsets"], arrays["stems"]
        self.pieces: Rows = arrays["pieces.offsets"], arrays["pieces"]
        self.log_weights = arrays["log_weights"]  # one per sense
        self.is_content = arrays["is_content"]  # one per term: whether it has senses, or can tell about other words'
        self.has_senses = np.diff(self.senses[0]).reshape(-1, len(PARTS_OF_SPEECH)) > 0

    @classmethod
    def of(cls, terms: Sequence[str], thesaurus: Thesaurus, forms: Sequence[str] | None = None) -> "Lexicon":
        """Given `forms`, the terms are their lemmas, and get their own senses if any, even as function words."""
        grammar, vectors = function_words(thesaurus.language), vectors_for(thesaurus)
        is_content = np.diff(thesaurus.sense_weights(terms).indptr) > 0
        asked = [term if forms or known else "" for term, known in zip(terms, is_content.tolist(), strict=True)]
        asked, parts = [term for term in asked for _ in PARTS_OF_SPEECH], PARTS_OF_SPEECH * len(terms)
        senses = thesaurus.senses(asked, parts)
        owners, kept = senses.owners(), np.ones(len(senses.concepts), bool)
        if forms:
            own = thesaurus.senses(asked, parts, exact=True)
            is_own = np.isin(owners << 32 | senses.concepts, own.owners() << 32 | own.concepts)
            kept = is_own | (np.diff(own.offsets) == 0)[owners]
        is_content |= np.array(
            [term.isalpha() and len(term) > 1 and term.lower() not in grammar for term in terms], bool
        )
        spoken = [term if content else "" for term, content in zip(terms, is_content.tolist(), strict=True)]
        arrays = {
            "senses.offsets": offsets_of(np.bincount(owners[kept], minlength=len(asked))).astype(np.int32),
            "senses": senses.concepts[kept].astype(np.int32),
            "log_weights": np.log(senses.weights[kept]),
            "is_content": is_content,
        }
        stems = SenseContexts.of(thesaurus, 1).bags(spoken)
        arrays["stems.offsets"], arrays["stems"] = rows_of(stems)
        arrays["pieces.offsets"], arrays["pieces"] = rows_of(vectors.pieces(forms or spoken) if vectors else stems)
        return cls({name: read_only(array) for name, array in arrays.items()})


@lru_cache(maxsize=1)
def every_term(thesaurus: Thesaurus) -> tuple[TermIndex, Lexicon]:
    """The lexicon of an English thesaurus that can list all its inflections, so that no text needs one of its own."""

    def compute() -> Stored:
        log.info("Preparing the thesaurus for disambiguation. This happens once.")
        book = Phrasebook.of(thesaurus, thesaurus.language)
        words = [term for term in thesaurus.terms if " " not in term and not term.isupper()]
        words = list(dict.fromkeys([*sorted(function_words("en")), *book.words, *words, *thesaurus.inflections()[0]]))
        entries = [
            entries_of(hash_words(words), np.arange(len(words)), book.bases(words)),
            renumbered(book.entries, len(words) + np.arange(len(book.terms))),
        ]
        lexicon = Lexicon.of(words + book.terms, thesaurus)
        return {**lexicon.arrays, "entries": np.concatenate(entries).view(np.int64)}, {}

    arrays, _ = cached_arrays(f"lexicon-1-{thesaurus.fingerprint}-{StaticVectors.open().fingerprint}", compute)
    return TermIndex.of(arrays["entries"].view(ENTRY)), Lexicon(arrays)
