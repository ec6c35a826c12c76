import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from sortal import ConceptClassifier
from sortal.errors import InputError
from sortal.vectors.static import StaticVectors

PIECES = {"[UNK]": [9, 9], "tiere": [1, 0], "hund": [2, 0.2], "katze": [2, -0.2], "autos": [0, 1], "bus": [0.2, 2]}


@pytest.fixture
def folder(tmp_path):
    """A tiny model in model2vec's format."""
    vocabulary = {piece: number for number, piece in enumerate(PIECES)}
    model = {"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    save_file({"embeddings": np.array(list(PIECES.values()), np.float16)}, tmp_path / "model.safetensors")
    return tmp_path


def test_a_vector_is_the_sum_of_its_known_pieces(folder):
    np.testing.assert_allclose(StaticVectors.open(folder).embed(["hund katze", "zzz"]), [[4, 0], [0, 0]], atol=1e-3)


def test_the_users_vectors_give_names_their_meaning(folder):
    model = ConceptClassifier(["Tiere", "Autos"], language="de", vectors=folder).fit(["Der Hund"])
    assert model.predict(["Eine Katze", "Ein Bus"]).tolist() == ["Tiere", "Autos"]


def test_a_folder_without_vectors_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"model\.safetensors"):
        StaticVectors.open(tmp_path)


@pytest.mark.parametrize("inner", ["0_StaticEmbedding", "."])
def test_the_folder_that_sentence_transformers_saves_is_read(folder, inner):
    (folder / inner).mkdir(exist_ok=True)
    for name in ("model.safetensors", "tokenizer.json"):
        (folder / name).rename(folder / inner / name)
    module = {"path": inner, "type": "sentence_transformers.models.StaticEmbedding"}
    (folder / "modules.json").write_text(json.dumps([module]))
    np.testing.assert_allclose(StaticVectors.open(folder).embed(["tiere"]), [[1, 0]])
