"""The page for Koirala's comparison: his tables and charts, and the differences that his findings are about."""

from collections.abc import Sequence

import polars as pl

from sortal.reports.figures import Chart
from sortal.reports.pages import Grid, Page, Points, Section
from sortal.theses.charts import Reference, bar_chart, grid_table, line_chart
from sortal.theses.koirala.study import ONE_AGAINST_REST, ONE_OF_ALL, REFERENCE, Experiment
from sortal.theses.report import Report
from sortal.theses.runner import average

_NAME = pl.concat_str("representation", "depth", separator=", depth ", ignore_nulls=True).alias("Representation")
_DIFFERENCES = [("stems", "raw"), ("stems", "hypernyms"), ("combined", "hypernyms"), ("combined", "stems")]
_F1 = "Average F1 (%)"
_FINDINGS = Points(
    [
        "On Reuters, stems beat hypernyms.",
        "On five distinct newsgroups, hypernyms caught up with stems, and combining the two helped.",
        "Stems beat raw words, except under naive Bayes.",
        "The Bayes net and the SVM led, and the SVM barely cared which representation it got.",
    ]
)
_METHOD = [
    "Every representation starts from a text's words, without function words, numbers and punctuation. Raw keeps them. "
    "Stems cuts their endings. Hypernyms replaces each word or phrase by the ancestor of its first sense at a depth "
    "below the thesaurus's root; a shallower or unknown one stays itself. Combined stems first, then takes hypernyms. "
    "The 300 features with the highest TF-IDF are kept, as proportions of the text.",
    "The learners have Weka's default settings. Average F1 is the mean over the categories. As in the thesis, ± and "
    "the error bars are that mean's standard error: they show how much the categories differ, and are no test of "
    "whether two representations do. Also as there, the best depth is chosen on the test texts, which flatters "
    "hypernyms and combined. The dotted line is sortal's default classifier on the same texts, without its "
    "encoder and with no limit on its features.",
]


def representations_report(experiments: Sequence[Experiment], results: Sequence[pl.DataFrame]) -> Report:
    sections, headlines = [Section("What the thesis found", [_FINDINGS])], []
    for experiment, measured in zip(experiments, results, strict=True):
        name, tasks = experiment.corpus.name, measured.partition_by("task", as_dict=True)
        scores, reference = _means(tasks[ONE_OF_ALL,], "f1")
        headlines.append(_table(f"{name}: average F1", tasks[ONE_OF_ALL,], "f1"))
        best = scores.group_by("learner", "representation", maintain_order=True).agg(
            pl.col("mean", "error").get(pl.col("mean").arg_max())
        )
        blocks: list[str | Grid | Chart] = [
            _about(experiment),
            _finding(best),
            Chart(
                f"{name}: representations under each learner",
                bar_chart(best, "learner", "representation", _F1, reference),
                "Hypernyms and combined are each at their best depth for the learner.",
            ),
            _differences(name, scores, best),
            *(_by_depth(name, scores, representation, reference) for representation in ("hypernyms", "combined")),
            headlines[-1],
            _table(f"{name}: accuracy", tasks[ONE_OF_ALL,], "accuracy"),
            _by_category(name, tasks[ONE_OF_ALL,]),
        ]
        sections.append(Section(name, blocks))
        if (binary := tasks.get((ONE_AGAINST_REST,))) is not None:
            about = (
                "The usual protocol for categories that overlap: a yes-or-no classifier for each, on all "
                f"{len(experiment.corpus.train):,} training and {len(experiment.corpus.test):,} test texts."
            )
            headlines.append(_table(f"{name}: average F1, one against the rest", binary, "f1"))
            micro = _table(f"{name}: micro-averaged F1, one against the rest", binary, "micro_f1")
            sections.append(Section("One against the rest", [about, headlines[-1], micro]))
    summary = "Raw words, stems and hypernyms as features for four learners: the experiments of Koirala (2008)."
    page = Page("Stems against hypernyms", summary, [*sections, Section("Method", _METHOD)])
    return Report(pl.concat(results), page, headlines)


def _about(experiment: Experiment) -> str:
    corpus = experiment.corpus.only(experiment.categories)
    about = (
        f"{len(experiment.categories)} categories; {len(corpus.train):,} training and {len(corpus.test):,} test texts."
    )
    if untested := len(experiment.categories) - len(experiment.scored()):
        about += f" Categories left out of the averages for lack of a test text: {untested}."
    if experiment.overlaps:
        ceiling = 100 * len(corpus.test) / sum(len(document.labels) for document in corpus.test)
        about += (
            " A text with several categories is listed once for each, and gets one answer for all its listings, "
            f"so no accuracy can pass {ceiling:.1f} %."
        )
    return about


def _finding(best: pl.DataFrame) -> str:
    scores = best.pivot("representation", index="learner", values="mean")
    wins = {name: int((scores["stems"] > scores[name]).sum()) for name in ("hypernyms", "raw", "combined")}
    top = best.row(int(best["mean"].to_numpy().argmax()), named=True)
    return (
        f"Here stems beat hypernyms under {wins['hypernyms']} of the {len(scores)} learners, raw words under "
        f"{wins['raw']}, and combined under {wins['combined']}. The best pair is {top['learner']} with "
        f"{top['representation']}, at an average F1 of {top['mean']:.1f}."
    )


def _means(results: pl.DataFrame, value: str) -> tuple[pl.DataFrame, Reference]:
    """The learners' means, and the default classifier's."""
    means = average(results, value, ["learner", "representation", "depth"]).with_columns(_NAME)
    is_reference = pl.col("learner") == REFERENCE
    return means.filter(~is_reference), (REFERENCE, means.filter(is_reference)["mean"].item())


def _table(title: str, results: pl.DataFrame, value: str) -> Grid:
    means, reference = _means(results, value)
    frame = grid_table(means, "Representation", "learner", errors=value == "f1")
    return Grid(f"{title} (%)", frame, f"{REFERENCE}: {reference[1]:.1f}.", folded=value != "f1")


def _differences(name: str, scores: pl.DataFrame, best: pl.DataFrame) -> Grid:
    rows = {f"{first.capitalize()} minus {second}": pl.col(first) - pl.col(second) for first, second in _DIFFERENCES}
    signed = best.pivot("representation", index="learner", values="mean").select("learner", **rows)
    ranges = dict(scores.group_by("learner").agg(pl.col("mean").max() - pl.col("mean").min()).iter_rows())
    columns = {
        learner: [*(f"{gap:+z.1f}" for gap in gaps), f"{ranges[learner]:.1f}"] for learner, *gaps in signed.iter_rows()
    }
    frame = pl.DataFrame({"Difference": [*rows, "Best representation minus worst, over all depths"], **columns})
    return Grid(f"{name}: differences in average F1 (points)", frame)


def _by_depth(name: str, scores: pl.DataFrame, representation: str, reference: Reference) -> Chart:
    # The bar chart has the errors. Here they would hide the lines.
    lines = scores.filter(pl.col("representation") == representation).with_columns(error=float("nan"))
    figure = line_chart(lines, "depth", "learner", "Depth below the root", _F1, reference)
    return Chart(f"{name}: {representation} by depth", figure)


def _by_category(name: str, results: pl.DataFrame) -> Grid:
    chosen = results.filter((pl.col("representation") == "stems") | (pl.col("learner") == REFERENCE))
    frame = chosen.pivot("learner", index="category", values="f1").rename({"category": "Category"})
    return Grid(f"{name}: F1 of each category with stems (%)", frame, "results.csv has every representation.", True)
