"""Koirala's comparison: every text representation under each of four learners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from sortal.errors import InputError, LimitError
from sortal.estimator.concept import ConceptClassifier
from sortal.progress import track
from sortal.thesaurus import Source
from sortal.theses.corpora import NEWSGROUPS, REUTERS, Corpus, Document, listed_by_label
from sortal.theses.koirala.learners.bayes_net import BayesNetClassifier
from sortal.theses.koirala.learners.c45 import C45Classifier
from sortal.theses.koirala.learners.from_sklearn import NaiveBayesClassifier, SVMClassifier
from sortal.theses.koirala.vectorizer import ConceptVectorizer
from sortal.theses.runner import Outcome, Trial, run_trials

LEARNERS: dict[str, Callable[[], Any]] = {
    "Decision tree": C45Classifier,
    "Naive Bayes": NaiveBayesClassifier,
    "Bayes net": BayesNetClassifier,
    "SVM": SVMClassifier,
}
DEPTHS = range(5, 11)
GRID = [("raw", None), ("stems", None), *((name, depth) for name in ("hypernyms", "combined") for depth in DEPTHS)]
FIVE_NEWSGROUPS = ("alt.atheism", "comp.sys.ibm.pc.hardware", "rec.sport.baseball", "sci.med", "talk.politics.misc")
MAX_CATEGORIES = 100  # the SVM trains a machine for each pair

REFERENCE = "Default classifier"
ONE_OF_ALL, ONE_AGAINST_REST = "one of all", "one against rest"


@dataclass(frozen=True)
class Experiment:
    """A corpus, and the categories of it that are told apart."""

    corpus: Corpus
    categories: list[str]

    @property
    def overlaps(self) -> bool:
        """Whether a text may have several categories, or none."""
        return any(len(document.labels) != 1 for document in self.corpus.train)

    def scored(self) -> list[str]:
        """The categories that have test texts: the others have no F1."""
        tested = {label for document in self.corpus.test for label in document.labels}
        return [category for category in self.categories if category in tested]


def experiments_on(corpus: Corpus, categories: Sequence[str] = ()) -> list[Experiment]:
    """The thesis's experiments if this is one of its corpora and no `categories` are chosen; otherwise just one."""
    if categories:
        return [_experiment(corpus, corpus.name, categories)]
    if corpus.name == REUTERS:
        return [_experiment(corpus, "Reuters, top ten topics", corpus.categories()[:10])]
    if corpus.name == NEWSGROUPS:
        return [
            _experiment(corpus, "Five newsgroups", FIVE_NEWSGROUPS),
            _experiment(corpus, "All twenty newsgroups", sorted(corpus.categories())),
        ]
    return [_experiment(corpus, corpus.name, corpus.categories())]


def _experiment(corpus: Corpus, name: str, categories: Sequence[str]) -> Experiment:
    narrowed = corpus.only(categories)
    whole = Experiment(replace(corpus, name=name), list(dict.fromkeys(categories)))
    if len(whole.categories) < 2 or not narrowed.test:
        raise InputError(f"A study needs two categories or more, and test texts in them. Got: {', '.join(categories)}.")
    if len(whole.categories) > MAX_CATEGORIES:
        raise LimitError(
            f"{name} has {len(whole.categories):,} categories, and this study's limit is {MAX_CATEGORIES}. "
            "Choose some with --categories."
        )
    # One against the rest needs the texts that have none of the categories, too.
    return whole if whole.overlaps else replace(whole, corpus=replace(narrowed, name=name))


def run_grid(
    experiment: Experiment, thesaurus: Source | None = "wordnet", language: str = "en", seed: int = 0
) -> pl.DataFrame:
    """The results of `run_trials`, by `data`, `task`, `representation`, `depth` and `learner`."""
    texts = [
        np.array([each.text for each in part], object) for part in (experiment.corpus.train, experiment.corpus.test)
    ]
    tasks = {ONE_OF_ALL: _one_of_all} | ({ONE_AGAINST_REST: _one_against_rest} if experiment.overlaps else {})

    def trials(representation: str | None, depth: int | None, name: str, learner: Any, *inputs: Any) -> list[Trial]:
        settings = {"representation": representation, "depth": depth, "learner": name}
        return [
            Trial(
                {"data": experiment.corpus.name, "task": task, **settings}, partial(run, experiment, learner, *inputs)
            )
            for task, run in tasks.items()
        ]

    default = partial(
        ConceptClassifier, thesaurus=thesaurus, language=language, encoder=None, random_state=seed, n_jobs=1
    )
    grid = trials(None, None, REFERENCE, default, *texts)
    for representation, depth in track(GRID, "Making features", len(GRID)):
        vectorizer = ConceptVectorizer(representation, depth=depth or 0, thesaurus=thesaurus, language=language)
        features = vectorizer.fit_transform(texts[0]), vectorizer.transform(texts[1])
        for name, learner in LEARNERS.items():
            grid += trials(representation, depth, name, learner, *features)
    return run_trials(grid, experiment.scored())


def _one_of_all(experiment: Experiment, learner: Callable[[], Any], train: Any, test: Any) -> Outcome:
    """As in the thesis, whose files have one class column: a text is listed once for each of its categories."""
    rows, labels = listed_by_label(experiment.corpus.train, experiment.categories)
    test_rows, truth = listed_by_label(experiment.corpus.test, experiment.categories)
    return Outcome(truth, learner().fit(train[rows], labels).predict(test[test_rows]))


def _one_against_rest(experiment: Experiment, learner: Callable[[], Any], train: Any, test: Any) -> Outcome:
    categories = experiment.scored()

    def membership(documents: list[Document]) -> np.ndarray:
        return np.array([[category in document.labels for category in categories] for document in documents])

    members, model = membership(experiment.corpus.train), learner()
    if isinstance(model, ConceptClassifier):
        chosen = model.fit(train, [np.compress(row, categories).tolist() for row in members]).predict(test)
        predicted = membership([Document("", tuple(labels)) for labels in chosen])
    else:
        predicted = np.column_stack([model.fit(train, column).predict(test) for column in members.T])
    return Outcome(membership(experiment.corpus.test), predicted)
