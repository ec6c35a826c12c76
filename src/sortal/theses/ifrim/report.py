"""The page for Ifrim's experiments: the thesis's tables and charts, and the differences that its claims are about."""

import polars as pl

from sortal.reports.figures import Chart
from sortal.reports.pages import Grid, Page, Points, Section
from sortal.theses.charts import grid_table, line_chart
from sortal.theses.ifrim import study
from sortal.theses.ifrim.study import BAYES, LATENT, LATENT_POS, MARK, NO_THESAURUS, SENSES_SVM, SVM, Topics
from sortal.theses.report import Report
from sortal.theses.runner import average

_F1, _SIZE, _FEATURES = "Micro-averaged F1 (%)", "Labelled texts per topic", "Features"
_THESIS_METHODS = [BAYES, SVM, LATENT, LATENT_POS]
_LEADS = [
    (LATENT, BAYES),
    (LATENT, SVM),
    (LATENT, NO_THESAURUS),
    (LATENT_POS, LATENT),
    (LATENT + MARK, BAYES),
    (LATENT + MARK, NO_THESAURUS + MARK),
]
_CLAIMS = {
    (LATENT, BAYES): "With few labelled texts, the latent model beats naive Bayes.",
    (LATENT, SVM): "With few labelled texts, it beats the SVM.",
    (LATENT, NO_THESAURUS): "The thesaurus's concepts bring the gain.",
    (LATENT_POS, LATENT): "Parts of speech improve the model.",
}
_MOST_TOPIC_CHARTS = 5
_METHOD = [
    "The latent model is a reconstruction: the surviving text of the thesis ends before it describes the model.",
    f"Unless it says otherwise, a method keeps the {study.N_FEATURES} stems with the most mutual information, without "
    "function words and numbers. LatentM also has the thesaurus's phrases to choose from, and the default classifier "
    f"has no limit, and runs without its encoder. A method marked “{MARK.strip()}”, drawn dashed, also reads up to "
    f"{study.N_UNLABELLED:,} other training texts without their labels. No method sees the topics' names. To save "
    "time, the default classifier reads them at two sizes only.",
    "Each text has one topic, so micro-averaged precision, recall and F1 are the same number. ± and the error bars are "
    "standard errors over the draws. They leave out the chance in the choice of test texts, which is the same for all.",
]


def latent_report(topics: Topics, results: pl.DataFrame) -> Report:
    by_size, by_features, by_start = (
        results.filter(experiment=name) for name in (study.BY_SIZE, study.BY_FEATURES, study.BY_START)
    )
    draws = results["draw"].n_unique()
    scores, title = average(_once(by_size), "micro_f1", ["method", "size"]), f"{_F1}, by labelled texts per topic"
    marked = pl.col("method").str.ends_with(MARK)
    # This one is often far below the rest, and would flatten their lines.
    with_unlabelled = by_size.filter(
        (marked & (pl.col("method") != study.PLSA)) | pl.col("method").is_in([BAYES, SVM, LATENT])
    )
    related = by_size.filter(pl.col("method").is_in([BAYES, SVM, LATENT, SENSES_SVM, study.PLSA]))
    starts = average(_once(by_start), "micro_f1", ["init", "max_iter"])
    times = "Processor time to train and to classify the test texts. Naive Bayes, the SVMs and AdaBoost start from "
    times += "counts, senses and aspects made once for the whole study; the others start from raw text."
    sections = [
        Section("What the thesis found", [_claims(by_size, by_start)]),
        Section(
            "Training-set size",
            [
                _chart("F1 by training-set size", by_size.filter(~marked & (pl.col("method") != SENSES_SVM)), "size"),
                Grid(title, grid_table(scores, "method", "size")),
                Grid("Leads in points, draw by draw", _leads(by_size), "One under twice its ± may be chance."),
                _chart("With unlabelled texts", with_unlabelled, "size"),
                _chart("The related work", related, "size"),
                *_by_topic(topics, by_size, "size"),
            ],
        ),
        Section(
            "Number of features",
            [
                f"With {by_features['size'][0]} labelled texts per topic.",
                _chart("F1 by number of features", by_features, "features"),
                Grid(f"{_F1}, by number of features", _grid(by_features, "micro_f1", "features")),
                *_by_topic(topics, by_features, "features"),
            ],
        ),
        Section(
            "Initialisation",
            [
                f"LatentM with {by_start['size'][0]} labelled texts per topic. Similarity gives the tables both "
                "their start and their prior; a random start has a prior that favours no topic.",
                Chart("Similarity against a random start", line_chart(starts, "max_iter", "init", "Rounds of EM", _F1)),
                Grid(f"{_F1}, by rounds of EM", grid_table(starts, "init", "max_iter")),
            ],
        ),
        Section(
            "Concepts and run times",
            [
                Grid("Concepts from the thesaurus, by labelled texts per topic", _counts(by_size, "concepts", "size")),
                Grid(
                    "Concepts from the thesaurus, by number of features", _counts(by_features, "concepts", "features")
                ),
                Grid("Milliseconds, by labelled texts per topic", _counts(by_size, "cpu_ms", "size"), times),
                Grid("Milliseconds, by number of features", _counts(by_features, "cpu_ms", "features")),
            ],
        ),
        Section("Method", _METHOD),
    ]
    summary = (
        f"The experiments of Ifrim (2005) on {topics.name}: {len(topics.categories)} topics, "
        f"{draws} draw{'s' * (draws > 1)} from {topics.n_train:,} training texts, "
        f"and {len(topics.labels) - topics.n_train:,} test texts."
    )
    headline = Grid(title, grid_table(scores, "method", "size", errors=False))
    return Report(results, Page("The latent concept model", summary, sections), [headline])


