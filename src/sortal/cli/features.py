"""`sortal features`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from sortal.cli.options import Language, Thesaurus, with_reading
from sortal.cli.study_output import Data, Only, Test, category_names

if TYPE_CHECKING:
    from sortal.tables.table import Reading


@with_reading()
def command(
    data: Data,
    reading: "Reading",
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="An .arff, .csv or .svmlight file. Default: CSV to stdout."),
    ] = None,
    representation: Annotated[
        Literal["raw", "stems", "hypernyms", "combined", "union", "senses"],
        Option(metavar="NAME", help="raw, stems, hypernyms, combined (hypernyms of stems), union (both) or senses."),
    ] = "hypernyms",
    depth: Annotated[int, Option(min=0, metavar="N", help="Take hypernyms this far below the root.")] = 7,
    height: Annotated[
        int | None, Option(min=0, metavar="N", help="Instead of --depth, count all hypernyms up to N steps above.")
    ] = None,
    max_features: Annotated[int, Option(min=0, metavar="N", help="How many features to keep; 0 keeps all.")] = 300,
    selection: Annotated[
        Literal["tfidf", "frequency", "mutual_information"],
        Option(metavar="NAME", help="Rank features by tfidf, frequency or mutual_information."),
    ] = "tfidf",
    weighting: Annotated[
        Literal["proportion", "count", "binary", "tfidf"],
        Option(metavar="NAME", help="The values: proportion, count, binary or tfidf."),
    ] = "proportion",
    sparse: Annotated[bool, Option("--sparse", help="Write sparse ARFF.")] = False,
    test: Test = None,
    categories: Only = None,
    thesaurus: Thesaurus = None,
    language: Language = "en",
) -> None:
    """Write texts as words, stems or concepts, for Weka and other learning tools.

    Test texts get the same features, and go to a second file: docs-test.arff for -o docs.arff.
    """
    from sortal.jobs.features import export_features
    from sortal.jobs.settings import thesaurus_sources
    from sortal.theses.koirala.vectorizer import ConceptVectorizer

    vectorizer = ConceptVectorizer(
        representation,
        depth=depth,
        height=height,
        max_features=max_features or None,
        selection=selection,
        weighting=weighting,
        thesaurus=thesaurus_sources(thesaurus),
        language=language,
    )
    export_features(
        data,
        None if output == Path("-") else output,
        vectorizer,
        reading,
        test=test,
        categories=category_names(categories),
        sparse=sparse,
        other_inputs=[categories, *(thesaurus or ())],
    )
