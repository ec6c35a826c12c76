"""`sortal study`: the theses' experiments."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from sortal.cli import study_latent
from sortal.cli.options import Language, Seed, Thesaurus, with_reading
from sortal.cli.study_output import Data, Folder, Only, Test, category_names, check_folder, deliver

if TYPE_CHECKING:
    from sortal.tables.table import Reading

app = typer.Typer(no_args_is_help=True, help="Run the experiments of the two theses, and write a page of results.")
app.command()(study_latent.latent)
app.command()(study_latent.senses)


@app.command()
@with_reading()
def representations(
    data: Data,
    reading: "Reading",
    output: Folder = Path("representations-study"),
    test: Test = None,
    categories: Only = None,
    thesaurus: Thesaurus = None,
    language: Language = "en",
    seed: Seed = 0,
) -> None:
    """Compare raw words, stems and hypernyms under four learners, as Koirala did.

    Reuters gives its ten largest topics; 20 Newsgroups his five groups, then all twenty.
    Without --test, a third of a table is held out.
    """
    from sortal.jobs.settings import thesaurus_sources
    from sortal.studies.data import load_corpus
    from sortal.studies.representations import experiments_on, run_grid
    from sortal.studies.representations_report import representations_report

    check_folder(output, data, test, categories)
    experiments = experiments_on(load_corpus(data, reading, test, seed), category_names(categories))
    results = [run_grid(experiment, thesaurus_sources(thesaurus), language, seed) for experiment in experiments]
    deliver(representations_report(experiments, results), output)