def _once(results: pl.DataFrame) -> pl.DataFrame:
    """One row per trial."""
    return results.filter(category=results["category"][0])


def _grid(results: pl.DataFrame, value: str, x: str) -> pl.DataFrame:
    return grid_table(average(_once(results), value, ["method", x]), "method", x)


def _counts(results: pl.DataFrame, value: str, x: str) -> pl.DataFrame:
    means = average(_once(results).filter(pl.col(value) > 0), value, ["method", x])
    return means.pivot(x, index="method", values="mean").with_columns(pl.exclude("method").round().cast(pl.Int64))


def _chart(title: str, results: pl.DataFrame, x: str, value: str = "micro_f1", y_label: str = _F1) -> Chart:
    means = average(_once(results), value, ["method", x])
    dashed = [name for name in means["method"] if name.endswith(MARK)]
    x_label = _SIZE if x == "size" else _FEATURES
    return Chart(title, line_chart(means, x, "method", x_label, y_label, log_x=True, dashed=dashed))


def _mean_leads(results: pl.DataFrame) -> pl.DataFrame:
    scores = _once(results).pivot("method", index=["size", "draw"], values="micro_f1")
    leads = pl.concat(
        scores.select("size", difference=pl.lit(f"{ours} over {theirs}"), lead=pl.col(ours) - pl.col(theirs))
        for ours, theirs in _LEADS
        if {ours, theirs} <= set(scores.columns)
    )
    return average(leads, "lead", ["difference", "size"])


def _leads(results: pl.DataFrame) -> pl.DataFrame:
    return grid_table(_mean_leads(results), "difference", "size")


def _claims(by_size: pl.DataFrame, by_start: pl.DataFrame) -> Points:
    """Each of the thesis's claims, and then what this run shows."""
    leads, sentences = _mean_leads(by_size.filter(pl.col("size") == pl.min("size"))), []
    for (ours, theirs), claim in _CLAIMS.items():
        for size, lead, error in leads.filter(difference=f"{ours} over {theirs}")["size", "mean", "error"].rows():
            verdict = "bears that out" if lead > 0 else "goes against that"
            verdict = verdict if 0 < 2 * error < abs(lead) else "could be chance"
            sentences.append(
                f"{claim} Here, with {size} labelled texts per topic, {ours} is {abs(lead):.1f} ± {error:.1f} points "
                f"{'ahead of' if lead >= 0 else 'behind'} {theirs}, which {verdict}."
            )
    ends = average(_once(by_start).filter(pl.col("max_iter") == pl.max("max_iter")), "micro_f1", ["init"])
    scores = " and ".join(f"{mean:.1f} from a {start} start" for start, mean in ends["init", "mean"].rows())
    return Points(
        [*sentences, f"A start from similarity makes the model more robust. Here EM ends at an F1 of {scores}."]
    )


def _by_topic(topics: Topics, results: pl.DataFrame, x: str) -> list[Chart | Grid]:
    """Charts for the largest topics, and tables for all."""
    against, theirs = "training-set size" if x == "size" else "features", pl.col("method").is_in(_THESIS_METHODS)
    blocks: list[Chart | Grid] = [
        _chart(f"F1 for {topic} by {against}", results.filter(theirs, category=topic), x, "f1", "F1 (%)")
        for topic in topics.categories[:_MOST_TOPIC_CHARTS]
    ]
    named = results.with_columns(pl.format("{}: {}", "category", "method").alias("topic and method"))
    named = named.sort(pl.col("category").cast(pl.Enum(topics.categories)), maintain_order=True)
    for value, title in (("precision", "Precision"), ("recall", "Recall"), ("f1", "F1")):
        grid = grid_table(average(named, value, ["topic and method", x]), "topic and method", x)
        blocks.append(Grid(f"{title} of each topic (%), by {against}", grid, folded=True))
    return blocks
