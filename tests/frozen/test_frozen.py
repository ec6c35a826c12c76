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


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("kind", KINDS)
def test_a_released_model_gives_the_same_answers(version, kind):
    path = HERE / f"format-{version}/{kind}.sortal"
    if kind == "encoder" and not ModelFiles("sentence-transformers/all-MiniLM-L6-v2").find("config.json"):
        pytest.skip("needs its encoder from the Hugging Face hub, which cannot be reached")
    model = sortal.load(path)
    rows = [json.loads(line) for line in path.with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()]
    texts = [row["text"] for row in rows]
    assert [(each.categories, each.because) for each in model.explain(texts)] == [
        (row["categories"], row["because"]) for row in rows
    ]
    np.testing.assert_allclose(model.predict_proba(texts), [row["probabilities"] for row in rows], atol=1e-4)
