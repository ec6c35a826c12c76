"""`sortal explain`: why a model sorts a text as it does."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from sortal.cli.console import one_line
from sortal.cli.options import ModelFile

if TYPE_CHECKING:
    from sortal.inference import Prediction

_TERMS = 12


def command(model: ModelFile, texts: Annotated[list[str], Argument(metavar="TEXT...", help="Each in quotes.")]) -> None:
    """Show a text's category, and what each word and concept added to its score."""
    from sortal.inference import Model

    loaded = Model.load(model)
    cases = zip(texts, loaded.explain(texts), loaded.answer(texts).category >= 0, strict=True)
    print("\n\n".join("\n".join(map(one_line, _lines(*case))) for case in cases))


def _lines(text: str, prediction: "Prediction", is_answered: bool) -> Iterator[str]:
    yield text if len(text) <= 200 else f"{text[:200]}..."
    if not is_answered:
        yield f"no category: {prediction.review}"
        return
    yield f"{', '.join(map(str, prediction.categories)) or 'none of the categories'} ({prediction.confidence:.0%} sure)"
    if 'rule "' in prediction.because:
        yield f"Because: {prediction.because}"
    if prediction.review:
        yield f"To review: {prediction.review}"
    if prediction.categories != [prediction.category]:
        yield f"The score of {prediction.category}:"

    by_size = sorted(prediction.evidence, key=lambda item: -abs(item.weight))
    shown, rest = sorted(by_size[:_TERMS], key=lambda item: -item.weight), by_size[_TERMS:]
    width = max((len(item.word) for item in shown), default=0)
    for item in shown:
        meaning = f"{item.concept} [{item.concept.id}]" if item.concept else ""
        kind = f", a kind of {item.broader}" if item.broader else ""
        yield f"  {item.weight:+z6.2f}  {item.word:<{width}}  {meaning}{kind}".rstrip()
    if rest:
        yield f"  {sum(item.weight for item in rest):+z6.2f}  ({len(rest):,} more terms)"
    yield f"  {prediction.baseline:+z6.2f}  (any text)"
