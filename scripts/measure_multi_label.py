"""Micro-averaged F1 of multi-label classification on Reuters-21578's ModApte split, on words and concepts alone.

python -m scripts.measure_multi_label
"""

from collections import Counter

from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.harness import SHARED
from sortal import ConceptClassifier
from sortal.evaluation.scores import Matches
from sortal.theses.corpora import read_published


def micro_f1(corpus, topics, every=1):
    """Train on every story with one of `topics`, of which one in `every` keeps its labels."""
    train, test = (
        [(story.text, kept) for story in part if (kept := [label for label in story.labels if label in topics])]
        for part in (corpus.train, corpus.test)
    )
    labels = [kept if row % every == 0 else None for row, (_, kept) in enumerate(train)]
    predicted = (
        ConceptClassifier(encoder=None).fit([text for text, _ in train], labels).predict([text for text, _ in test])
    )
    as_matrix = MultiLabelBinarizer(classes=sorted(topics)).fit_transform
    return 100 * Matches.of(as_matrix([truth for _, truth in test]), as_matrix(predicted)).micro_f1


if __name__ == "__main__":
    corpus = read_published(SHARED / "data/reuters21578.tar.gz")
    trained, tested = (
        Counter(label for story in part for label in story.labels) for part in (corpus.train, corpus.test)
    )
    top_ten = {topic for topic, _ in trained.most_common(10)}
    print(f"top ten, all labels: {micro_f1(corpus, top_ten):.1f}")
    print(f"top ten, one story in 65 labelled: {micro_f1(corpus, top_ten, every=65):.1f}")
    in_both = trained.keys() & tested.keys()
    print(f"{len(in_both)} topics, all labels: {micro_f1(corpus, in_both):.1f}")
