"""What Ifrim's thesis compares its model with, on scikit-learn. All count the same stems as the model does."""

import warnings
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.decomposition import NMF
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sortal.matrices import heaviest, one_hot, scaled, shares, used_columns
from sortal.senses import Disambiguator
from sortal.text.strings import Strings
from sortal.thesaurus import Thesaurus
from sortal.theses.ifrim.estimator import EM_ROUNDS, UNLABELLED_WORTH
from sortal.theses.ifrim.vocabulary import Vocabulary
from sortal.theses.selection import select_features

_ASPECTS, _ASPECT_TEXTS, _ASPECT_WORDS = 32, 2000, 2000
_MAPPING_DEPTH = 2


class Split(NamedTuple):
    """Rows of a study's texts."""

    labelled: np.ndarray
    labels: np.ndarray  # each labelled row's category, as a number
    unlabelled: np.ndarray
    test: np.ndarray
    n_features: int
    seed: int


Method = Callable[[Split], np.ndarray]  # gives the number of a category for each test row


class Baselines:
    """The methods, and what they work out from `texts` without labels. The first `n_train` are for training."""

    def __init__(self, texts: Strings, n_train: int, thesaurus: Thesaurus | None, language: str, seed: int) -> None:
        self._texts, self._n_train, self._thesaurus, self._seed = texts, n_train, thesaurus, seed
        self._vocabulary = Vocabulary(texts, None, language)
        self.stems = self._vocabulary.counts

    def naive_bayes(self, split: Split) -> np.ndarray:
        """Multinomial, with Laplace's smoothing; and with unlabelled texts, EM (Nigam and others, 2000)."""
        if len(split.unlabelled):  # then frequency serves it better than the few labels do
            rows = np.append(split.labelled, split.unlabelled)
            counts = self.stems[:, select_features(self.stems[rows], split.n_features, "frequency")]
        else:
            counts = self.stems[:, _best(self.stems, split)]
        labelled, unlabelled, sizes = counts[split.labelled], counts[split.unlabelled], np.bincount(split.labels)
        model = MultinomialNB(class_prior=sizes / sizes.sum()).fit(labelled, split.labels)
        for _ in range(EM_ROUNDS if len(split.unlabelled) else 0):
            guesses = model.predict_proba(unlabelled) * min(1, UNLABELLED_WORTH * len(sizes) / len(split.unlabelled))
            model.fit(sp.vstack([labelled, sp.csr_array(guesses.T @ unlabelled)]), [*split.labels, *model.classes_])
        return model.predict(counts[split.test])

    def svm(self, split: Split) -> np.ndarray:
        counts = self.stems[:, _best(self.stems, split)]
        return _svm(counts[split.labelled], counts[split.test], split)

    def svm_on_senses(self, split: Split) -> np.ndarray:
        """With incremental mapping: a concept that training never saw counts toward the nearest learned one."""
        counts, ancestors = self.senses
        features, test = _best(counts, split), counts[split.test]
        unseen = np.setdiff1d(test.indices, counts[split.labelled].indices)
        mapped = test[:, features] + test[:, unseen] @ nearest_learned(ancestors, unseen, features)
        return _svm(counts[split.labelled][:, features], mapped, split)

    def plsa_with_adaboost(self, split: Split) -> np.ndarray:
        """Boosted stumps over words and PLSA's aspects, each category against the rest."""
        words = self.stems[:, _best(self.stems, split)]
        train, test = (np.hstack([words[rows].toarray(), self.aspects[rows]]) for rows in (split.labelled, split.test))
        return OneVsRestClassifier(AdaBoostClassifier(random_state=split.seed)).fit(train, split.labels).predict(test)

    @cached_property
    def senses(self) -> tuple[sp.csr_array, list[sp.csr_array]]:
        """Counts of each text's senses, then of its words that have none; and each column's ancestors, by step."""
        assert self._thesaurus is not None
        chosen, size = Disambiguator(self._thesaurus).in_texts(self._texts), len(self._thesaurus)
        counts, concepts = used_columns(
            sp.csr_array(one_hot(chosen.texts, len(self._texts)).T @ one_hot(chosen.concepts, size))
        )
        words = self._vocabulary.spellings(np.arange(self.stems.shape[1]))
        unknown = self.stems[:, np.diff(self._thesaurus.sense_weights(words).indptr) == 0]
        ancestors = [one_hot(np.append(concepts, np.full(unknown.shape[1], -1)), size)]
        for _ in range(_MAPPING_DEPTH):
            ancestors.append(ancestors[-1] @ self._thesaurus.links("broader"))
        return sp.hstack([counts, unknown], format="csr"), ancestors

    @cached_property
    def aspects(self) -> np.ndarray:
        """P(aspect|text), learned from a sample of the training texts. PLSA is NMF under Kullback-Leibler loss."""
        sample = np.random.default_rng(self._seed).permutation(self._n_train)[:_ASPECT_TEXTS]
        counts = self.stems[:, select_features(self.stems[sample], _ASPECT_WORDS, "frequency")]
        model = NMF(
            min(_ASPECTS, *counts[sample].shape),
            solver="mu",
            beta_loss="kullback-leibler",
            max_iter=60,
            random_state=self._seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            weights = model.fit(counts[sample]).transform(counts) * model.components_.sum(axis=1)
        return shares(weights)


def nearest_learned(ancestors: list[sp.csr_array], unseen: np.ndarray, learned: np.ndarray) -> sp.csr_array:
    """(n_unseen, n_learned): for the nearest learned concept under a shared hypernym, a weight that halves per link."""
    nearness = sp.csr_array((len(unseen), len(learned)), dtype=np.float32)
    for up, above_unseen in enumerate(ancestors):
        for down, above_learned in enumerate(ancestors):
            nearness = nearness.maximum((above_unseen[unseen] @ above_learned[learned].T).sign() * 0.5 ** (up + down))
    nearest, weights = heaviest(nearness)
    return scaled(one_hot(nearest, len(learned)), weights)


def _best(counts: sp.csr_array, split: Split) -> np.ndarray:
    return select_features(counts[split.labelled], split.n_features, "mutual_information", split.labels)


def _svm(train: sp.csr_array, test: sp.csr_array, split: Split) -> np.ndarray:
    model = make_pipeline(TfidfTransformer(), LinearSVC(random_state=split.seed))
    return model.fit(train.log1p(), split.labels).predict(test.log1p())
