"""What a teacher is, and how its answers are read."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from numbers import Integral
from typing import Any, NamedTuple, Protocol

from sortal.codebook import STEP, Codebook, ancestors_of, levels_of
from sortal.errors import InputError
from sortal.inference.prediction import SENTIMENTS
from sortal.tables.header import name_key

BUDGET = 300  # texts

Answer = str | list[str] | None
Choice = dict[Any, str | None]  # a text's categories, each with its sentiment if one was given


class Teacher(Protocol):
    """Something that knows more than the classifier but costs more to ask, such as a language model.

    It may also have `session(task)`, a context manager that gives the teacher to ask during one `Task`, and
    `rename(codebook)`, which gives the themes that `discover` found better names.
    """

    def describe(self, codebook: Codebook, sample: Sequence[str]) -> Codebook:
        """The codebook with descriptions and examples. `sample` has a few of the texts, or none."""

    def label(self, texts: Sequence[str], codebook: Codebook) -> Sequence[Answer]:
        """For each text a category's path, a list of them, or None. "Pay: negative" also gives a sentiment."""


class Task(NamedTuple):
    """The most texts that a teacher will be shown, and what it is to say of each."""

    n_texts: int
    multi_label: bool = False
    sentiment: bool = False


def check_budget(budget: Any) -> None:
    if not isinstance(budget, Integral) or isinstance(budget, bool) or int(budget) < 0:
        raise InputError(f"The budget is {budget!r}. Give the most texts that the teacher may see, from 0.")


def session_with(teacher: Any, task: Task) -> AbstractContextManager[Any]:
    if not all(callable(getattr(teacher, method, None)) for method in ("describe", "label")):
        raise InputError(
            f"The teacher is a {type(teacher).__name__}, which lacks `describe` or `label`. "
            "For a language model, give sortal.ChatTeacher(url, model)."
        )
    return teacher.session(task) if hasattr(teacher, "session") else nullcontext(teacher)


class AnswerReader:
    """Finds a codebook's categories in answers, whatever their case and spacing, by path or by a unique last name."""

    def __init__(self, codebook: Codebook, multi_label: bool) -> None:
        paths = list(dict.fromkeys(each for path in codebook.paths for each in (*ancestors_of(path), path)))
        last_names = [_key(levels_of(path)[-1]) for path in paths]
        uses = Counter(last_names)
        self._paths = {name: path for name, path in zip(last_names, paths, strict=True) if uses[name] == 1}
        self._paths |= {_key(path): path for path in paths}
        self._multi_label = multi_label

    def read(self, answer: Any) -> Choice | None:
        """None if any of the answer is outside the codebook, or it has several categories where one was asked for."""
        pairs = [self._pair(item) for item in (answer if isinstance(answer, list | tuple | set) else [answer])]
        choice = dict(pairs)
        return None if None in choice or (len(choice) != 1 and not self._multi_label) else choice

    def _pair(self, item: Any) -> tuple[Any, str | None]:
        if item is None:
            return None, None
        if (key := _key(item)) in self._paths:
            return self._paths[key], None
        name, _, sentiment = key.rpartition(": ")
        return (self._paths.get(name), sentiment) if sentiment in SENTIMENTS else (None, None)


def _key(name: Any) -> str:
    return name_key(str(name).replace(">", STEP))
