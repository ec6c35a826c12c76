"""The default classifier."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from sortal.errors import InputError
from sortal.estimator.base import Fold, FoldedClassifier
from sortal.estimator.folding import Folder
from sortal.estimator.labels import Labels
from sortal.estimator.learning import learn
from sortal.estimator.lesson import FOLDS, Lesson
from sortal.estimator.names import Names
from sortal.estimator.regression import Linear
from sortal.estimator.sample import Sample
from sortal.files import StrPath
from sortal.inference import Model
from sortal.inference.folded import EncoderPart
from sortal.inference.review import non_answer_entries
from sortal.matrices import scaled
from sortal.progress import log
from sortal.text.languages import function_words, has_stemmer, language_code
from sortal.text.strings import Strings
from sortal.text.tokens import split_words
from sortal.thesaurus import Source, Thesaurus
from sortal.vectors.static import StaticVectors
from sortal.views.cues import Cues
from sortal.views.knowledge import Knowledge
from sortal.views.pool import Pool
from sortal.views.views import Views

_LONGEST_NON_ANSWER = 24  # bytes
_UNSURE, _FEW_LABELS = 0.6, 5


class ConceptClassifier(FoldedClassifier):
    """Sort texts into categories from their names, a few labels or many, learning from unlabelled texts too.

    Parameters
    ----------
    categories : list or dict, optional
        Names, or names with descriptions. A description is a text, a `Concept`, or a list of these.
        Categories found in the labels are added.
    thesaurus : "wordnet", a path, a `Thesaurus`, a list of these as layers, or None
    language : str
        The texts' language, such as "de".
    other : optional
        The catch-all category, for texts that fit no other. A category called "other" is that by default.
    vectors : str or path, optional
        Static vectors in model2vec's format, as a folder or hub name, in place of the bundled English ones.
    encoder : str or path, optional
        A sentence encoder, as a folder or hub name, used as one more view. It is far slower.
    multi_label : bool
        Whether a text may have several categories, or none. Lists among the labels also switch it on.
    n_jobs : int, optional
        Threads to use; by default, every core. The answers do not depend on it.
    random_state : int

    Examples
    --------
    >>> model = ConceptClassifier(["animals", "vehicles"]).fit(["A dog barked", "The bus was late"])
    >>> model.predict(["two kittens", "a red lorry"]).tolist()
    ['animals', 'vehicles']
    """

    def __init__(
        self,
        categories: Iterable[Any] | Mapping[Any, Any] | None = None,
        *,
        thesaurus: Source | None = "wordnet",
        language: str = "en",
        other: Any = None,
        vectors: StrPath | None = None,
        encoder: StrPath | None = None,
        multi_label: bool = False,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.categories = categories
        self.thesaurus = thesaurus
        self.language = language
        self.other = other
        self.vectors = vectors
        self.encoder = encoder
        self.multi_label = multi_label
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, texts: Strings, labels: Labels, hold_out: bool) -> tuple[Model, Iterable[Fold]]:
        knowledge = self._knowledge()
        random = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        names = Names.of(labels, self.other, knowledge.thesaurus)
        sample = Sample.of(texts, labels, random)
        rows = Strings.concatenate([sample.texts, Strings.of(names.texts)])
        encoder = self._encoder()
        encoded = encoder.encode(rows.tolist(), self.n_jobs) if encoder else None
        # Work is shared out among threads in fixed pieces instead, so that their number changes no sum.
        with threadpool_limits(1, "blas"):
            lesson = _lesson(rows, sample, names, labels, knowledge, encoded, self.n_jobs)
            learned = learn(lesson, random, self.n_jobs, hold_out)
        _advise_on_names(labels, lesson, learned.sureness)
        short = np.flatnonzero(lesson.known & (np.diff(rows.offsets) < _LONGEST_NON_ANSWER))
        non_answers = non_answer_entries(except_for=split_words(rows.take(short)))
        blank = np.full(len(labels.categories), -float(labels.multi_label))
        blank[names.other] += 0.5 * (names.other >= 0)

        def models(linears: Iterable[Linear], whole: bool) -> Iterator[Model]:
            folder = Folder(lesson.views, knowledge, len(labels.categories), non_answers, whole)
            for linear in linears:
                part = (
                    EncoderPart(encoder.source, lesson.views.split(linear.weights)["encoder"].copy())
                    if encoder
                    else None
                )
                with threadpool_limits(1, "blas"):
                    table = folder.table(linear, blank, self.n_jobs)
                yield Model(labels.categories, table, folder.meanings, "concept", labels.multi_label, names.other, part)

        folds = np.append(lesson.folds, -1)[sample.places]
        folds[~labels.known & (folds < FOLDS)] = -1  # the copy of a labelled text should profit from that label
        held_out = (np.flatnonzero(folds == fold) for fold in learned.without)
        (model,) = models([learned.linear], whole=True)
        return model, zip(held_out, models(learned.without.values(), whole=False), strict=True)

    def _knowledge(self) -> Knowledge:
        language = language_code(self.language)
        if not function_words(language) and not has_stemmer(language):
            log.warning(
                "sortal has no stems or function words for the language %r. Is that the code you meant?", language
            )
        thesaurus = None if self.thesaurus is None else Thesaurus.open(self.thesaurus, language)
        if thesaurus is not None and language != "en" and thesaurus.layer_names == ["wordnet"]:
            thesaurus = None  # it would explain the German "Rat" as a rodent
        return Knowledge.of(thesaurus, StaticVectors.open(self.vectors), language)

    def _encoder(self) -> Any:
        if self.encoder is None:
            return None
        from sortal.vectors.encoder import open_encoder

        return open_encoder(self.encoder)


def _lesson(
    rows: Strings, sample: Sample, names: Names, labels: Labels, knowledge: Knowledge, encoded: Any, n_jobs: int | None
) -> Lesson:
    n_texts, n_categories = sample.targets.shape
    pool = Pool.of(rows, np.append(sample.known, np.ones(n_categories, bool)), knowledge, n_jobs)
    named = names.meaningful(pool.counts[n_texts:], pool)
    for place in np.flatnonzero(~named & ~sample.targets.any(0)):
        if place != names.other:
            raise InputError(
                f"The category {labels.categories[place]!r} has no known word in its name, and no labelled text. "
                "Describe it in a few words, or label some of its texts."
            )
    cues = Cues.of(scaled(pool.counts[n_texts:], named), pool.rows, names.concepts, knowledge)
    trust = np.append(sample.known * (1 + np.log(sample.copies.clip(1))), named).astype(np.float32)
    targets = np.vstack([sample.targets, np.eye(n_categories, dtype=np.float32)])
    return Lesson(
        Views(pool, knowledge, cues, encoded, n_jobs),
        targets,
        trust > 0,
        trust,
        n_texts,
        names.other,
        labels.multi_label,
    )


def _advise_on_names(labels: Labels, lesson: Lesson, sureness: float) -> None:
    few = lesson.targets[lesson.labelled].sum(0) < _FEW_LABELS
    bare = [place for place in np.flatnonzero(few) if not labels.entries[place].description and place != lesson.other]
    if bare and sureness < _UNSURE:
        log.info(
            "The category names say little about these texts. A few typical words for each category, "
            "as its description, often help more than thirty labels."
        )
