"""`sortal study latent` and `sortal study senses`: the experiments of Ifrim's thesis."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sortal.cli.options import Language, Seed, Thesaurus, with_reading
from sortal.cli.study_output import Data, Folder, Only, Test, category_names, check_folder, deliver

if TYPE_CHECKING:
    from sortal.tables.table import Reading


@with_reading()
def latent(
    data: Data,
    reading: "Reading",
    output: Folder = Path("latent-study"),
    test: Test = None,
    categories: Only = None,
    draws: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Training sets drawn at each size.")] = 10,
    thesaurus: Thesaurus = None,
    language: Language = "en",
    seed: Seed = 0,
) -> None:
    """Compare the latent concept model with naive Bayes, an SVM and others, as Ifrim did.

    Reuters gives earn, acq, crude, trade and money-fx. Without --test, a third of a table is held out.
    """
    from sortal.jobs.settings import thesaurus_sources
    from sortal.studies.data import load_corpus
    from sortal.studies.latent import Topics, run_study
    from sortal.studies.latent_report import latent_report

    check_folder(output, data, test, categories)
    topics = Topics.of(load_corpus(data, reading, test, seed), category_names(categories))
    deliver(latent_report(topics, run_study(topics, thesaurus_sources(thesaurus), language, draws, seed)), output)


def senses(
    files: Annotated[list[str], typer.Argument(help="Tables with a row per token: sentence, word, lemma, pos, gold.")],
    output: Folder = Path("senses-study"),
    thesaurus: Thesaurus = None,
    language: Language = "en",
) -> None:
    """Score the methods of disambiguation against gold senses."""
    from sortal.cli.senses import required_thesaurus
    from sortal.studies.senses import study_senses

    check_folder(output, *files)
    deliver(study_senses(files, required_thesaurus(thesaurus), language), output)
