"""The default encoders by themselves: their speed, and what 8 bits cost."""

import csv
import gzip
import random
import subprocess
import sys

import numpy as np

from benchmarks.harness import SHARED, benchmark, figure, seconds
from benchmarks.peers import against_minilm


def short_texts(kind, count):
    """Distinct rows of under 300 characters, from all the real tables of a kind."""
    texts = set()
    for path in (SHARED / "tables" / kind).glob("*.csv.gz"):
        with gzip.open(path, "rt", encoding="utf-8", newline="") as stream:
            texts |= {row["text"] for row in csv.DictReader(stream) if len(row["text"]) < 300}
    return random.Random(0).sample(sorted(texts), count)


@benchmark
def encoding():
    from sortal.vectors.encoder import open_encoder

    program = (
        "import time, sortal.vectors.encoder as e; t = time.time(); e.open_encoder('auto'); print(time.time() - t)"
    )
    opening = min(float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(3))
    yield figure("Opening the English encoder", f"{opening:.2f} s")

    texts, encoder = short_texts("single", 2000), open_encoder("auto")
    job = f"Encoding {len(texts):,} short texts, one thread"
    yield against_minilm(job, seconds(lambda: encoder.encode(texts, n_jobs=1, remember=False), 1), texts, 2, 1)


@benchmark
def eight_bits():
    """Vectors are centred first, because an encoder's own are often all near each other."""
    from sortal.vectors.base import to_unit
    from sortal.vectors.defaults import default_tuning
    from sortal.vectors.encoder import open_encoder

    for name, language, kind in (("english", "en", "single"), ("multilingual", "fr", "languages")):
        texts, encoder, tuning = short_texts(kind, 300), open_encoder("auto", language), default_tuning(name)
        network, tokenizer = tuning.network(), tuning.tokenizer()
        exact = to_unit(
            np.vstack([network(np.array([tokenizer.encode(encoder.prefix + t).ids])).mean(1) for t in texts])
        )
        cosines = (to_unit(exact - exact.mean(0)) * to_unit(encoder.encode(texts) - exact.mean(0))).sum(1)
        yield figure(f"Cosine of 8 bits with 32, {name}: mean, least", f"{cosines.mean():.4f}, {cosines.min():.4f}")
