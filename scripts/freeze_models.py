"""Save one small model of each kind with its answers, for tests/frozen. Run it once, when a format is released.

python -m scripts.freeze_models
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import save_file

from sortal import ConceptClassifier, LatentConceptClassifier
from sortal.inference.file import FORMAT

FOLDER = Path(__file__).parents[1] / f"tests/frozen/format-{FORMAT}"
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


def write_vectors(folder):
    """A few made-up vectors, which keep the models small."""
    pieces = ["[UNK]", "billing", "delivery", "courier", "parcel", "invoice", "debit", "late"]
    model = {"type": "WordPiece", "vocab": {piece: at for at, piece in enumerate(pieces)}, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    weights = np.random.default_rng(0).standard_normal((len(pieces), 8), np.float32)
    save_file({"embeddings": weights}, folder / "model.safetensors")


def fitted_models(folder):
    write_vectors(folder)
    (folder / "glossary.csv").write_text(GLOSSARY)
    known, texts, labels = {"thesaurus": folder / "glossary.csv"}, list(EXAMPLES), list(EXAMPLES.values())
    encoder = "sentence-transformers/all-MiniLM-L6-v2"
    return {
        "default": ConceptClassifier(other="other", vectors=folder, **known).fit(texts, labels),
        "multi-label": ConceptClassifier(vectors=folder, **known).fit(texts, [[label] for label in labels]),
        "encoder": ConceptClassifier(vectors=folder, encoder=encoder, **known).fit(texts, labels),
        "latent": LatentConceptClassifier(**known).fit(texts, labels),
        "latent-pos": LatentConceptClassifier(pos=True, **known).fit(texts, labels),
    }


if __name__ == "__main__":
    FOLDER.mkdir(parents=True)  # a released format's files never change
    with TemporaryDirectory() as scratch:
        for kind, model in fitted_models(Path(scratch)).items():
            model.save(FOLDER / f"{kind}.sortal")
            answers = zip(PROBES, model.explain(PROBES), model.predict_proba(PROBES).round(6).tolist(), strict=True)
            rows = (
                {"text": text, "categories": each.categories, "because": each.because, "probabilities": probabilities}
                for text, each, probabilities in answers
            )
            lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            (FOLDER / f"{kind}.jsonl").write_text(lines, encoding="utf-8")
