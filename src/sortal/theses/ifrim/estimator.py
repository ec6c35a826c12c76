"""`LatentConceptClassifier`: from texts to features, through EM, to a folded model."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_random_state

from sortal.errors import InputError
from sortal.estimator.base import FoldedClassifier, HeldOut
from sortal.estimator.entries import Entries
from sortal.estimator.labels import Labels
from sortal.inference import Model
from sortal.inference.meanings import Meanings
from sortal.inference.review import non_answer_entries
from sortal.inference.table import FoldedTable, quantise
from sortal.matrices import heaviest, one_hot, presence, scaled, scaled_columns, with_data
from sortal.text.languages import language_code
from sortal.text.strings import Strings
from sortal.thesaurus import Concept, Thesaurus
from sortal.theses.ifrim import start
from sortal.theses.ifrim.em import Problem, Tables
from sortal.theses.ifrim.vocabulary import Vocabulary
from sortal.theses.selection import select_features

_CHOICES = {"init": ("similarity", "random"), "selection": ("mutual_information", "frequency")}
EM_ROUNDS = 5
_FOLDS = 5
# Without a prior, EM ends in unsmoothed naive Bayes. These are its counts: per concept, and per topic and feature.
_CONCEPT_PRIOR, _TOPIC_PRIOR = 5, 2
# All unlabelled texts together weigh as this many labelled ones per topic: few while EM may still move them, or
# topics drift toward the texts' own clusters; and more once their topics are guessed and fixed.
UNLABELLED_WORTH, _GUESSED_WORTH = 3, 10
_WIDER = 4


class _Learned(NamedTuple):
    features: np.ndarray  # columns of the vocabulary
    concepts: list[Concept | str]
    tables: Tables
    log_topics: np.ndarray
    objectives: list[float]


class LatentConceptClassifier(FoldedClassifier):
    """Naive Bayes with a thesaurus's concepts as a hidden layer between topics and words (Ifrim, 2005).

    A topic chooses a concept, which chooses a word: P(f|t) = sum_c P(f|c) P(c|t). Unlabelled texts join the EM.

    Parameters
    ----------
    n_features : int or None
        How many stems and phrases to keep. None keeps all.
    pos : bool
        Whether a feature is a word with its part of speech (LatentMPoS). English only.
    init : "similarity" or "random"
        With "similarity", the tables start from, and are held near, the similarity of contexts.
    selection : "mutual_information" or "frequency"
    max_iter : int
        Rounds of EM. With 0, the model is its initialisation.
    categories : list or dict, optional
        A description counts as one more example, and so does the name of a category that has no other.
    thesaurus : "wordnet", a path, a Thesaurus, a list of these, or None
        With None, each word is its own concept, which leaves naive Bayes.
    language : str
    n_jobs : int, optional
        Threads for predicting; all cores by default.
    random_state : int, RandomState or None

    Attributes
    ----------
    features_ : list of str
    concepts_ : list of Concept or str
        A feature that is not in the thesaurus is its own concept.
    feature_given_concept_ : sparse array of shape (n_features, n_concepts)
    concept_given_topic_ : ndarray of shape (n_concepts, n_categories)
    objectives_ : list of float
        The log posterior at the start and after each round.

    Examples
    --------
    >>> model = LatentConceptClassifier().fit(["oil and petrol", "wheat and corn"], ["fuel", "grain"])
    >>> model.predict(["cheap oils"]).tolist()
    ['fuel']
    """

    def __init__(
        self,
        n_features: int | None = 500,
        *,
        pos: bool = False,
        init: str = "similarity",
        selection: str = "mutual_information",
        max_iter: int = EM_ROUNDS,
        categories: Any = None,
        thesaurus: Any = "wordnet",
        language: str = "en",
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_features = n_features
        self.pos = pos
        self.init = init
        self.selection = selection
        self.max_iter = max_iter
        self.categories = categories
        self.thesaurus = thesaurus
        self.language = language
        self.n_jobs = n_jobs
        self.random_state = random_state

    def top_concepts(self, n: int = 10) -> dict[Any, list[tuple[Concept | str, float]]]:
        """For each category, the concepts that most set it apart from the others, each with P(concept|category)."""
        self._check_tables()
        table = self.concept_given_topic_
        order = np.argsort(-table * np.log(table / table.mean(axis=1, keepdims=True)), axis=0, kind="stable")[:n]
        return {
            category: [(self.concepts_[row], float(table[row, topic])) for row in order[:, topic]]
            for topic, category in enumerate(self.model_.categories)
        }

    def top_words(self, concept: Concept | str, n: int = 10) -> list[tuple[str, float]]:
        """The features that express one of `concepts_`, or the concept with this id, each with P(feature|concept)."""
        self._check_tables()
        ids = [getattr(each, "id", each) for each in self.concepts_]
        if (id := getattr(concept, "id", concept)) not in ids:
            raise InputError(f"No feature of this model has the sense {concept!r}. Choose one of its concepts_.")
        column = self.feature_given_concept_[:, [ids.index(id)]].tocoo()
        return [(self.features_[column.row[at]], float(column.data[at])) for at in np.argsort(-column.data)[:n]]

    def _check_tables(self) -> None:
        if self.model_ and not hasattr(self, "concepts_"):
            raise InputError(
                "A model file keeps each word's weights, but not the latent tables. Fit again to see them."
            )

    def _check_options(self, labels: Labels) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"Unknown {name} {getattr(self, name)!r}. Choose from: {', '.join(choices)}.")
        if self.n_features is not None and not (isinstance(self.n_features, int | np.integer) and self.n_features >= 1):
            raise InputError(f"n_features is {self.n_features!r}. Give a whole number from 1, or None for all.")
        if not (isinstance(self.max_iter, int | np.integer) and self.max_iter >= 0):
            raise InputError(f"max_iter is {self.max_iter!r}. Give a whole number from 0.")
        if self.pos and language_code(self.language) != "en":
            raise InputError(f"The tagger knows only English, not {self.language!r}. Use the model without tags.")
        if labels.multi_label:
            raise InputError("The latent model gives a text one category. For several, use the default classifier.")

    def _fit(self, texts: Strings, labels: Labels, hold_out: bool) -> tuple[Model, HeldOut]:
        self._check_options(labels)
        language, random = language_code(self.language), check_random_state(self.random_state)
        thesaurus = None if self.thesaurus is None else Thesaurus.open(self.thesaurus, language)
        topics = labels.indices()
        sizes = np.bincount(topics[topics >= 0], minlength=len(labels.categories))
        described = np.flatnonzero(
            (sizes == 0) | [bool(e.description or e.examples or e.concept) for e in labels.entries]
        )
        names = Strings.of(Entries.of(labels, None, thesaurus).texts).take(described)
        vocabulary = Vocabulary(Strings.concatenate([texts, names]), thesaurus, language, self.pos)
        topics = np.append(topics, described)
        taught = np.bincount(topics[topics >= 0], vocabulary.counts.sum(axis=1)[topics >= 0])
        if not taught.all():
            raise InputError(
                f"The category {labels.categories[taught.argmin()]!r} has no word to learn from: "
                "numbers and function words do not count. Label a text with it, or describe it."
            )

        def learned_from(rows: np.ndarray) -> _Learned:
            return self._learn(vocabulary, vocabulary.counts[rows], topics[rows], random)

        learned = learned_from(np.arange(len(topics)))
        self.features_ = vocabulary.names(learned.features)
        self.concepts_, self.objectives_ = learned.concepts, learned.objectives
        self.feature_given_concept_, self.concept_given_topic_ = learned.tables

        # Rows are dealt out by category, and a category's only example stays in every fold's training.
        folds = np.full(len(topics), -1)
        folds[np.argsort(topics[: len(texts)], kind="stable")] = np.arange(len(texts)) % _FOLDS
        folds[np.isin(topics, np.flatnonzero(np.bincount(topics[topics >= 0]) == 1))] = -1
        folds[topics < 0] = -1
        scores = np.zeros((np.count_nonzero(folds >= 0), len(labels.categories)), np.float32)
        places = np.where((folds >= 0) & hold_out, np.cumsum(folds >= 0) - 1, -1)
        for fold in np.unique(folds[places >= 0]):
            rows, without = np.flatnonzero(folds == fold), learned_from(np.flatnonzero(folds != fold))
            scores[places[rows]] = _folded(without, vocabulary, labels).scores(texts.take(rows), self.n_jobs)
        return _folded(learned, vocabulary, labels), HeldOut(places[: len(texts)], scores)

    def _learn(self, vocabulary: Vocabulary, counts: sp.csr_array, topics: np.ndarray, random: Any) -> _Learned:
        # A word of one unlabelled text teaches nothing, and may be private.
        holders = presence(counts).T @ np.where(topics >= 0, 2, 1)
        counts, guessed = scaled_columns(counts, holders >= 2), topics
        counts.eliminate_zeros()
        if (topics < 0).any():
            # A few labels say little about most words, so a wider model first guesses the other texts' topics.
            frequent = select_features(counts, self.n_features and _WIDER * self.n_features, "frequency")
            wide = self._run_em(vocabulary, frequent, counts[:, frequent], topics, topics, random)
            scores = counts[:, frequent] @ np.log(wide.tables.emissions()) + wide.log_topics
            guessed = np.where((topics < 0) & (counts[:, frequent].sum(axis=1) > 0), scores.argmax(axis=1), topics)
        features = select_features(counts, self.n_features, self.selection, guessed)
        return self._run_em(vocabulary, features, counts[:, features], topics, guessed, random)

    def _run_em(
        self,
        vocabulary: Vocabulary,
        features: np.ndarray,
        counts: sp.csr_array,
        topics: np.ndarray,
        guessed: np.ndarray,
        random: Any,
    ) -> _Learned:
        """`guessed` is `topics` with more filled in. EM estimates the topic of a text that has -1 in both."""
        members, thesaurus = one_hot(guessed, topics.max() + 1), vocabulary.thesaurus
        pruned, sizes = start.Pruned.of(vocabulary.senses(features)), members.sum(axis=0)
        leanings = np.zeros((len(pruned.indices), len(sizes)))
        if self.init == "similarity" and thesaurus and len(pruned.indices):
            pruned, leanings = start.by_similarity(pruned, vocabulary.spellings(features), thesaurus, counts, members)
        counts = with_data(counts, 1 + np.log(counts.data))  # a word that a text repeats is not so many witnesses
        believed = pruned.tables(counts.sum(axis=0), leanings)
        prior = Tables(_CONCEPT_PRIOR * believed.features, _TOPIC_PRIOR * len(features) * believed.concepts)
        per_topic = len(sizes) / max(int((topics < 0).sum()), 1)
        weighted = scaled(members, np.where(topics < 0, min(1, _GUESSED_WORTH * per_topic), 1))
        problem = Problem(
            counts=(counts.T @ weighted).toarray(),
            log_topics=np.log(sizes / sizes.sum()),
            prior=prior,
            unlabelled=counts[guessed < 0],
            discount=min(1, UNLABELLED_WORTH * per_topic),
        )

        tables = believed if self.init == "similarity" else start.at_random(believed, random)
        objectives = [problem.objective(tables)]
        for _ in range(self.max_iter):
            tables = problem.step(tables)
            objectives.append(problem.objective(tables))
        own = vocabulary.names(features[np.diff(pruned.senses.indptr) == 0])
        concepts = [*(map(thesaurus.concept, pruned.indices.tolist()) if thesaurus else ()), *own]
        return _Learned(features, concepts, tables, problem.log_topics, objectives)


def _folded(learned: _Learned, vocabulary: Vocabulary, labels: Labels) -> Model:
    """The tables as one weight per feature and category, and each feature's likeliest sense."""
    logs = np.log(learned.tables.emissions())
    entries = np.concatenate([vocabulary.entries(learned.features), non_answer_entries()])
    offsets = np.stack([learned.log_topics, learned.log_topics / 100])  # no known word: no confidence
    table = FoldedTable(
        entries, *quantise(logs - logs.mean(axis=1, keepdims=True)), offsets, np.zeros(0), tagged=vocabulary.tagged
    )
    likeliest, _ = heaviest(scaled_columns(learned.tables.features, learned.tables.concepts.sum(axis=1)))
    senses = np.array([each.index if isinstance(each, Concept) else -1 for each in learned.concepts])[likeliest]
    return Model(labels.categories, table, Meanings.of(vocabulary.thesaurus, senses), method="latent")
