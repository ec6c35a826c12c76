"""Save one small model of each kind with its answers, for tests/frozen. Run it once, when a format is released.

python -m scripts.freeze_models
"""

import json
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from tokenizers.processors import TemplateProcessing

from sortal import Category, ConceptClassifier, LatentConceptClassifier
from sortal.estimator import sample
from sortal.inference.file import FORMAT
from sortal.inference.sentiment import Tones
from sortal.vectors.defaults import restore_english
from sortal.vectors.hub import sha256_of
from sortal.vectors.library import Library
from sortal.vectors.tuning import Tuning

FOLDER = Path(__file__).resolve().parents[1] / f"tests/frozen/format-{FORMAT}"
GLOSSARY = "term,broader\ncourier,messenger\nparcel,package\ndirect debit,payment\ninvoice,document\nIT,department\n"
EXAMPLES = {
    "The courier lost my parcel": "delivery",
    "The parcel is late, and the courier won't answer": "delivery",
    "Mon colis café n'arrive pas 荷物 📦": "delivery",
    "The invoice charges £20 twice": "billing",
    "IT took the direct debit early, before the invoice": "billing",
    "Straße 12 is wrong on the invoice": "billing",
}
PROBES = [*EXAMPLES, "Couriers, couriers!", "DIRECT DEBITS", "cafe\u0301 STRASSE", "invoicework", "n/a", "zxqv", ""]
KEPT = ("categories", "because", "review", "sentiment", "sentiments")
EMBEDDINGS = {"word": 8, "position": 32, "token_type": 2}
PRODUCTS = [f"attention.self.{role}" for role in ("query", "key", "value")] + [
    f"{part}.dense" for part in ("attention.output", "intermediate", "output")
]


def write_vectors(folder):
    """A few made-up vectors, which keep the models small."""
    pieces = ["[UNK]", "billing", "delivery", "courier", "parcel", "invoice", "debit", "late"]
    model = {"type": "WordPiece", "vocab": {piece: at for at, piece in enumerate(pieces)}, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    weights = np.random.default_rng(0).standard_normal((len(pieces), 8), np.float32)
    save_file({"embeddings": weights}, folder / "model.safetensors")


def small_encoder(folder):
    """One layer of random weights, stored as our own encoder is."""
    width, random = 16, np.random.default_rng(0)
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, width) for name, rows in EMBEDDINGS.items()}
    layers = {f"encoder.layer.0.{name}": (width, width) for name in PRODUCTS}
    layers |= {
        f"{name}.LayerNorm": (width,)
        for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output")
    }
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    folder.mkdir()
    weights = {name: random.normal("Norm.weight" in name, 0.2, shape).astype("f") for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    tokenizer = Tokenizer.from_file("tokenizer.json")
    tokenizer.post_processor = TemplateProcessing("[UNK] $A", special_tokens=[("[UNK]", 0)])
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"num_attention_heads": 2}))
    header = {"base": str(folder), "revision": None, "sha256": sha256_of(folder / "model.safetensors")}
    tuning = Tuning(header | {"prefix": "", "length": EMBEDDINGS["position"], "layers": 1})
    arrays, settings = tuning.in_8_bits(tuning.ranges())
    return restore_english(arrays, {"kind": "english", **settings}), random.normal(0, 3, (width + 1, 3)).astype("f")


def fitted_models():
    """In an empty folder. Its files have relative names, since a model keeps those."""
    write_vectors(Path())
    Path("glossary.csv").write_text(GLOSSARY)
    known, texts, labels = {"thesaurus": "glossary.csv", "language": "en"}, list(EXAMPLES), list(EXAMPLES.values())
    several, (ours, tones) = [[label] for label in labels], small_encoder(Path("small"))
    tree = [Category("billing"), Category("delivery > late", always=["won't answer"]), Category("delivery > lost")]

    def default(*categories, encoder=None, **options):
        return ConceptClassifier(*categories, vectors=".", encoder=encoder, **known, **options)

    models = {
        "default": default(other="other").fit(texts, labels),
        "multi-label": default().fit(texts, several),
        "tree-rules": default(tree).fit(texts, labels),
        "encoder": default(encoder="sentence-transformers/all-MiniLM-L6-v2").fit(texts, labels),
        "latent": LatentConceptClassifier(**known).fit(texts, labels),
        "latent-pos": LatentConceptClassifier(pos=True, **known).fit(texts, labels),
    }
    with patch.object(Library, "of", return_value=None):
        models["own-encoder-sentiment"] = model = default(encoder=ours).fit(texts, several)
        model.model_ = replace(model.model_, tones=Tones(ours, tones))
        with patch.object(sample, "_LARGE_JOB", 0):
            unlabelled = [f"{first} {second}" for first in PROBES[6:10] for second in texts]
            models["own-encoder-large-job"] = default(encoder=ours).fit(
                texts + unlabelled, labels + [None] * len(unlabelled)
            )
    return models


if __name__ == "__main__":
    FOLDER.mkdir(parents=True)  # a released format's files never change
    with TemporaryDirectory() as scratch, chdir(scratch):
        for kind, model in fitted_models().items():
            model.save(FOLDER / f"{kind}.sortal")
            answers = zip(PROBES, model.explain(PROBES), model.predict_proba(PROBES).round(6).tolist(), strict=True)
            rows = (
                {"text": text, **{name: getattr(each, name) for name in KEPT}, "probabilities": probabilities}
                for text, each, probabilities in answers
            )
            lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            (FOLDER / f"{kind}.jsonl").write_text(lines, encoding="utf-8")
