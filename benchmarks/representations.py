"""Koirala's system: the vectorizer against scikit-learn's, the learners against Weka's, and the whole study."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.harness import SHARED, Ratio, benchmark, figure, seconds
from sortal import ConceptVectorizer
from sortal.jobs.features import feature_tables
from sortal.learners import BayesNetClassifier, C45Classifier, NaiveBayesClassifier, SVMClassifier
from sortal.theses.corpora import read_published

REUTERS, NEWSGROUPS = SHARED / "data/reuters21578.tar.gz", SHARED / "data/20news-bydate.tar.gz"
WEKA = Path("/usr/share/java/weka.jar")
K2 = "bayes.BayesNet -D -Q weka.classifiers.bayes.net.search.local.K2 -- -P"


@benchmark
def hypernym_features():
    texts = [document.text for document in read_published(NEWSGROUPS).train]
    ours = seconds(lambda: ConceptVectorizer("hypernyms").fit_transform(texts))
    peer = seconds(lambda: TfidfVectorizer().fit_transform(texts))
    yield Ratio("Hypernym features of 11,314 newsgroup posts", ours, "TfidfVectorizer on words", peer)


@benchmark
def learners():
    """Training alone. Weka reports its own time, which leaves out starting Java and reading the file."""
    if not WEKA.exists():
        yield f"| The four learners: skipped, as {WEKA} is missing | | | | |"
        return
    corpus = read_published(REUTERS)
    train, test = feature_tables(corpus.only(corpus.categories()[:10]), ConceptVectorizer("stems"))
    with tempfile.TemporaryDirectory() as folder:
        for name, table in ("train", train), ("test", test):
            with Path(folder, f"{name}.arff").open("wb") as stream:
                table.write(stream, "arff")
        for learner, scheme in [
            (C45Classifier(), "trees.J48"),
            (BayesNetClassifier(), f"{K2} 1"),
            (BayesNetClassifier(max_parents=2), f"{K2} 2"),
            (NaiveBayesClassifier(), "bayes.NaiveBayes"),
            (SVMClassifier(), "functions.SMO"),
        ]:
            name, *options = scheme.split()
            command = ["java", "-cp", WEKA, f"weka.classifiers.{name}", "-t", "train.arff", "-T", "test.arff", "-o"]
            report = subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True, check=True).stdout
            peer = float(re.search(r"Time taken to build model: ([\d.]+)", report)[1])
            peer_accuracy = float(re.findall(r"Correctly Classified Instances +\d+ +([\d.]+)", report)[-1])
            ours = seconds(lambda learner=learner: learner.fit(train.values, train.labels))
            accuracy = 100 * np.mean(learner.predict(test.values) == test.labels)
            peer_name = f"Weka's {name.partition('.')[2]} ({peer_accuracy:.2f} % right)"
            yield Ratio(f"{learner!r} on Reuters stems ({accuracy:.2f} % right)", ours, peer_name, peer)


@benchmark
def representations_study():
    with tempfile.TemporaryDirectory() as folder:

        def both():
            for corpus in REUTERS, NEWSGROUPS:
                command = [Path(sys.executable).with_name("sortal"), "study", "representations", corpus, "-o", folder]
                subprocess.run(command, capture_output=True, check=True)

        yield figure("The representations study, on both corpora", f"{seconds(both, 1):.0f} s")
