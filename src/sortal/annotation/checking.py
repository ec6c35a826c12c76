"""How good the classifier is, and whether labels still help, by cross-validation on the random sample."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sortal.annotation.categories import Categories, is_within
from sortal.annotation.codes import members_of
from sortal.annotation.fitting import Recipe, Snapshot, guess
from sortal.annotation.journal import Names
from sortal.annotation.labels import Source
from sortal.codebook import levels_of
from sortal.evaluation.scores import Estimate, Scores, proportion
from sortal.progress import track
from sortal.tables.header import name_key

FEWEST_TESTED = 10
_FOLDS = 3
_MOST_TESTED, _MOST_LABELLED, _MOST_UNLABELLED = 1_000, 3_000, 1_000  # these bound the time on a large table
_SMALL_GAIN, _FEWEST_FOR_A_HINT = 0.05, 50


class CategoryCheck(NamedTuple):
    """Of the tested rows that a category `has`, some were `found`; others were `wrongly_given` to it."""

    name: str
    has: int
    found: int
    wrongly_given: int
    f1: Estimate
    mistaken_for: str | None


class Check(NamedTuple):
    """accuracy : the share of tested rows that get exactly their label
    top_level : in a tree, the same for the top level alone
    curve : the accuracy with the first half of the labels and with all, each with their number
    gain : what the second half added
    """

    revision: int
    tested: int
    accuracy: Estimate
    top_level: Estimate | None
    curve: list[tuple[int, Estimate]]
    gain: Estimate
    categories: list[CategoryCheck]  # weakest first
    untested: list[str]

    @property
    def labels_help(self) -> str:
        """A plain yes or no only if the gain's whole range says so."""
        if self.gain.high < _SMALL_GAIN:
            return "no"
        if self.gain.low > 0:
            return "yes"
        if self.tested < _FEWEST_FOR_A_HINT:
            return "unknown"
        return "probably" if self.gain.value > _SMALL_GAIN / 2 else "probably not"


def check(
    call: Callable[..., Any], recipe: Recipe, texts: pl.Series, snapshot: Snapshot, groups: np.ndarray, sample: Any
) -> Check:
    """`call` runs a fit. `groups` has one number for all copies of a text, and `sample` the rows to test."""
    sample, cells = sample[:_MOST_TESTED], snapshot.cells(bool(recipe.separator))
    # An accepted answer came from a model that had seen the tested labels, and would pass them on.
    is_taught = np.array([cell is not None for cell in cells]) & (snapshot.rows["source"] != Source.ACCEPTED)
    rest = np.random.default_rng(recipe.seed).permutation(np.setdiff1d(np.arange(len(texts)), sample))
    rows = np.concatenate([sample, rest[is_taught[rest]][:_MOST_LABELLED], rest[~is_taught[rest]][:_MOST_UNLABELLED]])
    taught = np.random.default_rng(recipe.seed).permutation(rows[is_taught[rows]])
    taught = taught[np.argsort(snapshot.rows["step"][taught], kind="stable")]
    folds = np.unique(groups[sample], return_inverse=True)[1] % _FOLDS
    sizes = [len(taught) // 2, len(taught)]
    blind = snapshot.part(rows)._replace(categories=_without_examples(snapshot.categories, texts.gather(sample)))
    guesses: dict[int, dict[int, Names]] = {size: {} for size in sizes}

    trials = [(size, fold) for size in reversed(sizes) for fold in np.unique(folds)]
    for size, fold in track(trials, "Testing on the random rows", len(trials)):
        asked, known = np.flatnonzero(folds == fold), taught[:size]
        kept = set(known[~np.isin(groups[known], groups[sample[asked]])].tolist())
        shown = [cells[row] if row in kept else None for row in rows.tolist()]
        given = call(guess, recipe, blind, texts.gather(rows), shown, asked)
        guesses[size].update(zip(asked.tolist(), given, strict=True))

    truth = [snapshot.names[code] or () for code in snapshot.rows["code"][sample]]
    earlier, latest = ([_as_fine_as(true, guesses[size][at]) for at, true in enumerate(truth)] for size in sizes)
    return _summed_up(snapshot, truth, earlier, latest, groups[sample], sizes)


def _summed_up(
    snapshot: Snapshot, truth: list[Names], earlier: list[Names], latest: list[Names], groups: Any, sizes: list[int]
) -> Check:
    paths, leaves = snapshot.categories.paths, snapshot.categories.leaves

    def scored(true: Sequence[Names], given: Sequence[Names]) -> Scores:
        return Scores.of(members_of(true, paths), members_of(given, paths), groups)

    half, whole = scored(truth, earlier), scored(truth, latest)
    tops = [[tuple({levels_of(name)[0] for name in names}) for names in each] for each in (truth, latest)]
    categories = [
        _category_check(name, scores.f1, truth, latest)
        for name, scores in zip(paths, whole.categories, strict=True)
        if scores.texts or scores.precision is not None
    ]
    categories.sort(key=lambda each: (each.f1.high, each.f1.value))  # one miss in one row shows little
    tested = {each.name for each in categories}
    return Check(
        snapshot.revision,
        len(truth),
        whole.accuracy,
        scored(*tops).accuracy if len(leaves) < len(paths) else None,
        list(zip(sizes, [half.accuracy, whole.accuracy], strict=True)),
        _gain(half.right, whole.right),
        categories,
        [name for name in leaves if name not in tested],
    )


def _without_examples(categories: Categories, tested: pl.Series) -> Categories:
    """A tested text that is also a category's example would give its answer away."""
    keys = set(map(name_key, tested))
    entries = {
        number: replace(entry, examples=[each for each in entry.examples if name_key(each) not in keys])
        for number, entry in categories.entries.items()
    }
    return replace(categories, entries=entries)


def _as_fine_as(truth: Names, given: Names) -> Names:
    """Where a person chose only a parent, any category under it counts as that parent."""
    return tuple({next((true for true in truth if is_within(name, true)), name): None for name in given})


def _category_check(name: str, f1: Estimate, truth: list[Names], given: list[Names]) -> CategoryCheck:
    own = [(true, guessed) for true, guessed in zip(truth, given, strict=True) if name in true]
    found = sum(name in guessed for _, guessed in own)
    instead = Counter(other for true, guessed in own if name not in guessed for other in guessed if other not in true)
    wrongly_given = sum(name in guessed for guessed in given) - found
    return CategoryCheck(name, len(own), found, wrongly_given, f1, max(instead, key=instead.__getitem__, default=None))


def _gain(before: np.ndarray, after: np.ndarray) -> Estimate:
    """The difference of two shares on the same rows, with a 95 % range from those of the rows won and the rows lost."""
    won, lost = (proportion(changed.mean(), len(before)) for changed in (after & ~before, before & ~after))
    gain, both = won.value - lost.value, won.value * lost.value
    correlation = -np.sqrt(both / ((1 - won.value) * (1 - lost.value))) if both else 0.0

    def reach(first: float, second: float) -> float:
        return float(np.sqrt(first**2 + second**2 - 2 * correlation * first * second))

    below, above = (
        reach(won.value - won.low, lost.high - lost.value),
        reach(won.high - won.value, lost.value - lost.low),
    )
    return Estimate(gain, gain - below, gain + above)
