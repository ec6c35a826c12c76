"""From texts to a codebook of their themes."""

from dataclasses import replace
from functools import partial
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sortal import limits
from sortal.codebook import Category, Codebook, as_codebook, levels_of
from sortal.discovery.clusters import Neighbourhood, margins_of, members_of, renumbered
from sortal.discovery.corpus import Corpus
from sortal.discovery.descriptions import descriptions, examples
from sortal.discovery.gaps import lacking
from sortal.discovery.names import Namer
from sortal.discovery.parents import parents_of
from sortal.discovery.sample import Sample
from sortal.errors import InputError, LimitError
from sortal.estimator.teacher import BUDGET, check_budget
from sortal.progress import log
from sortal.tables.header import name_key
from sortal.text.languages import language_code
from sortal.text.recognition import language_of
from sortal.text.strings import as_texts
from sortal.vectors.encoder import open_encoder
from sortal.vectors.library import Library

_FEWEST_TEXTS = 10
_SHOWN = 20  # texts, to a teacher


def discover(
    texts: Any,
    n: int | None = None,
    known: Any = None,
    *,
    language: str = "auto",
    encoder: Any = "auto",
    teacher: Any = None,
    budget: int = BUDGET,
) -> Codebook:
    """The themes of `texts`, largest first, as a codebook for `ConceptClassifier`.

    Each has a name, a description, examples and a size; if they are many, kindred ones share a parent. The same texts
    give the same themes, in whatever order they come.

    Parameters
    ----------
    texts : a list or a column of strings
    n : int, optional
        How many themes to find. By default, as many as stand apart.
    known : Codebook, or anything that `ConceptClassifier` takes as categories, optional
        Return only the themes that these lack, which may be none.
    language, encoder
        As for `ConceptClassifier`.
    teacher : Teacher, optional
        A language model that rewrites the names and descriptions.
    budget : int
        The most texts that the teacher is shown.
    """
    check_budget(budget)
    reword = partial(_reworded, teacher, budget) if teacher else None
    known, sample = as_codebook(known), Sample.of(as_texts(texts))
    _check(sample, n)
    language = language_of(sample.texts) if language == "auto" else language_code(language)
    encoder = open_encoder(encoder, language)
    library = Library.open() if encoder and encoder.is_ours else None
    # Sums that are split among threads differ in their last digits, and so could the themes.
    with threadpool_limits(1, "blas"):
        namer = Namer(Corpus.of(sample.texts, language, encoder), library)
        book = _new_themes(sample, namer, n, known, reword) if known else _all_themes(sample, namer, n, reword)
    if sample.silent:
        log.info(f'Left out {sample.silent:,} of the texts, which are empty or say no more than "n/a".')
    return book


def _check(sample: Sample, n: Any) -> None:
    if n is not None and (not isinstance(n, Integral) or isinstance(n, bool) or int(n) < 1):
        raise InputError(f"Cannot find {n!r} themes. Give a whole number of 1 or more, or leave the number to sortal.")
    if n and int(n) > limits.THEMES:
        raise LimitError(f"{n:,} themes were asked for, and the limit is {limits.THEMES}. Ask for fewer.")
    if sample.distinct < _FEWEST_TEXTS:
        raise InputError(
            f"There are too few texts to find themes in: {sample.distinct} that differ and say something, where "
            f"{_FEWEST_TEXTS} are needed. Give more texts, or name the categories yourself."
        )


def _all_themes(sample: Sample, namer: Namer, count: int | None, reword: Any) -> Codebook:
    near = Neighbourhood(namer.corpus.points)
    clusters = _largest_first(_so_many(near, count) if count else _without_twins(near, namer), sample)
    themes = _described(sample, namer, clusters, [], reword, [])
    parents = parents_of(namer, members_of(clusters).toarray(), near.lifts(clusters), [theme.name for theme in themes])
    families: dict[str, list[Category]] = {}
    for theme, parent in zip(themes, parents, strict=True):
        families.setdefault(parent or theme.name, []).append(replace(theme, parent=parent))
    return Codebook(chain(*sorted(families.values(), key=lambda family: -sum(theme.size or 0 for theme in family))))


def _new_themes(sample: Sample, namer: Namer, count: int | None, known: Codebook, reword: Any) -> Codebook:
    near = Neighbourhood(namer.corpus.points)
    found = _without_twins(near, namer)
    members = members_of(found).toarray()
    is_new = lacking(known, namer, members)
    left = is_new[found]
    if not left.any():
        return Codebook()
    clusters = np.full(len(found), -1)
    clusters[left] = _so_many(Neighbourhood(namer.corpus.points[left]), count) if count else renumbered(found[left])
    taken = [str(level) for path in known.paths for level in levels_of(path)]
    return Codebook(_described(sample, namer, _largest_first(clusters, sample), taken, reword, [*members[~is_new]]))


def _without_twins(near: Neighbourhood, namer: Namer) -> np.ndarray:
    clusters = near.themes()
    twins = namer.candidates(members_of(clusters).toarray()).twins()
    return twins[clusters] if twins.max() else clusters  # one theme alone would sort nothing


def _so_many(near: Neighbourhood, count: int) -> np.ndarray:
    clusters = near.themes(count)
    if (most := clusters.max() + 1) < count:
        raise InputError(f"The texts are too few or too alike for {count} themes. Ask for {most} at most.")
    return clusters


def _largest_first(clusters: np.ndarray, sample: Sample) -> np.ndarray:
    ranks = np.argsort(np.argsort(-(members_of(clusters) @ sample.weights), kind="stable"))
    return np.append(ranks, -1)[clusters]


def _described(
    sample: Sample, namer: Namer, clusters: np.ndarray, taken: list[str], reword: Any, covered: list[np.ndarray]
) -> list[Category]:
    corpus, members, themes = namer.corpus, members_of(clusters).toarray(), []
    margins = margins_of(corpus.points, clusters + 1)  # what the known categories cover counts as one more cluster
    names = namer.names(members, taken, covered)
    for name, description, row in zip(names, descriptions(corpus, members), members, strict=True):
        own = np.flatnonzero(row)
        typical = examples([sample.texts[place] for place in own], corpus.points[own], margins[own])
        themes.append(Category(name, description, typical, size=round(sample.weights[own].sum())))
    return reword(themes, sample, taken) if reword else themes


def _reworded(teacher: Any, budget: int, themes: list[Category], sample: Sample, taken: list[str]) -> list[Category]:
    """The teacher's names and descriptions. The examples and sizes come from the texts, and stay."""
    each = budget // len(themes)
    book = Codebook(replace(theme, examples=theme.examples[:each]) if each else theme.name for theme in themes)
    shown = sample.texts[: min(_SHOWN, budget - sum(len(theme.examples) for theme in book))]
    better = teacher.rename(book) if hasattr(teacher, "rename") else teacher.describe(book, shown)
    if len(better) != len(themes):
        raise InputError(f"The teacher gave {len(better)} themes for {len(themes)}. It must give each one, in order.")
    used = set(map(name_key, taken))
    return [
        replace(
            own,
            name=own.name if name_key(new.name) in used else new.name,
            description=new.description or own.description,
        )
        for own, new in zip(themes, better, strict=True)
    ]
