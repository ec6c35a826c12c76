"""`sortal lookup`: a term's senses, with their ids and their places in the hierarchy."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from sortal.cli import options
from sortal.errors import InputError

if TYPE_CHECKING:
    from rich.text import Text
    from rich.tree import Tree

    from sortal.thesaurus import Concept

_POS_NAMES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
_MOST_NAMES = 8


def command(
    term: Annotated[list[str], Argument(metavar="TERM", help="A word, a phrase, or a concept's id.")],
    thesaurus: options.Thesaurus = None,
    language: options.Language = "en",
) -> None:
    """Show a term's senses, likeliest first, with ids to paste into a glossary."""
    from rich.console import Console
    from rich.text import Text
    from rich.tree import Tree

    from sortal.jobs.settings import thesaurus_sources
    from sortal.thesaurus import Thesaurus

    if not (sources := thesaurus_sources(thesaurus)):
        raise InputError("There is nothing to look up with --thesaurus none. Give wordnet or a file.")
    opened, typed = Thesaurus.open(sources, language), " ".join(term).strip()
    concepts = [opened[typed]] if typed in opened else opened.lookup(typed)
    if not concepts:
        near = opened.near_spellings(typed)
        fix = f"Near spellings: {', '.join(near)}." if near else "You can add it in a glossary."
        raise InputError(f"{typed!r} is not in {opened.name}. {fix}")
    tree = Tree(Text(typed, "bold"))
    for concept in concepts:
        _add_sense(tree, concept)
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # a line per entry, for grep
    console.print(tree)


def _add_sense(tree: "Tree", concept: "Concept") -> None:
    from rich.text import Text

    thesaurus = concept.thesaurus
    layer = thesaurus.layer_names[thesaurus.layer[concept.index]] if len(thesaurus.layers) > 1 else ""
    notes = ", ".join(filter(None, [_POS_NAMES.get(concept.pos or ""), layer]))
    label = _label(concept.id, _listed(concept.terms) + (f"  ({notes})" if notes else ""))
    branch = tree.add(label.append(f"\n{concept.gloss}", "italic") if concept.gloss else label)
    for broader in concept.broader:
        branch.add(Text("broader: ") + _label(broader.id, " → ".join(_path_up(broader))))
    for kind in ("narrower", "related"):
        if linked := concept.linked(kind):
            branch.add(Text(f"{kind}: {_listed([other.name for other in linked])}"))


def _label(id: str, words: str) -> "Text":
    from rich.text import Text

    return Text.assemble((id, "cyan"), "  ", words)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more


def _path_up(concept: "Concept") -> list[str]:
    path = [concept]
    while len(path) < 4 and (above := [other for other in path[-1].broader if other not in path]):
        path.append(above[0])
    return [step.name for step in path]
