"""BERTopic with MiniLM, as a peer: `python scripts/run_bertopic.py TEXTS.json FOUND.json [--once]`.

It needs torch, so it runs in an environment of its own, and imports nothing of sortal's. TEXTS.json maps a table's
name to its texts. FOUND.json gets, for each table, every text's topic under several settings; with --once, the
defaults run alone and it gets their seconds, without the imports.
"""

import json
import sys
import time
from pathlib import Path

from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from umap import UMAP

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def seconds(texts):
    start = time.perf_counter()
    BERTopic(embedding_model=MINILM).fit_transform(texts)
    return time.perf_counter() - start


def topics(texts):
    vectors, found = SentenceTransformer(MINILM).encode(texts), {}
    # BERTopic's own settings for UMAP, with a seed. UMAP keeps its result for the same vectors.
    umap = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0).fit(vectors)
    umap.fit = lambda *_, **__: umap
    for least in (5, 10, 15):
        model = BERTopic(umap_model=umap, min_topic_size=least)
        given = found[f"min_topic_size={least}"] = model.fit_transform(texts, vectors)[0]
        if -1 in given and max(given) >= 0:
            given = model.reduce_outliers(texts, given, strategy="embeddings", embeddings=vectors)
        found[f"min_topic_size={least}, outliers reassigned"] = given
    return {name: list(map(int, given)) for name, given in found.items()}


if __name__ == "__main__":
    job = seconds if "--once" in sys.argv else topics
    tables = json.loads(Path(sys.argv[1]).read_text())
    Path(sys.argv[2]).write_text(json.dumps({name: job(texts) for name, texts in tables.items()}))
