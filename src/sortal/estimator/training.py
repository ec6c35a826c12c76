"""One fit's rows: the sample's texts, perhaps their clauses, and the codebook's examples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sortal.estimator.entries import Entries
from sortal.estimator.sample import Sample
from sortal.inference.rules import Rules
from sortal.inference.tree import Tree
from sortal.text.clauses import Passages
from sortal.text.strings import Strings

FOLDS = 5
_ENOUGH_HELD_OUT = 600


@dataclass(frozen=True)
class TrainingSet:
    """The first rows are `passages`, and the rest are examples."""

    texts: Strings
    passages: Passages
    targets: np.ndarray  # float32 (n_rows, n_categories): the labels
    choices: np.ndarray  # bool, alike: the categories among which a row has one, as a parent's label says
    weights: np.ndarray  # float32 (n_rows,): how much each label counts; 0 for a row without one
    tested: np.ndarray  # the rows whose labels say how good a fit is: neither examples nor those that a rule gave
    picked: np.ndarray  # the rows that were labelled for being doubtful, and would mislead calibration
    named: np.ndarray  # bool (n_categories,): whether the codebook says anything of each
    described: np.ndarray  # and whether that is more than its name
    tree: Tree
    other: int
    multi_label: bool

    @classmethod
    def of(
        cls,
        sample: Sample,
        entries: Entries,
        rules: Rules | None,
        tree: Tree,
        multi_label: bool,
        clauses: bool,
    ) -> "TrainingSet":
        examples, named = entries.examples, np.array(list(map(bool, entries.texts)))
        described = np.array([bool(own or more) for own, more in zip(entries.descriptions, examples, strict=True)])
        passages = Passages.of(sample.texts) if multi_label and clauses else Passages.whole(sample.texts)
        texts = Strings.concatenate([passages.strings, Strings.of(text for own in examples for text in own)])
        wholes, n_passages, k = passages.offsets[:-1], len(passages.strings), len(examples)
        targets, choices = np.zeros((len(texts), k), np.float32), np.zeros((len(texts), k), bool)
        weights = (np.arange(len(texts)) >= n_passages).astype(np.float32)
        targets[wholes], choices[wholes], weights[wholes] = sample.targets, sample.parents, sample.weights
        targets[np.arange(n_passages, len(texts)), np.repeat(np.arange(k), list(map(len, examples)))] = 1
        tested = wholes[(sample.weights > 0) & ~sample.parents.any(1)]
        picked = wholes[sample.picked]
        if rules:
            found = rules.find(passages.strings)
            free = (passages.is_clause & (sample.weights == 0)[passages.owners])[found.texts]
            np.logical_or.at(choices, found.texts[free], rules.allowed(k)[found.rules[free]])
            weights[found.texts[free]] = 1
        return cls(
            texts,
            passages,
            targets,
            choices,
            weights,
            tested,
            picked,
            named,
            described,
            tree,
            entries.other,
            multi_label,
        )

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self.weights))

    @property
    def known(self) -> np.ndarray:
        return self.weights > 0

    @cached_property
    def folds(self) -> np.ndarray:
        """Each row's fold, or -1. The tested texts are dealt out by category, and their clauses go with them."""
        folds = np.full(len(self.weights), -1)
        dealt = self.tested[np.argsort(self.targets[self.tested].argmax(1), kind="stable")]
        folds[dealt] = np.arange(len(dealt)) % FOLDS
        folds[: len(self.passages.strings)] = folds[self.passages.offsets[:-1]][self.passages.owners]
        return folds

    def folds_needed(self, every: bool) -> range:
        """The folds that hold out enough to measure with, or `every` one."""
        enough = FOLDS if every else round(_ENOUGH_HELD_OUT * FOLDS / max(len(self.tested), 1)) or 1
        return range(min(FOLDS, len(self.tested), enough))

    def with_choices_made(self, scores: np.ndarray) -> "TrainingSet":
        """Each choice shared out by these scores."""
        rows, targets = np.flatnonzero(self.choices.any(1)), self.targets.copy()
        own = np.where(self.choices[rows], scores[rows], -np.inf)
        odds = np.exp(2 * (own - own.max(1, keepdims=True)))
        targets[rows] += odds if self.multi_label else odds / odds.sum(1, keepdims=True)
        return replace(self, targets=targets.clip(0, 1))

    def with_one_category_each(self) -> "TrainingSet":
        """Several labels as shares of one, and none as the catch-all, which is added if there is none."""
        added, other = ((0, 0), (0, self.other < 0)), self.other if self.other >= 0 else self.targets.shape[1]
        targets, choices = np.pad(self.targets, added), np.pad(self.choices, added)
        targets[self.known & ~targets.any(1) & ~choices.any(1), other] = 1
        targets /= targets.sum(1, keepdims=True).clip(1)
        return replace(
            self,
            targets=targets,
            choices=choices,
            other=other,
            named=np.pad(self.named, added[1]),
            multi_label=False,
            tree=Tree(range(targets.shape[1])),
        )
