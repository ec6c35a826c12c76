"""One table made ready for the stages: its training set, and its views."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sortal.estimator.entries import Entries, rules_of
from sortal.estimator.labels import Labels
from sortal.estimator.sample import Sample
from sortal.estimator.settings import Settings
from sortal.estimator.spreading import Neighbourhood
from sortal.estimator.training import TrainingSet
from sortal.inference.rules import Rules
from sortal.inference.tree import Tree
from sortal.kernels import side_by_side
from sortal.text.strings import Strings
from sortal.views.base import View
from sortal.views.concepts import ConceptView
from sortal.views.cues import CueView
from sortal.views.knowledge import Knowledge
from sortal.views.meanings import MeaningView
from sortal.views.pairs import PairView
from sortal.views.pool import Pool
from sortal.views.sentences import SentenceView, directions_of
from sortal.views.stems import StemView
from sortal.views.terms import Terms

if TYPE_CHECKING:
    from sortal.vectors.encoder import Encoder

_ONLY_QUOTED = 30.0  # a penalty under which a clause gives no category, though `because` can still quote it


@dataclass
class Problem:
    """The parts that a model is folded from have names; the stages know only `views`."""

    labels: Labels
    sample: Sample
    training: TrainingSet
    rules: Rules | None
    terms: Terms
    cues: CueView
    pairs: PairView
    word_views: list[View]
    encoder: "Encoder | None"
    sentences: SentenceView | None
    settings: Settings
    random: np.random.Generator

    @classmethod
    def of(
        cls,
        texts: Strings,
        labels: Labels,
        other: Any,
        knowledge: Knowledge,
        encoder: "Encoder | None",
        settings: Settings,
        random: np.random.Generator,
        n_jobs: int | None = None,
    ) -> "Problem":
        entries, rules = (
            Entries.of(labels, other, knowledge.thesaurus),
            rules_of(labels, knowledge.thesaurus, knowledge.language),
        )
        entries.check(labels)
        sample = Sample.of(texts, labels, random, encoder is not None)
        are_long = 2 * (np.diff(sample.texts.offsets) > settings.longest_answer).sum() > len(sample.texts)
        clauses = settings.clause_penalty is not None and not are_long
        settings = replace(settings, clause_penalty=_ONLY_QUOTED) if are_long else settings
        training = TrainingSet.of(sample, entries, rules, Tree(labels.categories), labels.multi_label, clauses)
        n_rows, passages = len(training.texts), training.passages
        # A clause is no second witness of its text's words.
        support = np.full(n_rows + len(labels.categories), 1.5, np.float32)
        support[: len(passages.strings)] = 0
        support[passages.offsets[:-1]] = np.where(sample.weights > 0, 1.5, 1)
        pool = Pool.of(Strings.concatenate([training.texts, Strings.of(entries.texts)]), support, knowledge, n_jobs)
        terms = Terms(pool, knowledge, n_rows)
        cues, pairs, *others = side_by_side(
            n_jobs,
            lambda: CueView(terms, pool.counts[n_rows:], entries.concepts),
            *(partial(view, terms) for view in (PairView, MeaningView, StemView, ConceptView)),
        )
        sentences = None
        if encoder:
            from sortal.vectors.library import Library

            details = [[*own, *examples] for own, examples in zip(entries.descriptions, entries.examples, strict=True)]
            vectors = encoder.encode(pool.signatures.removed_from(training.texts), n_jobs)
            library = Library.of(encoder) if settings.library else None
            sentences = SentenceView(vectors, directions_of(entries.names, details, encoder, library), encoder.is_ours)
        views = [cues, pairs, *others]
        return cls(labels, sample, training, rules, terms, cues, pairs, views, encoder, sentences, settings, random)

    @property
    def views(self) -> list[View]:
        return [*self.word_views, self.sentences] if self.sentences else self.word_views

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        return Neighbourhood.of(self.views, self.settings, self.random)
