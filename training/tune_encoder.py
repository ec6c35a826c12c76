"""Teach a sentence encoder to put a text near its category's name. docs/contributing.md gives the commands."""

import argparse
import hashlib
import json
import random
import time
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch.nn import functional

from training.library import Entry, codebooks
from training.network import Network

TEXTS_PER_BATCH, BATCHES_PER_STEP, WARM_UP = 28, 2, 20
SCALE = 16  # from cosines to logits
NEAR = 0.25  # the cosine that a text should pass with its own category's name, and with no other
Batch = tuple[list[Entry], list[tuple[str, int]]]


def batches_of(books: list[list[Entry]]) -> list[Batch]:
    batches = []
    for book in books:
        named = [entry for entry in book if not entry.is_catch_all]
        rows = [(text, named.index(entry) if entry in named else -1) for entry in book for text in entry.examples]
        random.shuffle(rows)
        parts = max(1, round(len(rows) / TEXTS_PER_BATCH))
        batches += [(named, rows[part::parts]) for part in range(parts)]
    random.shuffle(batches)
    return batches


def loss_of(network: Network, batch: Batch) -> torch.Tensor:
    """A text competes only among its own codebook's names: another's may well fit it too."""
    book, rows = batch
    names = [random.choice([entry.names[0], *entry.names]) for entry in book]
    names, texts = network(names + [text for text, _ in rows]).split([len(book), len(rows)])
    truth = torch.tensor([place for _, place in rows])
    own, has_name = truth[:, None] == torch.arange(len(book)), truth >= 0
    logits = SCALE * (texts @ names.T - NEAR)
    choosing = functional.cross_entropy(logits, truth, ignore_index=-1, reduction="sum", label_smoothing=0.05)
    # One threshold for every codebook is what lets a text fit no category, or several.
    too_far = functional.softplus(-logits[own]).sum()
    too_near = functional.softplus(logits.masked_fill(own, -30).logsumexp(1)).sum()
    # Texts of one category should also be neighbours, since labels spread from text to text.
    itself = torch.eye(len(rows), dtype=torch.bool)
    alike = (truth[:, None] == truth) & has_name & ~itself
    nearness = (SCALE * texts @ texts.T).masked_fill(itself, -30).log_softmax(1)
    apart = -nearness.masked_fill(~alike, -30).logsumexp(1)[alike.any(1)].sum()
    return (choosing + 0.25 * (too_far + too_near) + 0.3 * apart) / TEXTS_PER_BATCH


def tune(network: Network, books: list[list[Entry]], epochs: int, rate: float) -> None:
    batches = [batch for _ in range(epochs) for batch in batches_of(books)]
    with torch.no_grad():
        some = [text for book, rows in batches[:200] for text in (rows[0][0], book[0].names[0])]
        network.difference[network.last_bias] -= network.means(some).mean(0)
    steps = len(batches) // BATCHES_PER_STEP
    optimiser = torch.optim.AdamW(network.difference.values(), rate, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / WARM_UP, 1 - step / steps))
    recent, start = [], time.monotonic()
    for step in range(steps):
        for batch in batches[BATCHES_PER_STEP * step : BATCHES_PER_STEP * (step + 1)]:
            loss = loss_of(network, batch)
            loss.backward()
            recent.append(loss.item())
        torch.nn.utils.clip_grad_norm_(network.difference.values(), 1.0)
        optimiser.step(), schedule.step(), optimiser.zero_grad()
        if step % 50 == 49:
            print(f"step {step + 1} of {steps}: loss {sum(recent) / len(recent):.3f}, {time.monotonic() - start:.0f} s")
            recent.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", help="a BERT on the Hugging Face hub")
    parser.add_argument("output", type=Path)
    parser.add_argument("--prefix", default="")
    parser.add_argument("--rank", type=int, default=16)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--rate", type=float, default=1.5e-3)
    parser.add_argument("--seed", type=int, default=0, help="of the order of the examples")
    options = parser.parse_args()
    random.seed(options.seed), torch.manual_seed(0)
    network = Network(options.base, options.prefix, options.rank)
    tune(network, codebooks(), options.epochs, options.rate)
    settings = {
        "base": options.base,
        "revision": network.weights_file.parent.name,
        "sha256": hashlib.sha256(network.weights_file.read_bytes()).hexdigest(),
        "prefix": options.prefix,
        "length": 128,
        "layers": network.layers,
    }
    arrays = {name: array.detach().half() for name, array in network.difference.items()}
    save_file(arrays, options.output, {"sortal": json.dumps(settings)})


if __name__ == "__main__":
    main()
