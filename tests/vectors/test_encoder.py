import json
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer

from sortal.errors import InputError, MissingExtraError
from sortal.vectors import encoder as encoder_module
from sortal.vectors.bert import bert_graph
from sortal.vectors.encoder import SentenceEncoder
from sortal.vectors.hub import model_file
from sortal.vectors.transformer import Transformer

PIECES = ["[UNK]", "[CLS]", "query", ":", "late", "parcel", "bill"]
WIDTH, HEADS, POSITIONS = 8, 2, 12
CONFIG = {
    "model_type": "bert",
    "num_hidden_layers": 2,
    "num_attention_heads": HEADS,
    "max_position_embeddings": POSITIONS,
}
TEXTS = ["late parcel", "bill", "", "parcel late", "zzz bill late parcel", "bill", "late " * 40]


def random_weights():
    shapes = {
        "embeddings.word_embeddings.weight": (len(PIECES), WIDTH),
        "embeddings.position_embeddings.weight": (POSITIONS, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    parts = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            parts[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        parts |= {f"{layer}.intermediate.dense": (16, WIDTH), f"{layer}.output.dense": (WIDTH, 16)}
        parts |= {f"{layer}.attention.output.LayerNorm": (WIDTH,), f"{layer}.output.LayerNorm": (WIDTH,)}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    random = np.random.default_rng(0)
    return {name: random.normal(0, 0.7, shape).astype(np.float32) for name, shape in shapes.items()}


WEIGHTS = random_weights()


def plain_states(text, length=POSITIONS):
    """BERT as its paper gives it, for one text."""

    def dense(x, name):
        return x @ WEIGHTS[f"{name}.weight"].T + WEIGHTS[f"{name}.bias"]

    def normalise(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * WEIGHTS[f"{name}.LayerNorm.weight"] + WEIGHTS[f"{name}.LayerNorm.bias"]

    ids = [1, *(PIECES.index(word) if word in PIECES else 0 for word in text.split())][:length]
    rows = {"word": ids, "position": list(range(len(ids))), "token_type": [0]}
    x = normalise(sum(WEIGHTS[f"embeddings.{kind}_embeddings.weight"][at] for kind, at in rows.items()), "embeddings")
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        roles = [np.hsplit(dense(x, f"{layer}.attention.self.{role}"), HEADS) for role in ("query", "key", "value")]
        heads = [softmax(q @ k.T / np.sqrt(WIDTH / HEADS), 1) @ v for q, k, v in zip(*roles, strict=True)]
        x = normalise(x + dense(np.hstack(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        x = normalise(x + dense(inner * (1 + erf(inner / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return x


def assert_encodes_as(folder, vector_of):
    expected = np.array([vector_of(text) for text in TEXTS])
    vectors = SentenceEncoder.open(folder).encode(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-4)


def write(folder, name, settings):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(settings))


def write_modules(folder, **modules):
    listed = [{"type": f"sentence_transformers.models.{kind}", "path": kind} for kind in ("Transformer", *modules)]
    write(folder, "modules.json", listed)
    for kind, settings in modules.items():
        write(folder, f"{kind}/config.json", settings)


@pytest.fixture
def folder(tmp_path):
    """A BERT with random weights, small enough to compute in plain numpy."""
    first, text = {"SpecialToken": {"id": "[CLS]", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": {piece: at for at, piece in enumerate(PIECES)}, "unk_token": "[UNK]"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [first, text],
            "pair": [first, text, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {"[CLS]": {"id": "[CLS]", "ids": [1], "tokens": ["[CLS]"]}},
        },
    }
    Tokenizer.from_str(json.dumps(tokenizer)).save(str(tmp_path / "tokenizer.json"))
    write(tmp_path, "config.json", CONFIG)
    save_file(WEIGHTS, tmp_path / "model.safetensors")
    return tmp_path


@pytest.fixture
def encoded(monkeypatch):
    """The size of each batch that reaches the network."""
    sizes, run = [], Transformer.__call__
    monkeypatch.setattr(Transformer, "__call__", lambda self, ids: sizes.append(len(ids)) or run(self, ids))
    return sizes


def test_weights_alone_compute_what_plain_numpy_does(folder):
    assert_encodes_as(folder, lambda text: plain_states(text).mean(0))
    assert SentenceEncoder.open(folder).encode([]).shape == (0, WIDTH)


def test_an_onnx_file_runs_whatever_the_architecture(folder):
    (folder / "model.safetensors").unlink()
    (folder / "model.onnx").write_bytes(bert_graph(CONFIG, WEIGHTS))
    write(folder, "config.json", {**CONFIG, "model_type": "mpnet"})
    assert_encodes_as(folder, lambda text: plain_states(text).mean(0))


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": True}, lambda x: [*x.max(0), *x.mean(0)]),
        ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
        ({"pooling_mode": "weightedmean"}, lambda x: sum(at * row for at, row in enumerate(x, 1))),
    ],
)
def test_the_models_pooling_is_used(folder, settings, pool):
    write_modules(folder, Pooling=settings)
    assert_encodes_as(folder, lambda text: pool(plain_states(text)))


def test_a_dense_step_follows_the_pooling(folder):
    write_modules(folder, Pooling={"pooling_mode": "cls"}, Dense={"activation_function": "torch.nn.Tanh"})
    save_file({"linear.weight": np.eye(3, WIDTH), "linear.bias": np.ones(3)}, folder / "Dense/model.safetensors")
    assert_encodes_as(folder, lambda text: np.tanh(plain_states(text)[0, :3] + 1))


def test_the_models_prefix_and_length_are_used(folder):
    write(folder, "config_sentence_transformers.json", {"prompts": {"q": "query: "}, "default_prompt_name": "q"})
    write(folder, "sentence_bert_config.json", {"max_seq_length": 5})
    assert_encodes_as(folder, lambda text: plain_states(f"query : {text}", 5).mean(0))


def test_each_text_is_encoded_once(folder, encoded, monkeypatch):
    monkeypatch.chdir(folder.parent)
    encoder = SentenceEncoder.open(folder.name)
    encoded.clear()
    first = encoder.encode(TEXTS)
    assert sorted(encoded) == [1, 1, 1, 1, 2]  # six distinct texts, two of them of one length
    np.testing.assert_array_equal(SentenceEncoder.open(folder).encode(TEXTS[::-1]), first[::-1])
    encoder.encode(["late " * 10**6, "late " * 10**6 + "bill"])  # the same as the last text, as far as it is read
    assert sum(encoded) == 6


def test_the_memory_of_texts_is_bounded_and_keeps_the_latest(folder, encoded, monkeypatch):
    monkeypatch.setattr(encoder_module, "_MEMORY_BYTES", 2 * 4 * WIDTH)
    encoder = SentenceEncoder.open(folder)
    encoder.encode(["bill", "late", "parcel"])
    encoded.clear()
    encoder.encode(["late", "parcel"])
    assert encoded == []
    encoder.encode(["bill"])
    assert encoded == [1]


def test_many_texts_keep_their_order_across_rounds_and_threads(folder):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(PIECES[4:], random.integers(5, 11))) for _ in range(3000)]
    expected = np.array([plain_states(text).mean(0) for text in texts[::100]])
    vectors = SentenceEncoder.open(folder).encode(texts, n_jobs=2)[::100]
    np.testing.assert_allclose(vectors, expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", json.dumps({"model_type": "mpnet"}), "only plain BERT models run .*'mpnet'"),
        ("config.json", json.dumps({**CONFIG, "hidden_act": "relu"}), "only plain BERT"),
        ("config.json", "{", "config.json is not valid JSON"),
        ("modules.json", json.dumps([{}, {"type": "x.CNN", "path": "1"}]), "has a CNN step"),
        ("model.safetensors", "cut short", "cannot be run"),
        ("model.onnx", "cut short", "cannot be run"),
        ("tokenizer.json", None, "Cannot get tokenizer.json"),
    ],
)
def test_a_model_that_cannot_run_is_refused_in_one_line(folder, name, content, cause):
    (folder / name).write_text(content) if content else (folder / name).unlink()
    with pytest.raises(InputError, match=cause) as refusal:
        SentenceEncoder.open(folder)
    assert "\n" not in str(refusal.value)


def test_a_missing_extra_gives_its_install_command(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(MissingExtraError, match=r"pip install .*\[encoder\]"):
        SentenceEncoder.open(folder)


def from_hub(name):
    if not model_file(name, "config.json"):
        pytest.skip(f"needs {name} from the Hugging Face hub, which cannot be reached")
    return name


def test_minilm_built_from_its_weights_matches_a_published_export(tmp_path):
    name = from_hub("sentence-transformers/all-MiniLM-L6-v2")
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / file).symlink_to(model_file(name, file))
    texts = ["The parcel never came.", "Où est mon colis ? 包裹", "", "I was charged twice for one order. " * 20]
    exported = SentenceEncoder.open(from_hub("Xenova/all-MiniLM-L6-v2")).encode(texts)
    np.testing.assert_allclose(SentenceEncoder.open(tmp_path).encode(texts), exported, atol=1e-5)


def test_e5_gets_its_prefix_and_finds_a_paraphrase():
    encoder = SentenceEncoder.open(from_hub("intfloat/e5-small-v2"))
    assert (encoder.prefix, encoder.length, encoder.width) == ("query: ", 512, 384)
    asked, *others = encoder.encode(["My parcel is late", "I was billed twice", "The package has not arrived"])
    assert others[1] @ asked > others[0] @ asked
