"""The usual bag of words, to compare with: TF-IDF and a linear support vector machine."""

import warnings

import numpy as np
import scipy.sparse as sp
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from sortal.matrices import one_hot
from sortal.text.tokens import Tokens

NAME = "TF-IDF"


def word_counts(tokens: Tokens) -> sp.csr_array:
    """(n_texts, n_words). Pairs of words are left out: with few labels, they cost the baseline accuracy."""
    words, firsts = tokens.distinct()
    places = tokens.owners().astype(np.int32), words
    return sp.csr_array((np.ones(len(words)), places), shape=(len(tokens.texts), len(firsts) + 1))


def baseline_choices(
    seen: sp.csr_array, examples: sp.csr_array, members: sp.csr_array, tested: sp.csr_array, multi_label: bool
) -> sp.csr_array:
    """The categories of the `tested` counts, learned from `examples` and the categories that those are `members` of.

    The words' weights come from all the texts `seen`, labelled or not.
    """
    weighting, used = TfidfTransformer(sublinear_tf=True).fit(seen), np.union1d(examples.indices, [0])
    learned, asked = (weighting.transform(counts)[:, used] for counts in (examples, tested))
    svm = LinearSVC(class_weight="balanced" if multi_label else None, random_state=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", UserWarning)  # about categories with few examples, which is our usual case
        if not multi_label:
            return one_hot(svm.fit(learned, members.indices).predict(asked), members.shape[1])
        chosen = OneVsRestClassifier(svm).fit(learned, members.toarray()).predict(asked)
    return sp.csr_array(chosen.reshape(tested.shape[0], -1))
