"""The default classifier, with its encoder, beside MiniLM and SetFit; and how its jobs grow."""

import random
import re
import subprocess
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import sortal
from benchmarks import peers
from benchmarks.classifier import split_of
from benchmarks.commands import SORTAL_PEAK, Cost, cost, scratch
from benchmarks.encoder import short_texts
from benchmarks.harness import SHARED, benchmark, figure, seconds, sized, suite_rows
from benchmarks.review import chromium, reviewing
from benchmarks.summary import OPTIONS, sorted_table
from sortal.kernels import thread_count
from sortal.vectors.memory import recent

# `classify` keeps no model, so this saves the one that it fitted. That is timed too.
CLASSIFY_AND_SAVE = f"""
import sys
from sortal.estimator.base import FoldedClassifier
path, fit_answer = sys.argv.pop(1), FoldedClassifier.fit_answer
FoldedClassifier.fit_answer = lambda self, *given: (fit_answer(self, *given), self.save(path))[0]
{SORTAL_PEAK}
"""
MINILM_AND_REGRESSION = """
import sys, pandas as pd
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
table, names = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2])["name"].tolist()
minilm = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
model = LogisticRegression().fit(minilm.encode(names), names)
table.assign(predicted=model.predict(minilm.encode(table["text"].tolist()))).to_csv(sys.argv[3], index=False)
"""


@cache
def sentences():
    """Distinct sentences of newswire, abstracts and posts, shuffled, each with its document's label."""
    found = {
        sentence: row["label"]
        for name in ("reuters", "ohsumed", "newsgroups")
        for row in suite_rows(name)
        for sentence in re.split(r"(?<=[.?!]) ", " ".join(row["text"].split()))
        if 25 <= len(sentence) <= 200 and not re.search("[<>@]", sentence)
    }
    return pl.DataFrame({"text": list(found), "label": list(found.values())}).sample(fraction=1, shuffle=True, seed=0)


def real_table(name):
    return pl.read_csv(SHARED / f"tables/single/{name}.csv.gz", infer_schema=False).head(sized(1_000))


def files_of(texts, names):
    """The arguments for a table of these texts, without labels, and a codebook of these names."""
    pl.DataFrame({"text": texts}).write_csv(table := scratch("texts.csv"))
    pl.DataFrame({"name": sorted(set(names))}).write_csv(book := scratch("names.csv"))
    return table, "--categories", book


@cache
def warm_up():
    """So that no timed process compiles a kernel or prepares the thesaurus."""
    cost("classify", *files_of(short_texts("single", 50), ["food", "travel"]))


def classify_cost(texts, names):
    warm_up()
    return cost("classify", *files_of(texts, names))


@cache
def large_job():
    warm_up()
    rows, path = sentences()[: sized(100_000)], scratch("large.sortal")
    spent = cost(path, "classify", *files_of(rows["text"], rows["label"]), program=CLASSIFY_AND_SAVE)
    return rows, spent, sortal.load(path).model_


def growth(job, rows, small, large):
    times = f"{large.seconds / small.seconds:.1f} times the time ({small.seconds:.3g} to {large.seconds:.3g} s)"
    before, after = small.megabytes, large.megabytes
    memory = f"{after / before:.1f} times the memory ({before:,.0f} to {after:,.0f} MB)"
    return figure(f"{job}, {rows:,} rows against {rows // 10:,}, whole process", f"{times}; {memory}")


@benchmark
def classify_short():
    rows, spent, model = large_job()
    job = f"`classify`, {len(rows):,} distinct sentences, {len(model.categories)} names, whole process"
    yield peers.against_minilm(job, spent.seconds, rows["text"].to_list(), 50, thread_count(None))

    sample = rows[::25]
    if model.encoder.sure_margin is None:
        yield figure("The same: accuracy", "the encoder read every row")
        return
    every_row = replace(model, encoder=model.encoder._replace(sure_margin=np.inf))
    ours, whole = (each.predict(sample["text"]) == sample["label"].to_numpy() for each in (model, every_row))
    error = 100 * np.std(ours.astype(float) - whole) / np.sqrt(len(sample))
    yield figure(
        f"The same: rows with their document's label, of {len(sample):,}",
        f"{ours.mean():.1%}; {whole.mean():.1%} with every row encoded (standard error of the gap, {error:.1f} points)",
    )


@benchmark
def classify_posts():
    texts, names = split_of("20news").texts[: sized(10_000)], [row["label"] for row in suite_rows("newsgroups")]
    job = f"`classify`, {len(texts):,} newsgroup posts, 20 names, whole process"
    yield peers.against_minilm(job, classify_cost(texts, names).seconds, texts, 40, thread_count(None))


