"""A teacher's answers as the journal keeps them, so that neither a refit nor a restart spends the budget again."""

from dataclasses import dataclass, replace
from typing import Any

from sortal.annotation.categories import Categories
from sortal.codebook import Category
from sortal.estimator.taught import TeacherAnswers


@dataclass(frozen=True)
class Teaching:
    """`leaves` are what the teacher chose from. They and `answers` have the names that they have in `categories`."""

    categories: Categories
    leaves: list[str]
    answers: TeacherAnswers

    @classmethod
    def from_record(cls, record: dict[str, Any], categories: Categories) -> "Teaching":
        entries = {path: Category(path, *fields) for path, fields in record["entries"].items()}
        choices = {int(key): choice for key, choice in record["choices"].items()}
        return cls(categories, record["leaves"], TeacherAnswers(entries, choices, {*record.get("picked", ())}))

    def record(self) -> dict[str, Any]:
        entries = {path: [entry.description, entry.examples] for path, entry in self.answers.entries.items()}
        choices = {str(key): choice for key, choice in self.answers.choices.items()}
        return {"leaves": self.leaves, "entries": entries, "choices": choices, "picked": sorted(self.answers.picked)}

    def following(self, now: Categories) -> "Teaching":
        """Under the names that the categories have `now`. An answer about one that was removed is dropped."""

        def renamed(by_path: dict[str, Any]) -> dict[str, Any]:
            numbers = {
                self.categories.number_of(path): each for path, each in by_path.items() if path in self.categories
            }
            return {name: each for number, each in numbers.items() for name in now.names_of([number])}

        choices = {key: kept for key, choice in self.answers.choices.items() if (kept := renamed(choice)) or not choice}
        leaves = [*renamed(dict.fromkeys(self.leaves))]
        return Teaching(now, leaves, replace(self.answers, entries=renamed(self.answers.entries), choices=choices))

    @property
    def is_current(self) -> bool:
        """The answers would overrule a category that the teacher was never offered."""
        return set(self.categories.leaves) <= set(self.leaves)
