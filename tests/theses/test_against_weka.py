import csv
import gzip
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from scipy.io import arff

from sortal.cli import run
from sortal.learners import BayesNetClassifier, C45Classifier, NaiveBayesClassifier, SVMClassifier
from sortal.theses.corpora import read_published

WEKA = Path("/usr/share/java/weka.jar")
K2 = "bayes.BayesNet -D -Q weka.classifiers.bayes.net.search.local.K2 -- -P"

pytestmark = pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="needs Debian's weka package")


def weka(*arguments):
    command = ["java", "-Dfile.encoding=UTF-8", "-cp", WEKA, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def read_arff(path):
    """The table with nominal values as codes, the class codes, and the nominal columns."""
    rows, header = arff.loadarff(path)
    nominal = [at for at, kind in enumerate(header.types()) if kind == "nominal"]
    columns = [
        [header[name][1].index(value.decode()) for value in rows[name]] if at in nominal else rows[name]
        for at, name in enumerate(header.names())
    ]
    return np.column_stack(columns[:-1]), np.array(columns[-1]), nominal[:-1]


def disagreements(folder, others=False):
    """For each learner, the share of test rows where it and Weka's differ, which bounds the gap in accuracy."""
    train, test = folder / "data.arff", folder / "data-test.arff"
    (X, y, nominal), (test_X, _, _) = read_arff(train), read_arff(test)
    learners = {
        "trees.J48": C45Classifier(nominal=nominal),
        f"{K2} 1": BayesNetClassifier(nominal=nominal),
        f"{K2} 2": BayesNetClassifier(max_parents=2, nominal=nominal),
    }
    if others:
        learners = {"bayes.NaiveBayes": NaiveBayesClassifier(), "functions.SMO": SVMClassifier()}
    shares = {}
    for scheme, learner in learners.items():
        name, *options = scheme.split()
        listing = weka(f"weka.classifiers.{name}", "-t", train, "-T", test, "-p", "0", *options)
        theirs = [int(code) - 1 for code in re.findall(r"^ *\d+ +\d+:.*? (\d+):", listing, re.MULTILINE)]
        shares[scheme] = np.mean(learner.fit(X, y).predict(test_X) != theirs)
    return shares


def sample(shared, name):
    """The header and the rows of one of Weka's sample files."""
    text = gzip.decompress((shared / f"data/arff/{name}.arff.gz").read_bytes()).decode()
    header, rows = re.split(r"(?im)^@data\s*$", text)
    return f"{header}@data\n", [row for row in rows.splitlines() if row.strip() and not row.startswith("%")]


def write_split(folder, header, train, test):
    (folder / "data.arff").write_text(header + "\n".join(train))
    (folder / "data-test.arff").write_text(header + "\n".join(test))


def export(folder, train, test, *options):
    for name, rows in ("train", train), ("test", test):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([("text", "label"), *rows])
    files = [folder / "train.csv", "--test", folder / "test.csv", "-o", folder / "data.arff"]
    assert run(["features", *map(str, files), *options]) == 0


@pytest.mark.parametrize("name", ["diabetes", "glass", "iris"])
def test_tree_and_bayes_net_answer_as_wekas_on_its_samples(shared, tmp_path, name):
    header, rows = sample(shared, name)
    write_split(tmp_path, header, rows[::2], rows[1::2])
    assert max(disagreements(tmp_path).values()) == 0


def test_nominal_columns_are_treated_as_in_weka(shared, tmp_path):
    header, rows = sample(shared, "weather.numeric")
    days = [
        f"{outlook},70,{humidity},{windy},yes"
        for outlook in ("sunny", "overcast", "rainy")
        for humidity in (70, 75, 76, 90)
        for windy in ("TRUE", "FALSE")
    ]
    write_split(tmp_path, header, rows, rows + days)
    assert max(disagreements(tmp_path).values()) == 0


def test_all_four_learners_answer_as_wekas_on_image_segments(shared, tmp_path):
    write_split(tmp_path, *sample(shared, "segment-challenge"), sample(shared, "segment-test")[1])
    assert max(disagreements(tmp_path).values()) == 0
    others = disagreements(tmp_path, others=True)
    assert others["bayes.NaiveBayes"] == 0
    assert others["functions.SMO"] < 0.02


def test_tree_and_bayes_net_answer_as_wekas_on_our_features_of_its_grain_stories(shared, tmp_path):
    parts = (sample(shared, f"ReutersGrain-{part}")[1] for part in ("train", "test"))
    export(tmp_path, *([row.replace("\\n", " ").rsplit(",", 1) for row in rows] for rows in parts))
    assert max(disagreements(tmp_path).values()) == 0


def test_tree_and_bayes_net_answer_as_wekas_on_overlapping_reuters_topics(shared, tmp_path):
    corpus = read_published(shared / "data/reuters21578.tar.gz")
    corpus = corpus.only(corpus.categories()[:10])
    parts = (
        [(story.text, label) for story in part[::4] for label in story.labels] for part in (corpus.train, corpus.test)
    )
    export(tmp_path, *parts, "--representation", "stems")
    assert max(disagreements(tmp_path).values()) == 0


@pytest.mark.parametrize("form", [[], ["--sparse"]])
def test_weka_reads_awkward_labels_and_names_as_they_were_typed(tmp_path, form):
    labels = ["oil, crude", "kid's", "5%", "?", 'say "no"', "back\\slash", "{a} b", "café", "@data"]
    rows = [("class category O'Keeffe relation", label) for label in [*labels, ""]]
    export(tmp_path, rows, rows[:1], "--height", "0", *form)
    weka("weka.core.converters.XRFFSaver", "-i", tmp_path / "data.arff", "-o", tmp_path / "read.xrff")
    read = etree.parse(tmp_path / "read.xrff")
    assert read.xpath("//label/text()") == sorted(labels)
    assert any("O'Keeffe" in name for name in read.xpath("//attribute/@name"))
    assert len(read.xpath("//instance")) == len(rows)
    summary = weka("weka.core.Instances", tmp_path / "data.arff")
    assert re.search(r"\(category\) +Nom +90% +0% +0% +1 / +10% +9 / +90% +9", summary)
