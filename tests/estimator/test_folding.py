import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sortal.estimator.folding import Folder
from sortal.estimator.regression import Linear
from sortal.inference.review import non_answer_entries
from sortal.model import Model
from sortal.text.strings import Strings
from sortal.thesaurus import Thesaurus
from sortal.vectors.static import StaticVectors
from sortal.views.cues import Cues
from sortal.views.knowledge import Knowledge
from sortal.views.lexicon import Lexicon
from sortal.views.pool import Pool
from sortal.views.views import Views

WORDS = ["the", "hot", "dog", "dogs", "mice", "bank", "café", "qzxjvk", "42", "AIDS", "invocie", "£", "armed forces,"]
TEXTS = st.lists(
    st.lists(st.sampled_from(WORDS), max_size=70).map(lambda words: " ".join(["bank", *words])),
    min_size=1,
    max_size=6,
    unique=True,
)


@pytest.fixture(scope="module")
def knowledge():
    return Knowledge.of(Thesaurus.open("wordnet"), StaticVectors.open(), "en")


def views_of(texts, knowledge):
    rows = Strings.of([*texts, "animals", "money"])
    pool = Pool.of(rows, np.ones(len(rows), bool), knowledge)
    return Views(pool, knowledge, Cues.of(pool.counts[-2:], pool.rows, 0 * pool.rows.senses[:2], knowledge))


def random_linear(views, seed):
    random = np.random.default_rng(seed)
    weights = random.standard_normal((len(views.design.columns), 2), np.float32)
    return Linear(weights, random.standard_normal(2, np.float32))


def folded(views, knowledge, linear, whole):
    folder = Folder(views, knowledge, 2, non_answer_entries(), whole)
    return Model(["animals", "money"], folder.table(linear, np.zeros(2), 1), folder.meanings)


@given(TEXTS, st.integers(0, 100))
def test_the_folded_table_equals_the_unfolded_model(knowledge, texts, seed):
    views = views_of(texts, knowledge)
    linear = random_linear(views, seed)
    scores = folded(views, knowledge, linear, whole=False).scores(texts)
    np.testing.assert_allclose(scores, linear.scores(views.design)[:-2], atol=0.01)


def test_a_word_that_the_texts_lack_gets_the_row_that_describing_it_gives(knowledge):
    views = views_of(["a dog at the bank"], knowledge)
    linear = random_linear(views, 0)
    terms = ["puppy", "cheque"]
    lexicon = Lexicon.of(knowledge)
    rows = lexicon.rows(np.array([lexicon.terms.tolist().index(term) for term in terms]))
    described = knowledge.describe(terms, knowledge.senses(terms), knowledge.pieces(terms))
    assert np.abs(rows.vectors - described.vectors).max() < np.abs(described.vectors).max() / 200  # kept in 8 bits
    weights, norms = views.fold(rows, np.ones(2, np.float32), linear.weights)
    expected = 2 * weights / np.sqrt(views.floor + 4 * norms)[:, None] + linear.offsets  # a first word's tf is 2
    np.testing.assert_allclose(folded(views, knowledge, linear, whole=True).scores(terms), expected, atol=0.01)
