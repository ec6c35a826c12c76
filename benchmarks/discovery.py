"""Finding themes, beside BERTopic. That needs torch, so BERTOPIC_PYTHON names the Python of its own environment."""

import json
import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Ratio, benchmark, suite_rows

_ROWS = 20_000
_PEER = Path(__file__).parents[1] / "scripts/run_bertopic.py"


def bertopic(tables, *options):
    """What scripts/run_bertopic.py finds for each table's texts, or None if BERTOPIC_PYTHON is not set."""
    if not (python := os.environ.get("BERTOPIC_PYTHON")):
        return None
    with TemporaryDirectory() as folder:
        given, found = Path(folder, "texts.json"), Path(folder, "found.json")
        given.write_text(json.dumps(tables))
        subprocess.run([python, "-E", _PEER, given, found, *options], check=True)
        return json.loads(found.read_text())


@benchmark
def discovery():
    import sortal

    sets = ("banking77", "trec", "snippets", "agnews")
    texts = list(dict.fromkeys(row["text"] for name in sets for row in suite_rows(name)))[:_ROWS]
    sortal.discover(texts[-20:])  # neither side's imports are timed
    start = time.perf_counter()
    sortal.discover(texts)
    ours, what = time.perf_counter() - start, f"Find the themes of {len(texts):,} short texts"
    if peer := bertopic({"texts": texts}, "--once"):
        yield Ratio(what, ours, "BERTopic with MiniLM", peer["texts"])
    else:
        yield f"| {what} | {ours:.3g} s | set BERTOPIC_PYTHON to time BERTopic | | |"
