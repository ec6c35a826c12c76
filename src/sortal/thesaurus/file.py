"""A thesaurus file as a reader gets it, and what every reader needs to say about one."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sortal.errors import InputError, ThesaurusError
from sortal.tables.streams import Utf8Blocks
from sortal.text.languages import language_code
from sortal.thesaurus.draft import Draft, check_concept_count

if TYPE_CHECKING:
    from sortal.thesaurus.thesaurus import Thesaurus


class ThesaurusFile:
    """`content` is unpacked. `below` has the earlier layers, if there are any."""

    def __init__(self, name: str, content: bytes, language: str, below: "Thesaurus | None" = None) -> None:
        self.name, self.content, self.language, self.below = name, content, language, below
        self._languages: dict[str | None, str] = {None: language, "": language}  # of each tag seen

    def lines(self) -> Iterator[str]:
        utf8 = b"".join(Utf8Blocks(io.BufferedReader(io.BytesIO(self.content)), self.name))
        return io.TextIOWrapper(io.BytesIO(utf8), "utf-8")

    def wants(self, tag: str | None) -> bool:
        """Whether text with this language tag is in the chosen language. Text without a tag is."""
        if tag not in self._languages:
            try:
                self._languages[tag] = language_code(str(tag))
            except InputError:
                self._languages[tag] = str(tag)
        return self._languages[tag] == self.language

    def check_size(self, concepts: int) -> None:
        """Refuse the file on a quick count of its concepts, before it is parsed."""
        check_concept_count(concepts, self.name)

    def broken(self, place: str, cause: str, fix: str = "Correct the file there") -> ThesaurusError:
        cause = " ".join(cause.split()).rstrip(".")
        return ThesaurusError(f"{self.name}, {place}: {cause[:300]}. {fix}.")

    def checked(self, draft: Draft, what: str) -> Draft:
        """`draft`, unless it has no term at all."""
        if draft.spellings:
            return draft
        if others := sorted(set(self._languages.values()) - {self.language}):
            raise ThesaurusError(
                f"{self.name} has no {what} in the language {self.language!r}. "
                f"Its languages are {', '.join(others[:60])}: choose one with --language."
            )
        raise ThesaurusError(f"{self.name} has no {what}. Check that it is the right file, and is whole.")
