"""Princeton WordNet's database files, which the build compiles into the package."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from sortal.storage import save_arrays
from sortal.thesaurus.builder import build
from sortal.thesaurus.draft import Draft, Irregular
from sortal.thesaurus.layer import WORDNET, WORDNET_PATH

_FILES = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_SENSE_KEY_POS = dict(zip("12345", "nvara", strict=True))
_POINTERS = {
    "@": "broader", "~": "narrower", "#": "whole", "%": "part", ";": "domain", "-": "domain_member", ";u": "usage",
    "-u": "usage_member", "^": "related", "&": "similar", "!": "antonym", "+": "derived", "=": "attribute",
    "$": "verb_group", "\\": "pertains", "<": "participle", "*": "entails", ">": "causes",
}  # fmt: skip
_FIRST_EXAMPLE = re.compile(r'[;:]\s*(?=")')


def compile_wordnet(folder: Path) -> None:
    """Write the layer that `Thesaurus.open("wordnet")` reads."""
    arrays, settings = build(read_wordnet(folder))
    digest = hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays)))
    save_arrays(WORDNET_PATH, arrays, settings | {"fingerprint": digest.hexdigest()[:24]})


def read_wordnet(folder: Path) -> Draft:
    draft = Draft(WORDNET, "en")
    frequencies = {}
    for key, offset, rank, count in map(str.split, _lines(folder / "index.sense")):
        lemma, _, rest = key.partition("%")
        frequencies[lemma, f"{offset}-{_SENSE_KEY_POS[rest[0]]}"] = int(rank), int(count)
    for name, pos in _FILES.items():
        for line in _lines(folder / f"data.{name}"):
            _read_synset(draft, line, pos, frequencies)
        for form, *bases in map(str.split, _lines(folder / f"{name}.exc")):
            draft.irregulars += [Irregular(form, base, pos) for base in bases]
    return draft


def _lines(path: Path) -> Iterator[str]:
    return (line for line in path.read_text("ascii").splitlines() if not line.startswith(" "))


def _read_synset(draft: Draft, line: str, pos: str, frequencies: dict[tuple[str, str], tuple[int, int]]) -> None:
    head, _, gloss = line.partition("|")
    fields = head.split()
    id = f"{fields[0]}-{pos}"
    definition, *examples = _FIRST_EXAMPLE.split(gloss.strip(" ;"), maxsplit=1)
    concept = draft.add_concept(id, definition.strip(), "".join(examples), pos)
    pointers = 4 + 2 * int(fields[3], 16)
    for word in fields[4:pointers:2]:
        word = re.sub(r"\((a|p|ip)\)$", "", word)  # where an adjective may stand
        draft.add_term(concept, word.replace("_", " "), *frequencies[word.lower(), id])
    for at in range(pointers + 1, pointers + 1 + 4 * int(fields[pointers]), 4):
        symbol, offset, target_pos = fields[at : at + 3]
        draft.add_link(id, _POINTERS.get(symbol) or _POINTERS[symbol[0]], f"{offset}-{target_pos.replace('s', 'a')}")
