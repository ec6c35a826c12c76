import numpy as np
import pytest

from sortal import Thesaurus
from sortal.errors import InputError
from sortal.senses import Disambiguator
from sortal.text.strings import Strings
from sortal.theses.corpora import Corpus, Document, read_published
from sortal.theses.ifrim.baselines import Baselines, Split
from sortal.theses.ifrim.senses_study import judge, read_annotated
from sortal.theses.ifrim.study import BAYES, LATENT, MARK, N_FEATURES, Methods, Topics


def test_draws_nest_and_never_share_a_row_with_the_unlabelled_or_test_texts():
    train = [Document(str(row), ("ab"[row % 2],)) for row in range(20)]
    topics = Topics.of(Corpus("toy", [*train, Document("both", ("a", "b"))], train[:3]))
    small, large = (topics.split(size, 10, 0, unlabelled=True) for size in (2, 5))
    assert topics.sizes() == [2, 5, 10]
    assert np.bincount(large.labels).tolist() == [5, 5]
    assert set(small.labelled) < set(large.labelled)
    assert sorted([*large.labelled, *large.unlabelled, *large.test]) == list(range(23))


def test_texts_in_several_categories_alone_are_refused():
    both = [Document("text", ("a", "b"))]
    with pytest.raises(InputError, match="exactly one"):
        Topics.of(Corpus("toy", both, both))


def test_incremental_mapping_carries_an_unseen_concept_to_its_nearest_relative():
    texts = Strings.of(["the violin", "the horse", "the cello", "the zebra"])
    split = Split(np.arange(2), np.arange(2), np.arange(0), np.arange(2, 4), 10, 0)
    baselines = Baselines(texts, 2, Thesaurus.open(), "en", 0)
    assert baselines.svm_on_senses(split).tolist() == [0, 1]
    assert len(set(baselines.svm(split))) == 1


def test_disambiguation_leads_the_first_sense(shared):
    documents = [each for path in sorted((shared / "data/senses").iterdir()) for each in read_annotated(path)]
    first, default = (judge(documents, Disambiguator(method=method))["right"] for method in ("first", "default"))
    assert len(first) == 4381
    assert first.mean() == pytest.approx(64.1, abs=0.05)
    assert default.mean() >= first.mean() + 4


def test_the_latent_model_leads_naive_bayes_on_reuters(shared):
    topics = Topics.of(read_published(shared / "data/reuters21578.tar.gz"))
    methods = Methods(topics, Thesaurus.open(), "en", 0)

    def accuracy(name, size):
        outcomes = [methods.run(name, topics.split(size, N_FEATURES, draw, name.endswith(MARK))) for draw in range(10)]
        return 100 * np.mean([each.truth == each.predicted for each in outcomes])

    for size in (5, 10):
        assert accuracy(LATENT + MARK, size) >= accuracy(BAYES, size) + 3
    assert accuracy(LATENT, 5) > accuracy(BAYES, 5)
