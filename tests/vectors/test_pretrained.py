import json
import pickle

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

from sortal.errors import InputError, ModelFileError
from sortal.vectors import pretrained
from sortal.vectors.encoder import open_encoder, restore_encoder
from sortal.vectors.graph import Graph
from sortal.vectors.hub import ModelFiles
from sortal.vectors.memory import recent

TEXTS = ["late parcel", "bill", "", "parcel late", "zzz bill late parcel", "bill", "late " * 40]


def assert_encodes_as(encoder, vector_of):
    expected = np.array([vector_of(text) for text in TEXTS])
    vectors = open_encoder(encoder).encode(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-4)


def in_a_new_process(stored):
    pretrained._open.cache_clear()
    recent.clear()
    return restore_encoder(stored[0], json.loads(json.dumps(stored[1])))


def test_weights_alone_compute_what_plain_numpy_does(bert):
    assert_encodes_as(bert.folder, lambda text: bert.states(text).mean(0))
    assert open_encoder(bert.folder).encode([]).shape == (0, 32)


def test_the_older_names_of_tensors_are_read(bert):
    older = {"bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor
             for name, tensor in bert.weights.items()}  # fmt: skip
    save_file(older, bert.folder / "model.safetensors")
    assert_encodes_as(bert.folder, lambda text: bert.states(text).mean(0))


def test_an_onnx_file_runs_whatever_the_architecture(bert):
    graph, table = Graph(), np.random.default_rng(0).normal(size=(300, 3)).astype("f")
    looked_up = graph.node("Gather", table, graph.input("input_ids", "int64"), axis=0)
    content = graph.serialise([graph.node("LeakyRelu", looked_up, alpha=0.25)])
    assert onnx.numpy_helper.to_array(onnx.load_from_string(content).graph.initializer[0]).tolist() == table.tolist()
    (bert.folder / "model.onnx").write_bytes(content)
    bert.write("config.json", {"model_type": "mpnet"})
    expected = np.maximum(table, table / 4)[[1, 4, 5]].sum(0)
    np.testing.assert_allclose(
        open_encoder(bert.folder).encode(["late parcel"])[0], expected / np.linalg.norm(expected), 1e-5
    )


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": True}, lambda x: [*x.max(0), *x.mean(0)]),
        ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
        ({"pooling_mode": "weightedmean"}, lambda x: sum(at * row for at, row in enumerate(x, 1))),
    ],
)
def test_the_models_pooling_is_used(bert, settings, pool):
    bert.write_modules(Pooling=settings, Normalize={})
    assert_encodes_as(bert.folder, lambda text: pool(bert.states(text)))


def test_a_dense_step_follows_the_pooling(bert):
    bert.write_modules(Pooling={"pooling_mode": "mean"}, Dense={"activation_function": "torch.nn.Tanh"})
    save_file({"linear.weight": np.eye(3, 32), "linear.bias": np.ones(3)}, bert.folder / "2_Dense/model.safetensors")
    assert_encodes_as(bert.folder, lambda text: np.tanh(bert.states(text).mean(0)[:3] + 1))


def test_the_models_prefix_and_length_are_used(bert):
    bert.write("config_sentence_transformers.json", {"prompts": {"q": "query: "}, "default_prompt_name": "q"})
    bert.write("sentence_bert_config.json", {"max_seq_length": 5})
    assert_encodes_as(bert.folder, lambda text: bert.states(f"query : {text}", 5).mean(0))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", json.dumps({"model_type": "mpnet"}), "only plain BERT models run .*'mpnet'"),
        ("config.json", json.dumps({"model_type": "bert", "hidden_act": "relu"}), "only plain BERT"),
        ("config.json", "{", "config.json is not valid JSON"),
        ("modules.json", json.dumps([{}, {"type": "x.CNN", "path": "1"}]), "has a CNN step"),
        ("model.safetensors", "cut short", "cannot be run"),
        ("model.onnx", "cut short", "cannot be run"),
        ("tokenizer.json", None, "Cannot get tokenizer.json"),
    ],
)
def test_a_model_that_cannot_run_is_refused_in_one_line(bert, name, content, cause):
    (bert.folder / name).write_text(content) if content else (bert.folder / name).unlink()
    with pytest.raises(InputError, match=cause) as refusal:
        open_encoder(bert.folder)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", ["toy/absent", "no/such/folder", ""])
def test_a_name_that_finds_nothing_is_refused(publish, name):
    with pytest.raises(InputError, match=r"Cannot get config\.json"):
        open_encoder(name)


@pytest.mark.parametrize("lost", ["modules.json", "sentence_bert_config.json", "1_Pooling/config.json"])
def test_a_file_lost_from_the_hubs_cache_is_named_and_a_stored_encoder_does_without_it(bert, publish, lost):
    bert.write_modules(Pooling={"pooling_mode": "cls"})
    bert.write("sentence_bert_config.json", {"max_seq_length": 3})
    snapshot = publish()
    stored = open_encoder("toy/bert").stored()
    (snapshot / lost).unlink()
    assert_encodes_as(in_a_new_process(stored), lambda text: bert.states(text, 3)[0])
    with pytest.raises(InputError, match=f"Cannot get {lost}"):
        open_encoder("toy/bert")


def test_a_stored_encoder_keeps_to_its_commit(bert, publish):
    publish()
    stored = open_encoder("toy/bert").stored()
    save_file({name: -tensor for name, tensor in bert.weights.items()}, bert.folder / "model.safetensors")
    publish("b" * 40)
    assert open_encoder("toy/bert").fingerprint != stored[1]["fingerprint"]
    assert_encodes_as(in_a_new_process(stored), lambda text: bert.states(text).mean(0))


@pytest.mark.parametrize("changed", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_changed_encoder_is_refused(bert, changed):
    stored, path = open_encoder(bert.folder).stored(), bert.folder / changed
    if changed == "model.safetensors":
        save_file({name: -tensor for name, tensor in bert.weights.items()}, path)
    else:
        path.write_text(path.read_text().replace("parcel", "box").replace('heads": 2', 'heads": 16'))
    with pytest.raises(ModelFileError, match="has changed since this model was fitted"):
        restore_encoder(*stored)


def test_it_pickles_as_its_name_and_shares_its_session(bert, monkeypatch):
    monkeypatch.chdir(bert.folder.parent)
    encoder = open_encoder(bert.folder.name)
    assert encoder.source == str(bert.folder)
    assert len(pickle.dumps(encoder)) < 1000
    assert pickle.loads(pickle.dumps(encoder)) is encoder


def from_hub(name):
    if not ModelFiles(name).find("config.json"):
        pytest.skip(f"needs {name} from the Hugging Face hub, which cannot be reached")
    return name


def test_minilm_built_from_its_weights_matches_a_published_export(tmp_path):
    files = ModelFiles(from_hub("sentence-transformers/all-MiniLM-L6-v2"))
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / file).symlink_to(files.get(file))
    texts = ["The parcel never came.", "Où est mon colis ? 包裹", "", "I was charged twice for one order. " * 20]
    exported = open_encoder(from_hub("Xenova/all-MiniLM-L6-v2")).encode(texts)
    np.testing.assert_allclose(open_encoder(tmp_path).encode(texts), exported, atol=1e-5)


def test_e5_gets_its_prefix_and_finds_a_paraphrase():
    encoder = open_encoder(from_hub("intfloat/e5-small-v2"))
    assert (encoder.prefix, encoder.length, encoder.width) == ("query: ", 512, 384)
    asked, *others = encoder.encode(["My parcel is late", "I was billed twice", "The package has not arrived"])
    assert others[1] @ asked > others[0] @ asked
