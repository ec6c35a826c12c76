"""The classifier without its encoder, beside fastText, TF-IDF and MiniLM."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import sortal
from benchmarks.generated import made_up
from benchmarks.harness import SHARED, Ratio, benchmark, figure, seconds, suite_rows
from benchmarks.peers import against_minilm

SUITE = ("agnews", "banking77", "newsgroups", "ohsumed", "reuters", "snippets", "trec")

# Linux keeps a process's peak memory in VmHWM, and starts it afresh when 5 is written to clear_refs.
FIT_ONCE = """
import re, sys, time, sortal
from pathlib import Path
from benchmarks.generated import made_up
def kilobytes(name):
    return int(re.search(name + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
count, words, labelled = map(int, sys.argv[1:])
texts, labels = made_up(count, words, 20)
labels[labelled:] = [None] * (count - labelled)
sortal.ConceptClassifier(encoder=None, n_jobs=2).fit(texts[:200], labels[:100] + [None] * 100)
Path("/proc/self/clear_refs").write_text("5")
before, start = kilobytes("VmRSS"), time.perf_counter()
sortal.ConceptClassifier(encoder=None, n_jobs=2).fit(texts, labels)
print(time.perf_counter() - start, (kilobytes("VmHWM") - before) / 1000)
"""


class Split(NamedTuple):
    texts: list
    labels: list
    test_texts: list
    test_labels: list

    def accuracy(self, predicted):
        return 100 * np.mean(np.asarray(predicted) == np.asarray(self.test_labels))


@cache
def split_of(name):
    """All of 20 Newsgroups, or one set of the suite."""
    if name == "20news":
        from sortal.theses.corpora import read_published

        corpus = read_published(SHARED / "data/20news-bydate.tar.gz")
        # The archive lists one group after another, an order that fastText cannot learn from.
        train = np.random.default_rng(0).permutation(len(corpus.train))
        parts = [corpus.train[at] for at in train], corpus.test
        pairs = [[(each.text, each.labels[0]) for each in part] for part in parts]
    else:
        pairs = [[(row["text"], row["label"]) for row in suite_rows(name, part)] for part in ("pool", "test")]
    return Split(*(list(column) for part in pairs for column in zip(*part, strict=True)))


def cleaned(texts):
    """As fastText needs them: lower case, on one line, without punctuation. This is never timed."""
    return [" ".join(re.findall(r"\w+", text.lower())) for text in texts]


def train_fasttext(split):
    """The model and its training time. Words alone, since word pairs would slow it."""
    import fasttext

    with TemporaryDirectory() as folder:
        lines = zip(split.labels, cleaned(split.texts), strict=True)
        path = Path(folder, "train.txt")
        path.write_text("".join(f"__label__{label.replace(' ', '_')} {text}\n" for label, text in lines), "utf-8")
        models = []
        settings = {"epoch": 25, "lr": 1.0, "thread": 2, "verbose": 0}
        spent = seconds(lambda: models.append(fasttext.train_supervised(str(path), **settings)), 1)
    return models[0], spent


@cache
def both_fitted(name):
    split = split_of(name)
    return sortal.ConceptClassifier(encoder=None, n_jobs=2).fit(split.texts, split.labels), *train_fasttext(split)


def first_pass(work, texts, repeats=7):
    """Seconds for `work` on new string objects, which have no UTF-8 form or hash left over from an earlier run."""
    copies = [[text.encode().decode() for text in texts] for _ in range(repeats)]
    waiting = iter(copies)
    return seconds(lambda: work(next(waiting)), repeats)


def one_by_one(predict):
    return lambda texts: [predict(text) for text in texts]


def prediction_ratios(name, what, threads):
    (ours, peer, _), texts = both_fitted(name), split_of(name).test_texts
    theirs = first_pass(peer.predict, cleaned(texts))
    for n_jobs in threads:
        ours.set_params(n_jobs=n_jobs)
        job = f"`predict`, `encoder=None`, {len(texts):,} {what}, {'one thread' if n_jobs == 1 else 'two threads'}"
        yield Ratio(job, first_pass(ours.predict, texts), "fastText", theirs)
    ours.set_params(n_jobs=None)
    mine = first_pass(one_by_one(lambda text: ours.predict([text])), texts)
    yield Ratio("The same, one text per call", mine, "fastText", first_pass(one_by_one(peer.predict), cleaned(texts)))


@benchmark
def predict_posts():
    yield from prediction_ratios("20news", "newsgroup posts", (1, 2))


@benchmark
def predict_questions():
    yield from prediction_ratios("banking77", "banking77 questions", (1,))


@benchmark
def predict_columns():
    import polars as pl
    import pyarrow as pa

    (ours, peer, _), texts = both_fitted("banking77"), split_of("banking77").test_texts * 100
    ours.set_params(n_jobs=1)
    theirs = first_pass(peer.predict, cleaned(texts), 3)
    for kind, column in {
        "a list": texts,
        "an Arrow column": pa.array(texts),
        "a polars column": pl.Series(texts),
    }.items():
        mine = seconds(lambda column=column: ours.predict(column))
        yield Ratio(
            f"`predict`, `encoder=None`, {len(texts):,} questions in {kind}, one thread",
            mine,
            "fastText, a list",
            theirs,
        )


@benchmark
def fit_posts():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    split, (ours, peer, theirs) = split_of("20news"), both_fitted("20news")
    mine = seconds(lambda: sortal.ConceptClassifier(encoder=None, n_jobs=2).fit(split.texts, split.labels))
    svm = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
    svm_time = seconds(lambda: svm.fit(split.texts, split.labels))
    guesses = [labels[0].removeprefix("__label__") for labels in peer.predict(cleaned(split.test_texts))[0]]
    right = split.accuracy(ours.predict(split.test_texts))
    job = f"`fit`, `encoder=None`, {len(split.texts):,} posts, two threads ({right:.1f} % right)"
    yield Ratio(job, mine, f"fastText, 25 epochs ({split.accuracy(guesses):.1f} %)", theirs)
    yield Ratio(job, mine, f"TF-IDF, LinearSVC ({split.accuracy(svm.predict(split.test_texts)):.1f} %)", svm_time)


@benchmark
def few_labels():
    for name in SUITE:
        split = split_of(name)
        labels = [row["label"] if int(row["rank0"]) < 5 else None for row in suite_rows(name, "pool")]

        def fit_and_predict(split=split, labels=labels):
            classifier = sortal.ConceptClassifier(sorted(set(split.labels)), encoder=None, n_jobs=2)
            classifier.fit(split.texts, labels).predict(split.test_texts)

        texts = split.texts + split.test_texts
        job = f"`fit` at 5 labels and `predict`, `encoder=None`, {len(texts):,} {name} texts, two threads"
        yield against_minilm(job, seconds(fit_and_predict, 1), texts, 25, 2)


@benchmark
def fit_growth():
    def cost(*arguments):
        output = subprocess.check_output(
            [sys.executable, "-c", FIT_ONCE, *map(str, arguments)], cwd=Path(__file__).parents[1]
        )
        return np.array(output.split(), float)

    for count, words, share in ((20_000, 15, 1), (20_000, 15, 0.005), (2_000, 200, 0.05)):
        small, large = (cost(size, words, int(share * size)) for size in (count, 10 * count))
        job = f"`fit`, `encoder=None`, {10 * count:,} against {count:,} texts of {words} words, {share:.1%} labelled"
        for what, unit, before, after in zip(("time", "added memory"), ("s", "MB"), small, large, strict=True):
            yield figure(f"{job}: {what}", f"{after / before:.1f} times ({before:.4g} to {after:.4g} {unit})")


@benchmark
def model_size():
    posts = split_of("20news")
    cases = [("20 newsgroups", posts[:2]), ("1,000 made-up categories", made_up(20_000, 15, 1000))]
    for what, examples in cases:
        with TemporaryDirectory() as folder:
            sortal.ConceptClassifier(encoder=None).fit(*examples).save(Path(folder, "model"))
            size = Path(folder, "model").stat().st_size / 1e6
        yield figure(f"The model file, `encoder=None`, {what}", f"{size:.1f} MB")
