"""`ConceptVectorizer`: the text representations of Koirala (2008) as a scikit-learn transformer."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sortal.errors import InputError
from sortal.progress import log
from sortal.text.languages import language_code
from sortal.text.strings import as_texts, is_missing, one_column
from sortal.thesaurus import Source, Thesaurus
from sortal.theses.koirala.hierarchy import Hierarchy
from sortal.theses.koirala.representations import OF_WORDS, REPRESENTATIONS, ConceptCounter, WordCounter
from sortal.theses.selection import SELECTIONS, inverse_document_frequency, select_features

WEIGHTINGS = ("proportion", "count", "binary", "tfidf")


class ConceptVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn texts into a sparse table of words, stems or concepts, with the best features first.

    Function words, numbers and punctuation are always left out. A concept's feature is named like "dog (02084071-n)".

    Parameters
    ----------
    representation : str
        "raw" words; their "stems"; "hypernyms" of each term's first sense; "combined", the hypernyms of stems; "union",
        stems beside hypernyms; or "senses", the concepts that disambiguation chooses.
    depth : int
        Take the ancestor this far below the root, on the longest path. A shallower or unknown term stays itself.
    height : int or None
        Instead of `depth`, count the sense and every ancestor up to this many steps above it.
    max_features : int or None
    selection : {"tfidf", "frequency", "mutual_information"}
        How features are ranked. Mutual information needs labels.
    weighting : {"proportion", "count", "binary", "tfidf"}
        A proportion is of all the text's terms, chosen or not. TF-IDF rows have unit length.
    thesaurus : "wordnet", a path, a Thesaurus, or a list of these
    language : str

    Attributes
    ----------
    vocabulary_ : dict
        Each feature's column, by name.
    idf_ : ndarray of shape (n_features,)
    """

    def __init__(
        self,
        representation: str = "hypernyms",
        *,
        depth: int = 7,
        height: int | None = None,
        max_features: int | None = 300,
        selection: str = "tfidf",
        weighting: str = "proportion",
        thesaurus: Source | None = "wordnet",
        language: str = "en",
    ) -> None:
        self.representation = representation
        self.depth = depth
        self.height = height
        self.max_features = max_features
        self.selection = selection
        self.weighting = weighting
        self.thesaurus = thesaurus
        self.language = language

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def fit(self, texts: Any, y: Any = None) -> "ConceptVectorizer":
        """Choose the features. `y` has for each text a label, a list of labels, or None."""
        self.fit_transform(texts, y)
        return self

    def fit_transform(self, texts: Any, y: Any = None) -> csr_matrix:
        counter = self._checked_counter()
        counted = counter.count(as_texts(texts))
        if self.selection == "mutual_information" and y is not None:
            rows, labels = _one_row_per_label(y, len(counted.lengths))
            columns = select_features(counted.counts[rows], self.max_features, self.selection, labels)
        else:
            columns = select_features(counted.counts, self.max_features, self.selection)
        if not len(columns):
            lacking = "term of the thesaurus" if self.representation == "senses" else "word but function words"
            raise InputError(f"The texts give no features: they have no {lacking}. Check the texts and the language.")
        counts, names, lengths = counted.only(columns)
        self.counter_, self.vocabulary_ = counter, {name: column for column, name in enumerate(names)}
        self.idf_ = inverse_document_frequency(counts)
        return self._weighted(counts, lengths)

    def transform(self, texts: Any) -> csr_matrix:
        check_is_fitted(self)
        counts, names, lengths = self.counter_.count(as_texts(texts))
        columns = np.array([self.vocabulary_.get(name, -1) for name in names], np.int32)
        known = np.flatnonzero(columns >= 0)
        chosen = counts[:, known]
        parts = chosen.data, columns[known][chosen.indices], chosen.indptr
        return self._weighted(csr_array(parts, shape=(len(lengths), len(self.vocabulary_))), lengths)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), object)

    def _weighted(self, counts: csr_array, lengths: np.ndarray) -> csr_matrix:
        # A matrix rather than an array, with 32-bit indices where they fit, as scikit-learn's own vectorizers give.
        table = csr_matrix((counts.data.astype(np.float64), counts.indices, counts.indptr), shape=counts.shape)
        table.sort_indices()
        if self.weighting == "proportion":
            table.data /= np.repeat(lengths, np.diff(table.indptr))
        elif self.weighting == "binary":
            table.data[:] = 1
        elif self.weighting == "tfidf" and table.nnz:
            table.data *= self.idf_[table.indices]
            return normalize(table)
        return table

    def _checked_counter(self) -> WordCounter:
        for name, choices in ("representation", REPRESENTATIONS), ("selection", SELECTIONS), ("weighting", WEIGHTINGS):
            if getattr(self, name) not in choices:
                raise InputError(f"Unknown {name} {getattr(self, name)!r}. Choose from: {', '.join(choices)}.")
        for name, least in ("depth", 0), ("height", 0), ("max_features", 1):
            value = getattr(self, name)
            is_needed = name == "depth" and self.height is None and self.representation not in (*OF_WORDS, "senses")
            if (value is not None or is_needed) and not (isinstance(value, int | np.integer) and value >= least):
                raise InputError(f"{name} is {value!r}. Give a whole number, {least} or more.")
        language = language_code(self.language)
        if self.representation in OF_WORDS:
            return WordCounter(self.representation, language)
        if self.thesaurus is None:
            raise InputError(f"The representation {self.representation!r} needs a thesaurus. Give one, or use stems.")
        thesaurus = Thesaurus.open(self.thesaurus, language)
        if self.height is None and self.representation != "senses":
            deepest = Hierarchy.of(thesaurus).depths.max(initial=0)
            if self.depth > deepest:
                log.warning(f"{thesaurus.name} goes down to depth {deepest}, so at depth {self.depth} no term changes.")
        return ConceptCounter(self.representation, language, thesaurus, self.depth, self.height)


def _one_row_per_label(y: Any, n_texts: int) -> tuple[np.ndarray, np.ndarray]:
    """Each label's text, and the label as a number."""
    cells = list(one_column(y, "labels"))
    if len(cells) != n_texts:
        raise InputError(f"There are {n_texts} texts but {len(cells)} labels. Give None for an unlabelled text.")
    numbers: dict[Any, int] = {}
    pairs = [
        (row, numbers.setdefault(label, len(numbers)))
        for row, cell in enumerate(cells)
        for label in (cell if np.iterable(cell) and not isinstance(cell, str) else [cell])
        if not is_missing(label) and str(label).strip()
    ]
    rows, labels = np.array(pairs, np.int64).reshape(-1, 2).T
    return rows, labels
