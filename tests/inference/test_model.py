import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from sortal.errors import ModelFileError
from sortal.inference.file import FORMAT
from sortal.inference.meanings import Meanings
from sortal.inference.review import non_answer_entries
from sortal.inference.table import FoldedTable, quantise
from sortal.model import Model
from sortal.storage import load_arrays, save_arrays
from sortal.text.index import entries_of, pair_key
from sortal.text.strings import Strings
from sortal.text.tokens import hash_words

WORDS = ["courier", "invoice", "laté", "the"]
WEIGHTS = np.array([[-3, 3], [4, -4], [-1, 1], [0.1, -0.1], [-2, 2]], np.float32)  # the last is "the courier"
NORMS = np.array([1, 2, 1, 0.1, 1], np.float32)
OFFSETS = np.array([[0.1, -0.1], [0, 0]], np.float32)
TEXTS = st.lists(st.sampled_from([*WORDS, "zzz", ",", "👍"]), max_size=80).map(" ".join)


def small_model():
    pair = pair_key.py_func(np.array([13]), np.array([10]))
    entries = [
        entries_of(hash_words(WORDS), np.arange(4), 10 + np.arange(4)),
        entries_of(pair, 4),
        non_answer_entries(),
    ]
    table = FoldedTable(np.concatenate(entries), *quantise(WEIGHTS), OFFSETS, NORMS, floor=0.5, pair_window=6)
    senses, broader = np.array([0, -1, -1, -1, -1], np.int32), np.array([1, -1], np.int32)
    meanings = Meanings(senses, senses >= 0, broader, Strings.of(["c1", "c2"]), Strings.of(["courier", "messenger"]))
    return Model(["billing", "delivery"], table, meanings)


MODEL = small_model()


def plain_scores(text):
    words = text.replace(",", "").split()
    places = [[at for at, word in enumerate(words) if word == known] for known in WORDS]
    places.append([at for at, pair in enumerate(pairwise(words[:6])) if pair == ("the", "courier")])
    if not any(places):
        return OFFSETS[1]
    tf = np.array([(1 + np.log(len(found))) * (1 + 8 / (8 + found[0])) if found else 0 for found in places])
    return OFFSETS[0] + sum(
        tf[part] @ WEIGHTS[part] / np.sqrt(0.5 + tf[part] ** 2 @ NORMS[part]) for part in (slice(4), slice(4, 5))
    )


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_the_kernel_agrees_with_plain_python(texts):
    np.testing.assert_allclose(MODEL.scores(texts), [plain_scores(text) for text in texts], atol=1e-3)


@given(TEXTS)
def test_evidence_adds_up_to_the_score_and_points_at_its_words(text):
    (prediction,) = MODEL.explain([text])
    assert prediction.category == MODEL.predict([text])[0]
    assert prediction.score == pytest.approx(MODEL.scores([text]).max(), abs=1e-5)
    assert prediction.baseline + sum(item.weight for item in prediction.evidence) == pytest.approx(
        prediction.score, abs=1e-5
    )
    assert all(text[item.start : item.end] == item.word for item in prediction.evidence)


def test_because_names_the_strongest_words_and_their_broader_concepts():
    (prediction,) = MODEL.explain(["LATÉ again: Courier"])
    assert prediction.because == "Courier (messenger), LATÉ"
    strongest = prediction.evidence[0]
    assert (strongest.concept, strongest.concept.id, strongest.broader) == ("courier", "c1", "messenger")


def test_review_says_why_and_silent_texts_get_no_category():
    answers = MODEL.answer([" ", "N/A", "-", "zxqv blorf", "the", "invoice"])
    assert answers.category.tolist() == [-1, -1, -1, 0, 0, 0]
    assert answers.review.tolist() == [
        "empty text",
        "not an answer",
        "not an answer",
        "no known words",
        "close call between billing and delivery",
        "",
    ]


