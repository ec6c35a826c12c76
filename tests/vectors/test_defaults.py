import copy
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from sortal.errors import ModelFileError
from sortal.vectors import defaults
from sortal.vectors.base import to_unit
from sortal.vectors.encoder import open_encoder, restore_encoder
from sortal.vectors.hub import ModelFiles
from sortal.vectors.memory import recent
from sortal.vectors.tuning import WrongBaseError

TEXTS = ["late parcel", "bill", "", "parcel late", "zzz bill late parcel", "late " * 40]


def in_a_new_process(stored):
    defaults._running.clear()
    recent.clear()
    return restore_encoder(stored[0], json.loads(json.dumps(stored[1])))


@pytest.mark.parametrize("language", ["en", "fr"])
def test_a_default_is_its_base_with_the_difference_prefix_length_and_layers(bert, tuned, language):
    encoder = open_encoder("auto", language)
    expected = to_unit(np.array([bert.states(f"query : {text}", 10, tuned, layers=1).mean(0) for text in TEXTS]))
    np.testing.assert_allclose(encoder.encode(TEXTS), expected, atol=0.01)
    assert (encoder.is_ours, encoder.is_multilingual_default) == (language == "en", language != "en")


def test_no_two_neighbouring_weights_can_saturate_16_bits(ours):
    matrices = [array for name, array in ours.stored()[0].items() if name.endswith("weight") and array.ndim == 2]
    assert len(matrices) == 6
    assert all(255 * np.abs(matrix[::2].astype(int) + matrix[1::2]).max() < 2**15 for matrix in matrices)


def test_ours_is_stored_whole(ours, tmp_path):
    vectors, stored = ours.encode(TEXTS), ours.stored()
    assert restore_encoder(*stored) is pickle.loads(pickle.dumps(ours)) is copy.deepcopy(ours) is ours
    shutil.rmtree(tmp_path / "hub")
    defaults.ENGLISH.unlink()
    restored = in_a_new_process(stored)
    assert restored is not ours and restored.is_ours and restored.fingerprint == ours.fingerprint
    np.testing.assert_array_equal(restored.encode(TEXTS), vectors)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("words", lambda array: array[:5]),
        ("0.up.weight", lambda array: array.astype(np.float32)),
        ("0.down.scale", lambda array: array[:-1]),
        ("last.bias", lambda array: array * np.nan),
        ("positions", lambda array: array[:0]),
        ("tokenizer", lambda array: array[:-9]),
        ("heads", lambda _: 5),
        ("heads", lambda _: 0),
        ("heads", lambda _: -2),
        ("kind", lambda _: "later"),
    ],
)
def test_a_damaged_encoder_is_refused_in_one_line(ours, name, damage):
    arrays, settings = ours.stored()
    holder = arrays if name in arrays else settings
    holder[name] = damage(holder[name])
    with pytest.raises(ModelFileError, match="stored encoder is damaged") as refusal:
        restore_encoder(arrays, settings)
    assert "\n" not in str(refusal.value)


def test_the_multilingual_encoder_is_prepared_once_with_a_notice(tuned, tmp_path, caplog):
    vectors = open_encoder("auto", "fr").encode(TEXTS)
    assert [message[:34] for message in caplog.messages] == ["Preparing the multilingual encoder"]
    shutil.rmtree(tmp_path / "hub")
    defaults.open_multilingual.cache_clear()
    defaults._running.clear()
    np.testing.assert_array_equal(open_encoder("auto", "zh").encode(TEXTS, remember=False), vectors)
    assert len(caplog.messages) == 1


def test_a_stored_multilingual_encoder_is_made_again_from_its_own_difference(tuned, tmp_path):
    encoder = open_encoder("auto", "fr")
    vectors, stored = encoder.encode(TEXTS), encoder.stored()
    assert "words" not in stored[0] and pickle.loads(pickle.dumps(encoder)) is encoder
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "multilingual.safetensors").unlink()
    np.testing.assert_array_equal(in_a_new_process(stored).encode(TEXTS), vectors)


def test_another_base_is_refused(bert, tuned, publish, tmp_path):
    (bert.folder / "model.safetensors").write_bytes(b"other weights")
    publish()
    with pytest.raises(WrongBaseError, match="SHA-256"):
        defaults.build_english(tmp_path / "english.safetensors", tmp_path / "built")


@pytest.mark.parametrize(("language", "fix"), [("en", "pip install"), ("fr", "huggingface.co")])
def test_a_default_that_cannot_be_had_gives_the_fix_each_time(tuned, tmp_path, caplog, language, fix):
    shutil.rmtree(tmp_path / "hub")
    defaults.ENGLISH.unlink()
    assert open_encoder("auto", language) is open_encoder("auto", language) is None
    assert [fix in message for message in caplog.messages if "words and concepts alone" in message] == [True, True]


def test_the_shipped_encoder_agrees_with_its_32_bit_form_on_this_processor():
    if not (defaults.ENGLISH.exists() and (defaults.DIFFERENCES / "english.safetensors").exists()):
        pytest.skip("sortal was built without its encoder")
    encoder, tuning = open_encoder("auto"), defaults.default_tuning("english")
    assert f"`{tuning.header['base']}`" in (Path(__file__).parents[2] / "NOTICES.md").read_text("utf-8")
    if not ModelFiles(tuning.header["base"], tuning.header["revision"]).find("model.safetensors"):
        pytest.skip("needs the base from the Hugging Face hub, which cannot be reached")
    texts = ["My parcel never came", "Charged TWICE!!! 😡", "ok", "", "Organic oat milk, 1 l", "Can I return it? " * 50]
    network, tokenizer = tuning.network(), tuning.tokenizer()
    exact = to_unit(np.vstack([network(np.array([tokenizer.encode(encoder.prefix + t).ids])).mean(1) for t in texts]))
    centre = exact.mean(0)  # uncentred, even unrelated texts can be close
    assert (to_unit(exact - centre) * to_unit(encoder.encode(texts) - centre)).sum(1).min() > 0.98
