"""The choices that make a classifier, as a front end collects them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import sortal
from sortal.errors import InputError
from sortal.files import StrPath
from sortal.tables.categories import Category, read_categories
from sortal.tables.examples import Examples, read_examples
from sortal.tables.header import name_key
from sortal.tables.table import Reading

Method = Literal["default", "latent", "latent-pos"]


def thesaurus_sources(given: Sequence[str] | None) -> list[str] | None:
    """Repeated --thesaurus options as the estimators' `thesaurus`: WordNet if there are none, None for "none"."""
    return [source for source in given or ["wordnet"] if source.lower() != "none"] or None


@dataclass(frozen=True)
class Settings:
    """The command line's options of the same names."""

    reading: Reading = Reading()  # noqa: RUF009  (frozen)
    categories: str | None = None
    other: str | None = None
    method: Method = "default"
    thesaurus: Sequence[str] | None = None
    language: str = "en"
    vectors: str | None = None
    encoder: str | None = None
    seed: int = 0

    @property
    def files(self) -> list[str | None]:
        """The options that may name a file, which no output should replace."""
        return [self.categories, *(self.thesaurus or ())]

    def read(self, path: StrPath, *, needs_labels: bool = False) -> Examples:
        """A file's texts and labels, with the labels spelled as the categories are."""
        names = [category.name for category in self._categories]
        return read_examples(path, self.reading, [*filter(None, [self.other]), *names], needs_labels=needs_labels)

    def estimator(self) -> Any:
        """A classifier that is ready to fit."""
        described = {category.name: self._description(category) for category in self._categories}
        shared: dict[str, Any] = {
            "categories": described if any(described.values()) else list(described) or None,
            "thesaurus": thesaurus_sources(self.thesaurus),
            "language": self.language,
            "random_state": self.seed,
        }
        if self.method != "default":
            given = [name for name in ("other", "vectors", "encoder") if getattr(self, name)]
            if given := given + ["multi-label"] * self._is_multi_label:
                raise InputError(f"--{given[0]} does not work with --method {self.method}. Leave out one of them.")
            return sortal.LatentConceptClassifier(pos=self.method == "latent-pos", **shared)
        other = self.other and next((name for name in described if name_key(name) == name_key(self.other)), self.other)
        return sortal.ConceptClassifier(
            other=other,
            vectors=self.vectors,
            encoder=self.encoder,
            multi_label=self._is_multi_label,
            **shared,
        )

    @property
    def _is_multi_label(self) -> bool:
        return bool(self.reading.multi_label)

    @cached_property
    def _categories(self) -> list[Category]:
        return [] if self.categories is None else read_categories(self.categories)

    def _description(self, category: Category) -> Any:
        if not category.concept:
            return category.description
        sources = thesaurus_sources(self.thesaurus)
        thesaurus = sortal.Thesaurus.open(sources, self.language) if sources else None
        if thesaurus is None or category.concept not in thesaurus:
            raise InputError(
                f"The category {category.name!r} points to the concept {category.concept!r}, which is not in the "
                f"thesaurus. Run `sortal lookup {category.name!r}` to find an id that is."
            )
        return [thesaurus[category.concept], *filter(None, [category.description])]
