"""`sortal discover`: from texts alone to a codebook."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sortal.cli.console import count_of, say, summarise
from sortal.cli.options import Budget, Encoder, Input, Language, Output, Teacher, TeacherModel, with_reading
from sortal.files import saved_as

if TYPE_CHECKING:
    from sortal.tables.table import Reading


@with_reading(without=("label", "multi_label"))
def command(
    path: Input,
    reading: "Reading",
    output: Output = None,
    themes: Annotated[
        int | None, Option(metavar="N", min=1, help="How many themes to find. Default: as many as stand apart.")
    ] = None,
    categories: Annotated[
        str | None, Option(metavar="NAMES|FILE", help="The categories that you have. Only what they lack is added.")
    ] = None,
    language: Language = "auto",
    encoder: Encoder = "auto",
    teacher: Teacher = None,
    teacher_model: TeacherModel = None,
    budget: Budget = None,
) -> None:
    """Find the themes in a table's texts, and write a codebook to edit and give to `classify`."""
    from sortal.jobs.answers import Tally
    from sortal.jobs.discovering import discover_in_file
    from sortal.jobs.settings import Settings

    options = {"n": themes, "language": language, "encoder": None if str(encoder).lower() == "none" else encoder}
    settings = Settings(reading, categories, teacher=teacher, teacher_model=teacher_model, budget=budget)
    found, n_known, n_rows = discover_in_file(path, output, settings, **options)
    if found:
        sizes = Counter({name: theme.size or 0 for name, theme in zip(found.paths, found, strict=True)})
        summarise(f"Found {count_of(len(found), 'new theme' if n_known else 'theme')}:", Tally(sizes, n_rows))
    else:
        say("Found no theme that your categories lack.")
    if output:
        held = "your categories, and any new themes below them," if n_known else "them"
        say(f"Wrote {held} to {saved_as(output)}. Edit it, and give it to `sortal classify` as --categories.")
