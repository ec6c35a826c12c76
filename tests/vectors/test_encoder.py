import multiprocessing
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sortal.errors import InputError
from sortal.vectors import memory
from sortal.vectors.encoder import open_encoder
from sortal.vectors.memory import recent

TEXTS = ["late parcel", "bill", "", "parcel late", "zzz bill late parcel", "bill", "late " * 40]


def many_texts(count):
    random = np.random.default_rng(0)
    return [" ".join(random.choice(["late", "parcel", "bills", "zzz"], random.integers(12))) for _ in range(count)]


def directions_for(pieces):
    return np.random.default_rng(0).normal(size=pieces.vectors.shape).astype(np.float32)


def words_of(encoder, text):
    pieces = encoder.read(["bill", text])
    offsets, starts, ends, _ = pieces.shares(pieces.vectors)
    return [text.encode()[starts[at] : ends[at]].decode() for at in range(*offsets[1:])]


class Lengths:
    def encode(self, texts):
        return [[len(text), 4] for text in texts]


def test_each_text_is_encoded_once(ours, batches):
    first = ours.encode(TEXTS)
    assert sorted(batches) == [1, 1, 1, 1, 2]  # six distinct texts, two of them of one length
    np.testing.assert_array_equal(open_encoder("auto").read(TEXTS[::-1]).vectors, first[::-1])
    ours.encode(["late " * 10**6, "late " * 10**6 + "bill"])  # the same as the last text, as far as it is read
    assert sum(batches) == 6


def test_texts_need_not_be_remembered(ours, batches):
    np.testing.assert_array_equal(ours.encode(["bill"], remember=False), ours.encode(["bill"]))
    assert batches == [1, 1]


def test_the_memory_is_bounded_and_keeps_the_latest(ours, batches, monkeypatch):
    monkeypatch.setattr(memory, "MEMORY_BYTES", 1200)
    ours.encode(["bill", "late", "parcel"])
    ours.encode(["late", "parcel"])
    assert batches == [3]
    ours.encode(["bill"])
    assert batches == [3, 1]


@pytest.mark.parametrize("bits", [8, 32])
def test_a_text_gets_the_same_bits_in_any_batch_and_on_any_threads(bert, ours, bits):
    encoder, texts = ours if bits == 8 else open_encoder(bert.folder), many_texts(4000)
    together = encoder.read(texts, n_jobs=2)
    offsets, _, _, shares = together.shares(directions := directions_for(together))
    for at in range(0, len(texts), 100):
        recent.clear()
        alone = encoder.read([texts[at]], n_jobs=1)
        np.testing.assert_array_equal(alone.vectors[0], together.vectors[at])
        np.testing.assert_array_equal(alone.shares(directions[[at]]).shares, shares[offsets[at] : offsets[at + 1]])


def test_threads_may_share_an_encoder(ours, monkeypatch):
    monkeypatch.setattr(memory, "MEMORY_BYTES", 20_000)
    texts = many_texts(400)
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(ours.encode, [texts[start : start + 20] for start in range(0, 400, 20)]))
    np.testing.assert_array_equal(np.concatenate(parts), ours.encode(texts, remember=False))


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_child_encodes_though_another_thread_held_the_memory(ours):
    expected, held, done = ours.encode(TEXTS, n_jobs=2, remember=False), threading.Event(), threading.Event()

    def hold():
        with recent.lock:
            held.set()
            done.wait()

    threading.Thread(target=hold).start()
    held.wait()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_array_equal(ours.encode(TEXTS, n_jobs=2), expected), daemon=True
    )
    child.start()
    done.set()
    child.join(30)
    assert child.exitcode == 0


def test_a_words_share_is_that_of_its_pieces_and_an_even_part_of_the_rest(bert):
    bert.write("config_sentence_transformers.json", {"prompts": {"classification": "query: "}})
    pieces = open_encoder(bert.folder).read(["late parcels"])
    directions = directions_for(pieces)
    states = bert.states("query : late parcel ##s")
    parts = states @ directions[0] / np.linalg.norm(states.sum(0))
    expected = np.array([parts[3], parts[4] + parts[5]]) + parts[:3].sum() / 2
    np.testing.assert_allclose(pieces.shares(directions).shares, expected, atol=0.01)


def test_a_texts_shares_sum_to_its_score(ours):
    pieces = ours.read([*TEXTS, " ", "\0"])
    offsets, _, _, shares = pieces.shares(directions := directions_for(pieces))
    np.testing.assert_allclose(np.add.reduceat(shares, offsets[:-1]), (pieces.vectors * directions).sum(1), atol=1e-5)
    assert [len(array) for array in ours.read([]).shares(np.zeros((0, ours.width)))] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  Late\nparcels ", ["Late", "parcels"]),
        ("Café's bill: 😀", ["Café's", "bill", ":", "😀"]),
        ("cafe\u0301s cafe\u0301", ["cafe\u0301s", "cafe\u0301"]),
        ("包裹late", ["包", "裹", "late"]),
        ("İİİ İ bill", ["İİİ", "İ", "bill"]),
        ("", [""]),
    ],
)
def test_words_are_spans_of_the_texts_own_bytes(bert, ours, text, words):
    bert.write("sentence_bert_config.json", {"do_lower_case": True})
    assert words_of(ours, text) == words_of(open_encoder(bert.folder), text) == words


def test_an_encoder_that_cannot_be_split_gives_one_span(bert):
    bert.write_modules(Pooling={"pooling_mode": "cls"})
    for source in (bert.folder, Lengths()):
        assert words_of(open_encoder(source), "late café") == ["late café"]


def test_any_object_with_encode_serves_but_cannot_be_stored():
    encoder = open_encoder(Lengths())
    assert encoder.width == 2 and not encoder.is_ours
    np.testing.assert_allclose(pickle.loads(pickle.dumps(encoder)).encode(["abc", ""]), [[0.6, 0.8], [0, 1]])
    with pytest.raises(InputError, match="Lengths object cannot be saved"):
        encoder.stored()


@pytest.mark.parametrize(
    ("result", "cause"),
    [([1, 2], r"shape \(2,\)"), ([[1, 2]], r"shape \(1, 2\)"), ([[1], [np.nan]], "NaN"), ([[1], [1, 2]], "no array")],
)
def test_what_an_object_gives_is_checked(result, cause, monkeypatch):
    monkeypatch.setattr(Lengths, "encode", lambda *_: result)
    with pytest.raises(InputError, match=cause):
        open_encoder(Lengths()).encode(["a", "b"])


@pytest.mark.parametrize("source", [3, True, Lengths, b"name"])
def test_what_is_no_encoder_is_refused(source):
    with pytest.raises(InputError, match="is no encoder"):
        open_encoder(source)


def test_encoders_import_no_heavy_library():
    heavy = "{'sklearn', 'scipy.sparse', 'onnx', 'huggingface_hub'}"
    program = f"import sys, sortal.vectors.encoder; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout.strip() == b"set()"
