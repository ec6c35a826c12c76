"""The labelled rows as a check on the sorted ones, if they look like a random sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sortal.codebook import leaves_of
from sortal.errors import SortalError
from sortal.evaluation.intervals import wilson
from sortal.evaluation.shares import Guesses, differ, is_too_even
from sortal.reports.summaries.coding import NO_CATEGORY, split_names
from sortal.reports.summaries.groups import commonest_spellings
from sortal.reports.summaries.sheet import SortedSheet
from sortal.tables.label_cells import label_key

FEWEST_LABELS = 30
_MOST_LABELS, _LONGEST_TEXT = 2_000, 2_000
_OTHERS = 1_500  # unlabelled rows to guess again: more would hardly narrow a range
_MOST_GROUPS = 50  # of a grouping, to look for labels in
_ADVICE = "For corrected shares with ranges, label about 100 rows picked at random."


@dataclass(frozen=True)
class Sample:
    """`truth` is (n_labelled, n_categories). `others` are some or all of the unlabelled rows."""

    truth: np.ndarray
    labelled: Guesses
    others: Guesses


def check_labels(sheet: SortedSheet, estimator: Any = None, is_random: bool = True) -> tuple[Sample | None, str]:
    """The sample, if the labels can serve as one, and a sentence or two on how far the figures can be trusted.

    `estimator` is the unfitted classifier to guess with. `is_random` is False if the labels are known not to be.
    """
    is_counted = sheet.is_counted if sheet.weights is None else sheet.is_counted & (sheet.weights > 0)
    labelled, others = (np.flatnonzero(is_counted & (sheet.is_labelled == each)) for each in (True, False))
    as_sorted = "so the figures count the rows as they were sorted, mistakes included, and no range is given."
    if sheet.guessed is None or not len(others):
        return None, "The categories are the table's own labels, so the counts are exact."
    if not len(labelled):
        return None, f"No row has a label to check the sorting against, {as_sorted} {_ADVICE}"
    if len(labelled) < FEWEST_LABELS:
        return None, f"Too few rows have a label to check the sorting against ({len(labelled)}), {as_sorted} {_ADVICE}"

    random, count = np.random.default_rng(0), len(labelled)
    is_top = bool(labelled[-1] < others[0])
    sample, flaw = None, _plain_flaw(sheet, labelled, others) if is_random else "they were chosen for being hard"
    if not flaw:
        sample = _guessed(sheet, random.permutation(labelled)[:_MOST_LABELS], random.permutation(others), estimator)
        flaw = _flaw_in_guesses(sample)
    if flaw:
        return None, f"The {count:,} labelled rows are no random sample ({flaw}), {as_sorted} {_ADVICE}"
    condition = "They are the first rows, so this holds only if the order of the rows is as good as random."
    return sample, (
        f"Shares are corrected for sorting mistakes by the {count:,} labelled rows, which look like a random sample. "
        f"About 95 in 100 ranges hold the share that labelling every row would give. {condition * is_top}"
    ).strip()


def _truth(sheet: SortedSheet, rows: np.ndarray) -> tuple[list[list[str]], np.ndarray]:
    named = [sheet.coding.named[answer] for answer in sheet.coding.answers[rows]]
    return named, sheet.coding.members(named)


def _plain_flaw(sheet: SortedSheet, labelled: np.ndarray, others: np.ndarray) -> str:
    """What shows without reading the texts."""
    labelled, others = (rows[:: len(rows) // 20_000 + 1] for rows in (labelled, others))
    is_leaf = ~np.isin(np.arange(len(sheet.coding.categories)), sheet.coding.parents)
    if is_too_even(_truth(sheet, labelled[:_MOST_LABELS])[1][:, is_leaf]):
        return "each category has about as many"
    for grouping in sheet.groupings:
        # Many groups, such as days, are taken in runs.
        runs = np.eye(min(len(grouping.names), _MOST_GROUPS))
        if differ(*(runs[grouping.rows[rows] * len(runs) // len(grouping.names)] for rows in (labelled, others))):
            return f"they are spread unevenly over {grouping.column}"
    return ""


def _flaw_in_guesses(sample: Sample) -> str:
    chances = sample.labelled.chances, sample.others.chances
    if differ(*chances):
        return "they are about other things than the rest"
    if differ(*(each.max(1, keepdims=True) for each in chances)):
        return "they are harder or easier to sort than the rest"
    return ""


def _guessed(sheet: SortedSheet, labelled: np.ndarray, others: np.ndarray, estimator: Any) -> Sample:
    named, truth = _truth(sheet, labelled)
    others = others[: max(_OTHERS, 2 * len(labelled))]
    rows = np.append(labelled, others)
    chances = _own_guesses(sheet, rows, truth)
    if chances is None:
        chances = _new_guesses(sheet, rows, named, estimator)
    guesses = Guesses(rows, chances, np.ones(len(rows)) if sheet.weights is None else sheet.weights[rows])
    return Sample(truth, *(guesses.among(sheet.is_labelled[rows] == each) for each in (True, False)))


def _own_guesses(sheet: SortedSheet, rows: np.ndarray, truth: np.ndarray) -> np.ndarray | None:
    """The column `predicted`, unless it agrees with the labels so often that it must have seen them."""
    assert sheet.guessed is not None
    coding = sheet.coding
    cells = split_names(
        sheet.guessed.gather(rows).fill_null(""), coding.separator, set(map(label_key, coding.categories))
    )
    typed = list({name for names in cells for name in names})
    spelt = commonest_spellings(typed + coding.categories, [0] * len(typed) + [1] * len(coding.categories))
    spelling = dict(zip(typed, spelt, strict=False))
    chances = coding.members([[spelling[name] for name in names] or [NO_CATEGORY] for names in cells])
    agreement = (chances[: len(truth)] == truth).all(1).mean()
    claimed = 1 if sheet.confidence is None else sheet.confidence[rows[len(truth) :]].mean()
    return chances if agreement < 1 and wilson(agreement, len(truth))[0] <= claimed else None


def _new_guesses(sheet: SortedSheet, rows: np.ndarray, named: list[list[str]], estimator: Any) -> np.ndarray:
    """Guesses from new fits. Where there can be none, zeros leave the labels to speak alone."""
    from sklearn.base import clone

    from sortal.estimator.concept import ConceptClassifier
    from sortal.evaluation.guessing import cross_fitted_chances

    coding = sheet.coding
    nothing = np.zeros((len(rows), len(coding.categories)))
    if sheet.texts is None:
        return nothing
    themes = [name for name, is_theme in zip(coding.categories, coding.is_theme, strict=True) if is_theme]
    labels: list[Any] = [[name for name in names if name != NO_CATEGORY] for names in named]
    if not coding.separator:
        labels = [names[0] if names else None for names in labels]
    if estimator is None:
        estimator = ConceptClassifier(leaves_of(themes), multi_label=bool(coding.separator))
    texts = sheet.texts.gather(rows).str.head(_LONGEST_TEXT).to_list()
    for categories in (estimator.categories, None):  # a name such as "T2" means nothing to a fit with no label of it
        try:
            chances, names = cross_fitted_chances(clone(estimator).set_params(categories=categories), texts, labels)
        except SortalError:
            continue
        return (chances @ coding.members([[str(name)] for name in names])).clip(0, 1)
    return nothing
