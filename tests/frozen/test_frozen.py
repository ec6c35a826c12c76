"""Every released model format must keep opening with the same answers. Never regenerate these files."""

import json
from pathlib import Path

import numpy as np
import pytest

import sortal
from sortal.inference.file import FORMAT
from sortal.vectors.hub import ModelFiles

HERE = Path(__file__).parent
KINDS = ["default", "multi-label", "encoder", "latent", "latent-pos"]
SINCE_FORMAT_2 = ["tree-rules", "own-encoder-sentiment", "own-encoder-large-job"]
CASES = [(number, kind) for number in range(1, FORMAT + 1) for kind in KINDS + SINCE_FORMAT_2 * (number > 1)]


@pytest.mark.parametrize(("version", "kind"), CASES)
def test_a_released_model_gives_the_same_answers(version, kind, tmp_path):
    path = HERE / f"format-{version}/{kind}.sortal"
    if kind == "encoder" and not ModelFiles("sentence-transformers/all-MiniLM-L6-v2").find("config.json"):
        pytest.skip("needs its encoder from the Hugging Face hub, which cannot be reached")
    rows = [json.loads(line) for line in path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()]
    texts, probabilities = ([row.pop(name) for row in rows] for name in ("text", "probabilities"))
    sortal.load(path).save(tmp_path / "saved-again")
    for model in map(sortal.load, [path, tmp_path / "saved-again"]):
        assert [{name: getattr(each, name) for name in rows[0]} for each in model.explain(texts)] == rows
        np.testing.assert_allclose(model.predict_proba(texts), probabilities, atol=1e-4)