@benchmark
def classify_small():
    texts, labels = real_table("airline_complaints").select("text", "label")
    ours, (table, _, book) = classify_cost(texts, labels).seconds, files_of(texts, labels)
    script = [peers.PYTHON, "-E", "-c", MINILM_AND_REGRESSION, table, book, scratch("out.csv")]
    yield peers.against(
        f"`classify`, {len(texts):,} tweets, whole process",
        ours,
        "a script with MiniLM and logistic regression",
        lambda: seconds(lambda: subprocess.run(script, check=True, capture_output=True), 1),
    )


@benchmark
def fit_few():
    texts, labels = map(list, real_table("airline_complaints").select("text", "label"))
    names, count, steps = sorted(set(labels)), sized(100), sized(10)
    sortal.ConceptClassifier(names).fit(texts[:20], labels[:20])  # neither side's loading is timed
    recent.clear()
    ours = seconds(lambda: sortal.ConceptClassifier(names).fit(texts, labels[:count] + [None] * len(texts[count:])), 1)
    yield peers.against(
        f"`fit`, {len(texts):,} tweets of which {count} are labelled",
        ours,
        f"SetFit with MiniLM, on the labelled ones ({steps} training steps timed, and scaled)",
        lambda: peers.peer_seconds("setfit", thread_count(None), texts[:count] + names, labels[:count] + names, steps),
    )


@benchmark
def predict_short():
    table, texts = real_table("hwu_scenarios")[:300], short_texts("single", sized(5_000))
    model = sortal.ConceptClassifier(n_jobs=1).fit(table["text"], table["label"])
    model.predict(texts[:2])
    recent.clear()
    ours = seconds(lambda: model.predict(texts), 1)
    yield peers.against_minilm(f"`predict`, {len(texts):,} short texts, one thread", ours, texts, 5, 1)


@benchmark
def classify_memory():
    rows = [row for name in ("banking77", "trec", "snippets") for row in suite_rows(name)]
    texts = list(dict.fromkeys([*(row["text"] for row in rows), *short_texts("single", 5_000)]))[: sized(20_000)]
    spent = classify_cost(texts, [row["label"] for row in rows])
    job = f"`classify`, {len(texts):,} short rows, 91 names: peak memory"
    yield figure(job, f"{spent.megabytes:,.0f} MB, in {spent.seconds:.3g} s")


@benchmark
def many_names():
    texts = real_table("grocery_departments")["text"]
    terms = [term for term in sortal.Thesaurus.open().terms if re.fullmatch("[a-z]{4,}( [a-z]+)?", term)]
    names = random.Random(0).sample(terms, 5_000)
    few = classify_cost(texts, names[:20])
    for count in (sized(1_000), sized(5_000)):
        many = classify_cost(texts, names[:count])
        yield figure(
            f"`classify`, {len(texts):,} product names, with {count:,} WordNet terms as names against 20",
            f"{many.seconds / few.seconds:.1f} times the time ({few.seconds:.3g} to {many.seconds:.3g} s); "
            f"{many.megabytes:,.0f} MB",
        )


@benchmark
def classify_growth():
    rows, large, _ = large_job()
    yield growth("`classify`", len(rows), classify_cost(rows["text"][: len(rows) // 10], rows["label"]), large)


@benchmark
def discover_growth():
    rows = sized(10_000)
    costs = [cost("discover", files_of(sentences()["text"][:count], [])[0]) for count in (rows // 10, rows)]
    yield growth("`discover`", rows, *costs)


@benchmark
def summary_growth():
    table, path, costs = sorted_table(), scratch("sorted.csv"), []
    for count in (len(table) // 10, len(table)):
        table[:count].write_csv(path)
        costs.append(cost("summary", path, *OPTIONS))
    yield growth("`summary`", len(table), *costs)


@benchmark
def review_growth():
    rows, costs = sentences()[: sized(10_000)], []
    warm_up()
    with chromium() as browser:
        for count in (len(rows) // 10, len(rows)):
            scratch(f"review-{count}").mkdir()
            arguments = *files_of(rows["text"][:count], rows["label"]), "-o", scratch(f"review-{count}/out.csv")
            page, start = browser.new_page(), time.perf_counter()
            with reviewing(*arguments) as (process, address):
                page.goto(address)
                page.wait_for_selector("#choices small", timeout=300_000)
                peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
                costs.append(Cost(time.perf_counter() - start, int(peak) * 1024 / 1e6))
            page.close()
    yield growth("`review`, until the first suggestion", len(rows), *costs)
