"""The library of model-written codebooks. library/README.md gives the format."""

from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent / "library"


class Entry(NamedTuple):
    names: list[str]
    examples: list[str]

    @property
    def is_catch_all(self) -> bool:
        return self.names[0].lower() == "other"


def codebooks() -> list[list[Entry]]:
    books: list[list[Entry]] = []
    for path in sorted(FOLDER.glob("*.txt")):
        for line in filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines())):
            if line.startswith("# "):
                books.append([])
            elif line.startswith("= "):
                books[-1].append(Entry([name.strip().replace("_", " ") for name in line[2:].split("|")], []))
            elif books[-1]:
                books[-1][-1].examples.append(line)
    books = [[entry for entry in book if entry.examples] for book in books]
    return [book for book in books if len(book) > 1]
