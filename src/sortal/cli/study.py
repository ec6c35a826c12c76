"""`sortal study`: the theses' experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from sortal.cli.options import Language, Seed, Thesaurus, expand, with_reading
from sortal.cli.study_output import Data, Folder, Only, Test, category_names, check_folder, deliver

if TYPE_CHECKING:
    from sortal.theses.corpora import Corpus

app = typer.Typer(no_args_is_help=True, help="Run the experiments of the two theses, and write a page of results.")


class _Study(NamedTuple):
    """The options of both studies of classifiers."""

    reading: Any
    data: Data
    test: Test = None
    categories: Only = None
    thesaurus: Thesaurus = None
    language: Language = "en"
    seed: Seed = 0

    def load(self, output: Path) -> tuple["Corpus", list[str], list[str] | None]:
        """The corpus, the categories to keep and the thesaurus's sources, if the results can go to `output`."""
        from sortal.jobs.settings import thesaurus_sources
        from sortal.theses.data import load_corpus

        check_folder(output, self.data, self.test, self.categories)
        corpus = load_corpus(self.data, self.reading, self.test, self.seed)
        return corpus, category_names(self.categories), thesaurus_sources(self.thesaurus)


def _study_command(command: Any) -> Any:
    return app.command()(with_reading()(expand(command, "study", _Study, ())))


@_study_command
def latent(
    study: _Study,
    output: Folder = Path("latent-study"),
    draws: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Training sets drawn at each size.")] = 10,
) -> None:
    """Compare the latent concept model with naive Bayes, an SVM and others, as Ifrim did.

    Reuters gives earn, acq, crude, trade and money-fx. Without --test, a third of a table is held out.
    """
    from sortal.evaluation.trials import without_notices
    from sortal.theses.ifrim.report import latent_report
    from sortal.theses.ifrim.study import Topics, run_study

    corpus, only, thesaurus = study.load(output)
    topics = Topics.of(corpus, only)
    with without_notices():
        results = run_study(topics, thesaurus, study.language, draws, study.seed)
    deliver(latent_report(topics, results), output)


@_study_command
def representations(study: _Study, output: Folder = Path("representations-study")) -> None:
    """Compare raw words, stems and hypernyms under four learners, as Koirala did.

    Reuters gives its ten largest topics; 20 Newsgroups his five groups, then all twenty.
    Without --test, a third of a table is held out.
    """
    from sortal.evaluation.trials import without_notices
    from sortal.theses.koirala.report import representations_report
    from sortal.theses.koirala.study import experiments_on, run_grid

    corpus, only, thesaurus = study.load(output)
    experiments = experiments_on(corpus, only)
    with without_notices():
        results = [run_grid(experiment, thesaurus, study.language, study.seed) for experiment in experiments]
    deliver(representations_report(experiments, results), output)


@app.command()
def senses(
    files: Annotated[list[str], typer.Argument(help="Tables with a row per token: sentence, word, lemma, pos, gold.")],
    output: Folder = Path("senses-study"),
    thesaurus: Thesaurus = None,
    language: Language = "en",
) -> None:
    """Score the methods of disambiguation against gold senses."""
    from sortal.cli.senses import required_thesaurus
    from sortal.theses.ifrim.senses_study import study_senses

    check_folder(output, *files)
    deliver(study_senses(files, required_thesaurus(thesaurus), language), output)
