"""The experiments of Ifrim (2005): training-set size, number of features, and initialisation."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from sortal.errors import InputError
from sortal.estimator.concept import ConceptClassifier
from sortal.text.languages import language_code
from sortal.text.strings import Strings
from sortal.thesaurus import Concept, Source, Thesaurus
from sortal.theses.corpora import REUTERS, Corpus
from sortal.theses.ifrim import LatentConceptClassifier
from sortal.theses.ifrim.baselines import Baselines, Split
from sortal.theses.runner import Outcome, Trial, run_trials

REUTERS_TOPICS = ("earn", "acq", "crude", "trade", "money-fx")
BY_SIZE, BY_FEATURES, BY_START = "size", "features", "initialisation"
SIZES, FEATURE_COUNTS, ROUNDS = (2, 5, 10, 20, 50, 200), (50, 100, 200, 500, 1000, 2000), (0, 1, 2, 5, 10)
N_FEATURES, N_UNLABELLED = 500, 2000
_SIZE_FOR_FEATURES, _SIZE_FOR_START = 20, 5

BAYES, SVM, SENSES_SVM, DEFAULT = "naive Bayes", "SVM", "SVM on senses", "default classifier"
LATENT, LATENT_POS, NO_THESAURUS = "LatentM", "LatentMPoS", "LatentM, no thesaurus"
MARK = " + unlabelled"
PLSA = "PLSA and AdaBoost" + MARK
_COSTLY_SIZES = {DEFAULT + MARK: (5, 10)}  # at every size it would double the study's time


@dataclass(frozen=True)
class Topics:
    """The texts that have exactly one of the `categories`: those for training, then those for testing."""

    name: str
    categories: list[str]
    texts: Strings
    labels: np.ndarray  # places in `categories`
    n_train: int

    @classmethod
    def of(cls, corpus: Corpus, only: Sequence[str] = ()) -> "Topics":
        corpus = corpus.only(only or (REUTERS_TOPICS if corpus.name == REUTERS else corpus.categories()))
        train, test = ([each for each in part if len(each.labels) == 1] for part in (corpus.train, corpus.test))
        categories = Corpus(corpus.name, train, test).categories()
        test = [each for each in test if each.labels[0] in categories]
        if len(categories) < 2 or not test:
            raise InputError(
                f"{corpus.name} has {len(categories)} usable categories and {len(test)} test texts. "
                "The study needs two categories, and texts that are in exactly one."
            )
        labels = np.array([categories.index(each.labels[0]) for each in train + test])
        return cls(corpus.name, categories, Strings.of(each.text for each in train + test), labels, len(train))

    def sizes(self) -> list[int]:
        """The numbers of texts per topic that at least half of the topics can fill."""
        return [size for size in SIZES if size <= np.median(np.bincount(self.labels[: self.n_train]))] or [1]

    def split(self, size: int, n_features: int, seed: int, unlabelled: bool) -> Split:
        """One draw. With the same seed, a larger draw holds a smaller one."""
        order = np.random.default_rng(seed).permutation(self.n_train)
        rows = np.concatenate([order[self.labels[order] == topic][:size] for topic in range(len(self.categories))])
        rest = order[~np.isin(order, rows)][: N_UNLABELLED if unlabelled else 0]
        return Split(rows, self.labels[rows], rest, np.arange(self.n_train, len(self.labels)), n_features, seed)


class Methods:
    def __init__(self, topics: Topics, thesaurus: Thesaurus | None, language: str, seed: int) -> None:
        self._topics = topics
        self._shared: dict[str, Any] = {"thesaurus": thesaurus, "language": language, "n_jobs": 1}
        baselines = Baselines(topics.texts, topics.n_train, thesaurus, language, seed)
        self.by_name: dict[str, Any] = {
            BAYES: baselines.naive_bayes,
            SVM: baselines.svm,
            LATENT: self._latent,
            LATENT_POS: language == "en" and partial(self._latent, pos=True),
            NO_THESAURUS: thesaurus and partial(self._latent, thesaurus=None),
            SENSES_SVM: thesaurus and baselines.svm_on_senses,
            DEFAULT: self._default,
            BAYES + MARK: baselines.naive_bayes,
            LATENT + MARK: self._latent,
            NO_THESAURUS + MARK: thesaurus and partial(self._latent, thesaurus=None),
            DEFAULT + MARK: self._default,
            PLSA: baselines.plsa_with_adaboost,
        }
        self.by_name = {name: method for name, method in self.by_name.items() if method}

    def run(self, name: str, split: Split, **options: Any) -> Outcome:
        start = time.thread_time()
        result = self.by_name[name](split, **options)
        predicted, facts = result if isinstance(result, tuple) else (result, {})
        categories = np.array(self._topics.categories, object)
        facts["cpu_ms"] = 1000 * (time.thread_time() - start)
        return Outcome(categories[self._topics.labels[split.test]], categories[predicted], facts)

    def _latent(self, split: Split, **options: Any) -> tuple[np.ndarray, dict[str, int]]:
        model = LatentConceptClassifier(split.n_features, random_state=split.seed, **self._shared | options)
        return self._predicted(model, split), {"concepts": sum(isinstance(each, Concept) for each in model.concepts_)}

    def _default(self, split: Split) -> np.ndarray:
        return self._predicted(ConceptClassifier(encoder=None, random_state=split.seed, **self._shared), split)

    def _predicted(self, model: Any, split: Split) -> np.ndarray:
        """Categories go in as numbers, so no method learns from their names."""
        texts, labels = self._topics.texts, split.labels.tolist() + [None] * len(split.unlabelled)
        model.fit(texts.take(np.append(split.labelled, split.unlabelled)), labels)
        return model.predict(texts.part(self._topics.n_train, len(texts)))


def run_study(
    topics: Topics, thesaurus: Source | None = "wordnet", language: str = "en", draws: int = 10, seed: int = 0
) -> pl.DataFrame:
    """A row per trial and category. Every method gets the same draws."""
    language, sizes = language_code(language), topics.sizes()
    methods = Methods(topics, None if thesaurus is None else Thesaurus.open(thesaurus, language), language, seed)

    def trials(experiment: str, name: str, size: int, n_features: int = N_FEATURES, **options: Any) -> Iterator[Trial]:
        for draw in range(draws):
            split = topics.split(size, n_features, (seed + draw) % 2**32, name.endswith(MARK))
            settings = {"experiment": experiment, "method": name, "size": size, "features": n_features, "draw": draw}
            yield Trial(settings | options, partial(methods.run, name, split, **options))

    planned: list[Trial] = []
    for name in methods.by_name:
        for size in sizes:
            if size in _COSTLY_SIZES.get(name, sizes):
                planned += trials(BY_SIZE, name, size)
        for n_features in FEATURE_COUNTS if name in (BAYES, SVM, LATENT, LATENT_POS) else ():
            planned += trials(BY_FEATURES, name, min(sizes[-1], _SIZE_FOR_FEATURES), n_features)
    for init in ("similarity", "random"):
        for rounds in ROUNDS:
            planned += trials(BY_START, LATENT, min(sizes[-1], _SIZE_FOR_START), init=init, max_iter=rounds)
    with threadpool_limits(1):
        for name in methods.by_name:  # what is loaded or computed once stays out of the run times
            next(trials(BY_SIZE, name, sizes[0])).run()
        return run_trials(planned, topics.categories)
