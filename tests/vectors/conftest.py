import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from sortal.vectors import defaults, pretrained
from sortal.vectors.bert import Bert
from sortal.vectors.encoder import open_encoder
from sortal.vectors.hub import sha256_of
from sortal.vectors.memory import recent

PIECES = ["[UNK]", "[CLS]", "query", ":", "late", "parcel", "bill", "##s", "cafe", "'", "s", "包", "裹"]
WIDTH, INNER, HEADS, POSITIONS = 32, 64, 2, 12
CONFIG = {"model_type": "bert", "num_hidden_layers": 2, "num_attention_heads": HEADS}
CONFIG |= {"max_position_embeddings": POSITIONS}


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
        parts |= {f"{layer}.intermediate.dense": (INNER, WIDTH), f"{layer}.output.dense": (WIDTH, INNER)}
        parts |= {f"{layer}.attention.output.LayerNorm": (WIDTH,), f"{layer}.output.LayerNorm": (WIDTH,)}
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    random = np.random.default_rng(0)
    return {name: random.normal("Norm.weight" in name, 0.2, shape).astype("f") for name, shape in shapes.items()}


WEIGHTS = random_weights()


def plain_states(text, length=POSITIONS, weights=WEIGHTS, layers=2):
    """BERT as its paper gives it, for one text whose pieces stand between spaces."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalise(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = [1, *(PIECES.index(word) if word in PIECES else 0 for word in text.split())][:length]
    rows = {"word": ids, "position": list(range(len(ids))), "token_type": [0]}
    x = normalise(sum(weights[f"embeddings.{kind}_embeddings.weight"][at] for kind, at in rows.items()), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        roles = [np.hsplit(dense(x, f"{layer}.attention.self.{role}"), HEADS) for role in ("query", "key", "value")]
        heads = [softmax(q @ k.T / np.sqrt(WIDTH / HEADS), 1) @ v for q, k, v in zip(*roles, strict=True)]
        x = normalise(x + dense(np.hstack(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        x = normalise(x + dense(inner * (1 + erf(inner / 2**0.5)) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return x


@pytest.fixture(autouse=True)
def nothing_remembered():
    recent.clear()


@pytest.fixture
def bert(tmp_path):
    """The folder of a BERT with random weights, small enough to compute in plain numpy."""
    folder = tmp_path / "bert"
    folder.mkdir()

    def write(name, settings):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(settings))

    def write_modules(**modules):
        paths = {"Transformer": "", **{kind: f"{at}_{kind}" for at, kind in enumerate(modules, 1)}}
        write("modules.json", [{"type": f"sentence_transformers.models.{k}", "path": p} for k, p in paths.items()])
        write("sentence_bert_config.json", {})
        for kind, settings in modules.items():
            write(f"{paths[kind]}/config.json", settings)

    tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(PIECES)}))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 1)])
    tokenizer.save(str(folder / "tokenizer.json"))
    write("config.json", CONFIG)
    save_file(WEIGHTS, folder / "model.safetensors")
    return SimpleNamespace(
        folder=folder, config=CONFIG, weights=WEIGHTS, states=plain_states, write=write, write_modules=write_modules
    )


@pytest.fixture
def publish(bert, tmp_path, monkeypatch):
    """Copies the small BERT into an empty hub cache, as the latest commit of "toy/bert". The hub is out of reach."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    repository = tmp_path / "hub/models--toy--bert"

    def publish(commit="a" * 40):
        shutil.copytree(bert.folder, repository / "snapshots" / commit, dirs_exist_ok=True)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs/main").write_text(commit)
        pretrained._open.cache_clear()
        return repository / "snapshots" / commit

    return publish


@pytest.fixture
def tuned(bert, publish, tmp_path, monkeypatch):
    """Both default encoders are made from the small BERT, with a difference. Gives their expected weights."""
    publish()
    random, weight, bias = np.random.default_rng(1), "encoder.layer.0.output.dense.weight", "embeddings.LayerNorm.bias"
    shapes = {f"{weight}.up": (WIDTH, 2), f"{weight}.down": (2, INNER), f"{bias}.change": (WIDTH,)}
    difference = {name: random.normal(0, 0.4, shape).astype(np.float16) for name, shape in shapes.items()}
    header = {"base": "toy/bert", "revision": "a" * 40, "sha256": sha256_of(bert.folder / "model.safetensors")}
    header |= {"prefix": "query: ", "length": 10, "layers": 1}
    for name in ("english", "multilingual"):
        save_file(difference, tmp_path / f"{name}.safetensors", {"sortal": json.dumps(header)})
    monkeypatch.setenv("SORTAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(defaults, "DIFFERENCES", tmp_path)
    monkeypatch.setattr(defaults, "ENGLISH", tmp_path / "encoder.safetensors")
    monkeypatch.setattr(defaults, "_running", {})
    defaults.build_english(tmp_path / "english.safetensors", defaults.ENGLISH)
    defaults.open_multilingual.cache_clear()
    up, down, change = (array.astype("f") for array in difference.values())
    yield {**WEIGHTS, weight: WEIGHTS[weight] + up @ down, bias: WEIGHTS[bias] + change}
    defaults.open_multilingual.cache_clear()


@pytest.fixture
def ours(tuned):
    return open_encoder("auto")


@pytest.fixture
def batches(monkeypatch):
    """The size of each batch that reaches a network."""
    sizes, run = [], Bert.__call__
    monkeypatch.setattr(Bert, "__call__", lambda self, ids: sizes.append(len(ids)) or run(self, ids))
    return sizes
