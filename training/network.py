"""A frozen BERT with a trainable low-rank difference. Texts are packed end to end, so nothing is spent on padding."""

import json
from itertools import chain
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch.nn import functional

PRODUCTS = (
    *(f"attention.self.{role}" for role in ("query", "key", "value")),
    *(f"{part}.dense" for part in ("attention.output", "intermediate", "output")),
)


class Network:
    def __init__(self, base: str, prefix: str, rank: int, layers: int | None = None) -> None:
        self.weights_file = Path(hf_hub_download(base, "model.safetensors"))
        config = json.loads(Path(hf_hub_download(base, "config.json")).read_text())
        self.prefix, self.heads = prefix, config["num_attention_heads"]
        self.layers = layers or config["num_hidden_layers"]
        self.tokenizer = Tokenizer.from_file(hf_hub_download(base, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.base = load_file(self.weights_file)
        self.difference: dict[str, torch.Tensor] = {}
        for layer in range(self.layers):
            for product in PRODUCTS:
                name = f"encoder.layer.{layer}.{product}.weight"
                outputs, inputs = self.base[name].shape
                self.base[name] = self.base[name].bfloat16()
                self.difference[f"{name}.up"] = torch.zeros(outputs, rank, requires_grad=True)
                self.difference[f"{name}.down"] = (torch.randn(rank, inputs) / inputs**0.5).requires_grad_()
        # The last bias can move the origin, around which some bases leave no room.
        self.last_bias = f"encoder.layer.{self.layers - 1}.output.LayerNorm.bias.change"
        self.difference[self.last_bias] = torch.zeros(config["hidden_size"], requires_grad=True)

    def __call__(self, texts: list[str], length: int = 64) -> torch.Tensor:
        """A unit vector for each text."""
        return functional.normalize(self.means(texts, length))

    def means(self, texts: list[str], length: int = 64) -> torch.Tensor:
        self.tokenizer.enable_truncation(length)
        pieces = [each.ids for each in self.tokenizer.encode_batch([self.prefix + text for text in texts])]
        sizes = torch.tensor(list(map(len, pieces)))
        owners = torch.repeat_interleave(sizes)
        places = torch.cat([torch.arange(size) for size in sizes.tolist()])
        states = (
            self.base["embeddings.word_embeddings.weight"][list(chain.from_iterable(pieces))]
            + self.base["embeddings.position_embeddings.weight"][places]
            + self.base["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalised(states, "embeddings")
        groups = _groups(sizes.tolist())
        masks = [owners[:, None] == owners for owners in owners.split(groups)]
        for number in range(self.layers):
            layer = f"encoder.layer.{number}"
            low = states.bfloat16()
            roles = [self._times(low, f"{layer}.{product}").float().split(groups) for product in PRODUCTS[:3]]
            attended = torch.cat([self._attend(*parts) for parts in zip(*roles, masks, strict=True)])
            states = states + self._times(attended.bfloat16(), f"{layer}.attention.output.dense")
            states = self._normalised(states, f"{layer}.attention.output")
            inner = functional.gelu(self._times(states.bfloat16(), f"{layer}.intermediate.dense"))
            states = self._normalised(states + self._times(inner, f"{layer}.output.dense"), f"{layer}.output")
        sums = torch.zeros(len(texts), states.shape[1]).index_add(0, owners, states)
        return sums / sizes[:, None] + self.difference[self.last_bias]

    def _attend(self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        heads = (part.unflatten(1, (self.heads, -1)).transpose(0, 1)[None] for part in (query, key, value))
        return functional.scaled_dot_product_attention(*heads, attn_mask=mask)[0].transpose(0, 1).flatten(1)

    def _times(self, states: torch.Tensor, name: str) -> torch.Tensor:
        up, down = (self.difference[f"{name}.weight.{part}"].bfloat16() for part in ("up", "down"))
        usual = functional.linear(states, self.base[f"{name}.weight"], self.base[f"{name}.bias"].bfloat16())
        return torch.addmm(usual, states @ down.T, up.T)

    def _normalised(self, states: torch.Tensor, name: str) -> torch.Tensor:
        weight, bias = (self.base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, states.shape[1:], weight, bias, 1e-12)


def _groups(sizes: list[int], room: int = 64) -> list[int]:
    """The lengths of runs of whole texts that attend in one call."""
    groups = [0]
    for size in sizes:
        if groups[-1] and groups[-1] + size > room:
            groups.append(0)
        groups[-1] += size
    return groups