def test_doubtful_texts_get_no_category_under_a_least_confidence():
    answers = MODEL.answer(["invoice", "laté"], min_confidence=0.95)
    assert answers.category.tolist() == [0, -1]
    assert answers.review[1] == "too doubtful to sort: perhaps delivery"


def test_a_given_label_is_kept_and_flagged_if_it_looks_wrong():
    given_labels = csr_array([[False, True], [False, True], [False, False]]), np.array([True, True, False])
    answers = MODEL.answer(["invoice", "courier", "invoice"], given=given_labels)
    assert answers.category.tolist() == [1, 1, 0]
    assert answers.review.tolist() == ["the label looks wrong: it reads like billing", "", ""]


def test_without_norms_scores_are_plain_counts():
    plain = replace(MODEL, table=replace(MODEL.table, norms=np.zeros(0), pair_window=0))
    np.testing.assert_allclose(plain.scores(["invoice invoice laté"]), [[7.1, -7.1]], atol=1e-3)


def test_no_texts_give_no_answers():
    assert len(MODEL.predict([])) == len(MODEL.answer([]).review) == len(MODEL.explain([])) == 0


def test_threads_and_parts_change_no_answer(tmp_path):
    MODEL.save(tmp_path / "m")
    texts = [" ".join(np.random.default_rng(seed).choice(WORDS, 9)) for seed in range(100)] * 150
    fresh = Model.load(tmp_path / "m")
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: fresh.scores(texts, n_jobs=2), range(8)))
    assert all(np.array_equal(scores, np.tile(MODEL.scores(texts[:100]), (150, 1))) for scores in results)


def test_a_saved_or_pickled_model_explains_as_before(tmp_path):
    MODEL.save(tmp_path / "m")
    texts = ["the courier", "invoice", ""]
    assert (
        Model.load(tmp_path / "m").explain(texts)
        == pickle.loads(pickle.dumps(MODEL)).explain(texts)
        == MODEL.explain(texts)
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "m.sortal"
    MODEL.save(path)
    return path


def test_a_later_format_is_refused(saved, tmp_path):
    arrays, settings = load_arrays(saved)
    save_arrays(tmp_path / "later", arrays, {**settings, "format": FORMAT + 1})
    with pytest.raises(ModelFileError, match="Upgrade"):
        Model.load(tmp_path / "later")


def test_a_pickle_is_refused_unread(tmp_path):
    class Touch:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "m").write_bytes(pickle.dumps(Touch()))
    with pytest.raises(ModelFileError, match="not a sortal model"):
        Model.load(tmp_path / "m")
    assert not (tmp_path / "ran").exists()


@given(st.data())
def test_a_cut_or_altered_file_is_refused(saved, data):
    content = saved.read_bytes()
    at = data.draw(st.integers(0, len(content) - 1))
    altered = content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :]
    damaged = saved.with_name("damaged")
    damaged.write_bytes(data.draw(st.sampled_from([content[:at], altered])))
    with pytest.raises(ModelFileError):
        Model.load(damaged)


@pytest.mark.parametrize("name", ["entries.term", "senses", "broader", "ids.offsets", "names.offsets"])
def test_an_index_out_of_bounds_never_reaches_a_kernel(saved, tmp_path, name):
    arrays, settings = load_arrays(saved)
    save_arrays(tmp_path / "m", {**arrays, name: arrays[name] + np.int32(1000)}, settings)
    with pytest.raises(ModelFileError):
        Model.load(tmp_path / "m")


@pytest.mark.parametrize("name", ["entries.term", "weights", "offsets", "norms", "senses", "hinted", "names.utf8"])
def test_a_short_array_never_reaches_a_kernel(saved, tmp_path, name):
    arrays, settings = load_arrays(saved)
    save_arrays(tmp_path / "m", {**arrays, name: arrays[name][:-1]}, settings)
    with pytest.raises(ModelFileError):
        Model.load(tmp_path / "m")
