"""The default classifier."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits

from sortal.errors import InputError
from sortal.estimator.asking import ask
from sortal.estimator.assembly import assemble
from sortal.estimator.base import FoldedClassifier, HeldOut
from sortal.estimator.labels import Labels
from sortal.estimator.learning import learn
from sortal.estimator.problem import Problem
from sortal.estimator.settings import Settings
from sortal.estimator.taught import TeacherAnswers, with_teacher
from sortal.estimator.teacher import BUDGET, Teacher
from sortal.files import StrPath
from sortal.inference import Model
from sortal.inference.batch import Given
from sortal.inference.sentiment import Tones
from sortal.progress import log
from sortal.text.languages import function_words, has_stemmer, language_code
from sortal.text.recognition import language_of
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words
from sortal.thesaurus import Source, Thesaurus
from sortal.vectors.static import StaticVectors
from sortal.views.knowledge import Knowledge

_LANGUAGE_SAMPLE, _OPENING = 200, 400  # texts, and bytes of each


class ConceptClassifier(FoldedClassifier):
    """Sort texts into categories from their names, a few labels or many, learning from unlabelled texts too.

    Parameters
    ----------
    categories : Codebook, list or dict, optional
        A codebook, names, or names with descriptions. A description is a text, a `Concept`, or a list of these.
        Categories found in the labels are added. "Staff > Attitude" is a parent and its child.
    thesaurus : "wordnet", a path, a `Thesaurus`, a list of these as layers, or None
    language : str
        The texts' language, such as "de". "auto" recognises it.
    other : optional
        The catch-all category, for texts that fit no other. A category called "other" is that by default.
    vectors : str or path, optional
        Static vectors in model2vec's format, as a folder or hub name, in place of the bundled English ones.
    encoder : "auto", None, a folder, a hub name, or an object with `encode(texts) -> array`
        What reads whole sentences. "auto" is sortal's own. None leaves words and concepts, which are far faster.
    multi_label : bool
        Whether a text may have several categories, or none. Lists among the labels also switch it on.
    sentiment : bool
        Whether to say how positive each text is, as a whole and on each of its categories.
    teacher : Teacher, optional
        A language model, such as `ChatTeacher(url, model)`, that describes the categories and labels some texts.
    budget : int
        The most texts that the teacher is shown in one fit.
    n_jobs : int, optional
        Threads to use; by default, every core. The answers do not depend on it.
    random_state : int

    Examples
    --------
    >>> model = ConceptClassifier(["animals", "vehicles"]).fit(["A dog barked", "The bus was late"])
    >>> model.predict(["two kittens", "a red lorry"]).tolist()
    ['animals', 'vehicles']
    """

    _settings = Settings()

    def __init__(
        self,
        categories: Iterable[Any] | Mapping[Any, Any] | None = None,
        *,
        thesaurus: Source | None = "wordnet",
        language: str = "auto",
        other: Any = None,
        vectors: StrPath | None = None,
        encoder: Any = "auto",
        multi_label: bool = False,
        sentiment: bool = False,
        teacher: Teacher | TeacherAnswers | None = None,
        budget: int = BUDGET,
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
        self.sentiment = sentiment
        self.teacher = teacher
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state

    def ask_teacher(self, texts: Any, labels: Any = None) -> TeacherAnswers:
        """Ask what `fit` would. With the result as its `teacher`, a classifier refits with no more questions."""
        return self._teacher_answers(*self._checked(texts, labels))

    def _teacher_answers(self, texts: Strings, labels: Labels) -> TeacherAnswers:
        if isinstance(self.teacher, TeacherAnswers):
            return self.teacher
        # The rounds see a part of the texts, and must read them as the last fit will.
        language = _language_of(texts) if self.language == "auto" else language_code(self.language)
        self._knowledge(language)  # a bad option should fail before anything is paid for
        pupil = copy(self).set_params(language=language, sentiment=False)

        def fit(texts: Strings, labels: Labels) -> Model:
            return pupil._fit(texts, labels, hold_out=False)[0]

        return ask(self.teacher, self.budget, texts, labels, self.sentiment, fit, self._random(), self.n_jobs)

    def _fit_and_keep(self, strings: Strings, parsed: Labels, hold_out: bool) -> Given:
        if self.teacher is None:
            return super()._fit_and_keep(strings, parsed, hold_out)
        labels, choices = self._teacher_answers(strings, parsed).added_to(parsed, strings)
        given = super()._fit_and_keep(strings, labels, hold_out)
        return with_teacher(given, labels, choices, strings, self.model_.rules)

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31))

    def _fit(self, texts: Strings, labels: Labels, hold_out: bool) -> tuple[Model, HeldOut]:
        # Work is shared out among threads in fixed pieces instead, so that their number changes no sum.
        with threadpool_limits(1, "blas"):
            problem = self._problem(texts, labels)
            tones = _tones(problem.terms.knowledge.language) if self.sentiment else None
            learned = learn(
                problem.views, problem.training, lambda: problem.neighbourhood, self._settings, self.n_jobs, hold_out
            )
            model = replace(assemble(problem, learned, self.n_jobs), tones=tones)
        places = problem.sample.places
        return model, HeldOut(np.where(learned.is_held_out[places] & (places >= 0), places, -1), learned.held_out)

    def _problem(self, texts: Strings, labels: Labels) -> Problem:
        language = _language_of(texts) if self.language == "auto" else language_code(self.language)
        encoder = None if self.encoder is None else _open_encoder(self.encoder, language)
        knowledge, random = self._knowledge(language), self._random()
        return Problem.of(texts, labels, self.other, knowledge, encoder, self._settings, random, self.n_jobs)

    def _knowledge(self, language: str) -> Knowledge:
        if not function_words(language) and not has_stemmer(language):
            log.warning(
                "sortal has no stems or function words for the language %r. Is that the code you meant?", language
            )
        thesaurus = None if self.thesaurus is None else Thesaurus.open(self.thesaurus, language)
        if thesaurus is not None and language != "en" and thesaurus.layer_names == ["wordnet"]:
            thesaurus = None  # it would explain the German "Rat" as a rodent
        return Knowledge.of(thesaurus, StaticVectors.open(self.vectors), language)


def _language_of(texts: Strings) -> str:
    openings = texts.take(np.arange(len(texts)), _OPENING)
    chosen = np.unique(hash_words(openings), return_index=True)[1][:_LANGUAGE_SAMPLE]
    language = language_of(openings.take(chosen).tolist())
    if language != "en":
        log.info("The texts seem to be in the language %r. If they are not, name theirs with --language.", language)
    return language


def _open_encoder(source: Any, language: str) -> Any:
    from sortal.vectors.encoder import open_encoder  # words alone do without onnxruntime

    return open_encoder(source, language)


def _tones(language: str) -> Tones:
    """Sentiment is always read by the default encoder, whichever sorts the texts."""
    from sortal.vectors.library import Library

    encoder = _open_encoder("auto", language)
    if not (library := encoder and Library.of(encoder)):
        raise InputError("Sentiment needs sortal's own encoder, which could not be had. The notice above has the fix.")
    return Tones(encoder, library.tones)
