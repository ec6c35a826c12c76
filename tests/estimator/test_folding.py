import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sortal import ConceptClassifier
from sortal.estimator.assembly import assemble
from sortal.estimator.fitting import Linear
from sortal.estimator.labels import Labels
from sortal.estimator.learning import Learned
from sortal.estimator.prior import Prior
from sortal.text.strings import Strings
from sortal.views.lexicon import Lexicon

WORDS = ["the", "hot", "dog", "dogs", "mice", "bank", "café", "qzxjvk", "42", "AIDS", "invocie", "£", "armed forces,"]
TEXTS = st.lists(
    st.lists(st.sampled_from(WORDS), max_size=70).map(lambda words: " ".join(["bank", *words])),
    min_size=1,
    max_size=6,
    unique=True,
)


def problem_of(texts, encoder=None):
    labels = Labels.of(["money"] * len(texts), len(texts), ["animals", "money"])
    return ConceptClassifier(encoder=encoder, language="en")._problem(Strings.of(texts), labels)


def check_folding(problem, seed):
    random, views = np.random.default_rng(seed), problem.views

    def noise(*shape):
        return random.standard_normal(shape, np.float32)

    prior = Prior(views, noise(len(views)) * [view.prior is not None for view in views], noise(len(views), 2))
    prior = prior._replace(offsets=prior.offsets * (prior.strengths != 0)[:, None])
    weights = {place: noise(view.features.width, 2) for place, view in enumerate(views) if view.features}
    linear = Linear(
        prior,
        weights,
        noise(len(views) + 1, 2) * [[place in weights or place == len(views)] for place in range(len(views) + 1)],
    )
    expected = linear.scores(problem.training.rows)
    scores = assemble(problem, Learned(linear, None, None, 1.0), 1).scores(problem.training.texts)
    np.testing.assert_allclose(scores, expected - expected.mean(1, keepdims=True), atol=0.01)


@pytest.fixture(scope="module")
def small_tables():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sortal.estimator.folding._MOST_CELLS", 0)
        yield


@given(TEXTS, st.integers(0, 100))
def test_the_folded_table_equals_the_unfolded_model(small_tables, texts, seed):
    check_folding(problem_of(texts), seed)


def test_the_encoders_part_equals_the_unfolded_model(small_tables):
    check_folding(problem_of(["a dog at the bank", "The bank was shut"], "auto"), 0)


def test_the_lexicon_holds_the_row_that_describing_a_word_gives():
    knowledge, terms = problem_of(["a dog"]).terms.knowledge, ["puppy", "cheque"]
    lexicon = Lexicon.of(knowledge)
    rows = lexicon.rows(np.array([lexicon.terms.tolist().index(term) for term in terms]))
    described = knowledge.describe(terms)
    assert np.abs(rows.meanings - described.meanings).max() < np.abs(described.meanings).max() / 200  # in 8 bits
