"""A language model as the teacher."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sortal.codebook import STEP, Category, Codebook
from sortal.errors import InputError
from sortal.estimator.teacher import Answer, AnswerReader, Task
from sortal.inference.prediction import SENTIMENTS
from sortal.progress import log
from sortal.tables.header import name_key
from sortal.teaching import questions
from sortal.teaching.address import Address
from sortal.teaching.batches import Batches, UnusableAnswers
from sortal.text.recognition import language_of

_LONGEST_NAME, _LONGEST_LINE = 60, 400


@dataclass(frozen=True)
class ChatTeacher:
    """A language model behind any OpenAI-compatible endpoint. Its answers are kept on disk, and asked for only once.

    A key is read from the environment variable SORTAL_TEACHER_KEY when it is needed, and is no part of this object.

    Parameters
    ----------
    url : str
        Such as "http://localhost:11434/v1".
    model : str
        The model's name on that server.
    timeout : float
        Seconds to wait for one reply.
    """

    url: str
    model: str
    timeout: float = 600

    def __post_init__(self) -> None:
        Address(self.url)
        if not isinstance(self.model, str) or not self.model.strip():
            raise InputError(f"The teacher's model is {self.model!r}. Give the name that the server knows it by.")

    def describe(self, codebook: Codebook, sample: Sequence[str] = ()) -> Codebook:
        """A copy of the codebook with the missing descriptions and examples filled in.

        The `sample` is not sent. It shows which language to write in.
        """
        with self.session(Task(0)) as session:
            return session.describe(codebook, sample)

    def label(
        self, texts: Sequence[str], codebook: Codebook, *, multi_label: bool = False, sentiment: bool = False
    ) -> list[Answer]:
        """For each text a path, or a list of them, or None if the model gave no usable answer."""
        with self.session(Task(len(texts), multi_label, sentiment)) as session:
            return session.label(texts, codebook)

    def rename(self, codebook: Codebook) -> Codebook:
        """A copy of a flat codebook, with names and descriptions written from each theme's examples."""
        with self.session(Task(sum(len(theme.examples[: questions.EXAMPLES]) for theme in codebook))) as session:
            return session.rename(codebook)

    @contextmanager
    def session(self, task: Task) -> Iterator["ChatSession"]:
        """The teacher for many questions that share one connection, one notice and one count of tokens."""
        with closing(Batches(Address(self.url), self.model, self.timeout, task.n_texts)) as batches:
            yield ChatSession(batches, task)


@dataclass(frozen=True)
class ChatSession:
    """`ChatTeacher` during one task."""

    batches: Batches
    task: Task

    def describe(self, codebook: Codebook, sample: Sequence[str]) -> Codebook:
        categories, paths, leaves = list(codebook), codebook.paths, {*codebook.leaves}
        shown = questions.EXAMPLES if len(sample) else 0  # a codebook's examples are often real texts
        language = language_of(list(sample)) if len(sample) else None
        for part in questions.neighbourhoods(paths):
            places = [place for place in range(len(paths))[part] if paths[place] in leaves]
            places = [place for place in places if not (categories[place].description and categories[place].examples)]
            items = [questions.category_item(paths[place], categories[place], shown) for place in places]
            try:
                replies = self.batches.replies(questions.describing(paths[part], language), items, _description)
            except UnusableAnswers as error:
                if not self.task.n_texts:
                    raise
                log.warning(f"{error} It is still asked for labels.")  # which a small model finds easier
                break
            for place, reply in zip(places, replies, strict=True):
                if reply:
                    lacking = {name: value for name, value in reply.items() if not getattr(categories[place], name)}
                    categories[place] = replace(categories[place], **lacking)
        return Codebook(categories)

    def label(self, texts: Sequence[str], codebook: Codebook) -> list[Answer]:
        reader = AnswerReader(codebook, self.task.multi_label)

        def check(entry: Any) -> Answer:
            choice = reader.read([_as_text(item) for item in (entry if isinstance(entry, list) else [entry])])
            if choice is None:
                return None
            names = [f"{path}: {sentiment}" if sentiment else str(path) for path, sentiment in choice.items()]
            return names if self.task.multi_label else names[0]

        items = [questions.opening(text) for text in texts]
        return self.batches.replies(questions.labelling(codebook, self.task), items, check)

    def rename(self, codebook: Codebook) -> Codebook:
        items = [questions.category_item(theme.name, theme, questions.EXAMPLES) for theme in codebook]
        replies = self.batches.replies(questions.naming(codebook.paths), items, _name)
        taken, themes = {name_key(str(path)) for path in codebook.paths}, list[Category]()
        for theme, reply in zip(codebook, replies, strict=True):
            if reply and name_key(reply["name"]) in taken - {name_key(str(theme.name))}:
                reply = reply | {"name": theme.name}
            themes.append(replace(theme, **reply or {}))
            taken.add(name_key(str(themes[-1].name)))
        return Codebook(themes)


def _as_text(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    name, sentiment = item.get("category"), _line(item.get("sentiment")).lower()
    return f"{name}: {sentiment}" if sentiment in SENTIMENTS else name


def _description(entry: Any) -> dict[str, Any] | None:
    if not isinstance(entry, dict) or not isinstance(entry.get("examples"), list):
        return None
    examples = list(dict.fromkeys(filter(None, map(_line, entry["examples"]))))[: questions.EXAMPLES]
    description = _line(entry.get("description"))
    return {"description": description, "examples": examples} if description or examples else None


def _name(entry: Any) -> dict[str, str] | None:
    if not isinstance(entry, dict):
        return None
    # These marks would make a parent of half the name, or two labels of it.
    name = _line(entry.get("name")).replace(STEP, ", ").replace(";", ",")
    description = _line(entry.get("description"))
    return {"name": name, "description": description} if description and 0 < len(name) <= _LONGEST_NAME else None


def _line(value: Any) -> str:
    """What the model wrote as one printable line, or "" if it wrote only the dots of the pattern."""
    line = " ".join(value.split())[:_LONGEST_LINE] if isinstance(value, str) else ""
    return "".join(letter for letter in line if letter >= " ") if line.strip(".") else ""
