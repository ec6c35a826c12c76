"""The choices that make a classifier, as a front end collects them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import sortal
from sortal.codebook import Codebook, with_ancestors
from sortal.errors import InputError
from sortal.files import StrPath
from sortal.tables.categories import is_category_file, typed_names
from sortal.tables.examples import Examples, read_examples
from sortal.tables.header import name_key
from sortal.tables.table import Reading

Method = Literal["default", "latent", "latent-pos"]


def thesaurus_sources(given: Sequence[str] | None) -> list[str] | None:
    """Repeated --thesaurus options as the estimators' `thesaurus`: WordNet if there are none, None for "none"."""
    return [source for source in given or ["wordnet"] if source.lower() != "none"] or None


def read_categories(given: str) -> Codebook:
    """The categories in the file called `given` or, if there is none, in `given` itself, between commas."""
    return Codebook.read(given) if is_category_file(given) else Codebook(typed_names(given))


@dataclass(frozen=True)
class Settings:
    """The command line's options of the same names."""

    reading: Reading = Reading()  # noqa: RUF009  (frozen)
    categories: str | None = None
    other: str | None = None
    method: Method = "default"
    thesaurus: Sequence[str] | None = None
    language: str = "auto"
    vectors: str | None = None
    encoder: str = "auto"
    sentiment: bool = False
    seed: int = 0
    teacher: str | None = None
    teacher_model: str | None = None
    budget: int | None = None

    def __post_init__(self) -> None:
        if self.teacher is None and (self.teacher_model is not None or self.budget is not None):
            raise InputError("--teacher-model and --budget are for a teacher. Give its address with --teacher URL.")
        if self.teacher is not None and not self.teacher_model:
            raise InputError("--teacher needs --teacher-model NAME: the name that the server knows the model by.")
        _ = self.teaching  # a bad address should fail before a table is read

    @property
    def teaching(self) -> dict[str, Any]:
        """The arguments that give a classifier or `discover` the teacher. Empty if there is none."""
        if self.teacher is None:
            return {}
        budget = {} if self.budget is None else {"budget": self.budget}
        return {"teacher": sortal.ChatTeacher(self.teacher, self.teacher_model or ""), **budget}

    @property
    def files(self) -> list[str | None]:
        """The options that may name a file, which no output should replace."""
        return [self.categories, *(self.thesaurus or ())]

    @property
    def names(self) -> list[Any]:
        """The categories that are given, and those above them."""
        return [*filter(None, [self.other]), *with_ancestors(self.codebook.paths)]

    def read(self, path: StrPath, *, needs_labels: bool = False) -> Examples:
        """A file's texts and labels, with the labels spelled as the categories are."""
        return read_examples(path, self.reading, self.names, needs_labels=needs_labels)

    def estimator(self) -> Any:
        """A classifier that is ready to fit. It has no teacher until it is `taught`."""
        shared: dict[str, Any] = {
            "categories": self.codebook or None,
            "thesaurus": thesaurus_sources(self.thesaurus),
            "language": self.language,
            "random_state": self.seed,
        }
        if self.method != "default":
            given = [name for name in ("other", "vectors", "sentiment", "teacher") if getattr(self, name)]
            given += ["encoder"] * (self.encoder.lower() not in ("auto", "none"))
            if given := given + ["multi-label"] * self._is_multi_label:
                raise InputError(f"--{given[0]} does not work with --method {self.method}. Leave out one of them.")
            shared["language"] = "en" if self.language == "auto" else self.language
            return sortal.LatentConceptClassifier(pos=self.method == "latent-pos", **shared)
        other = self.other and next(
            (name for name in self.codebook.paths if name_key(name) == name_key(self.other)), self.other
        )
        return sortal.ConceptClassifier(
            other=other,
            vectors=self.vectors,
            encoder=None if self.encoder.lower() == "none" else self.encoder,
            sentiment=self.sentiment,
            multi_label=self._is_multi_label,
            **shared,
        )

    def taught(self, classifier: Any, texts: Any, labels: Any) -> Any:
        """`classifier` with the teacher's answers, if there is a teacher. Its fits then ask nothing more."""
        if self.teacher is None:
            return classifier
        return classifier.set_params(teacher=classifier.set_params(**self.teaching).ask_teacher(texts, labels))

    @property
    def _is_multi_label(self) -> bool:
        return bool(self.reading.multi_label)

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook() if self.categories is None else read_categories(self.categories)
