"""Opening thesauri, and what a very large one costs."""

import gzip
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import SHARED, Ratio, benchmark, figure, seconds, suite_rows

# The clock starts after the imports. With "compile", it also starts after the kernels are loaded.
OPEN = """
import resource, sys, time
from sortal import Thesaurus
if sys.argv[3] == "compile":
    import sortal.thesaurus.readers.turtle
    Thesaurus.open().lookup("load the kernels")
start = time.perf_counter()
Thesaurus.open(sys.argv[1], sys.argv[2])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)
"""
PARSE = """
import sys, time, rdflib, rdflib.plugins.parsers.notation3
start = time.perf_counter()
rdflib.Graph().parse(sys.argv[1])
print(time.perf_counter() - start)
"""


def in_new_process(program, *arguments, cache):
    """The numbers that `program` prints."""
    command = [sys.executable, "-c", program, *map(str, arguments)]
    output = subprocess.check_output(command, env=os.environ | {"SORTAL_CACHE": str(cache)})
    return [float(number) for number in output.split()]


def write_large_thesaurus(path, concepts):
    """SKOS with made-up words: per concept a phrase, a word, a definition and a broader concept.

    A third of the words in phrases are WordNet's, so that real texts keep beginning to match them.
    """
    from sortal import Thesaurus

    random = np.random.default_rng(0)
    syllables = np.array([first + second for first in "bdfgklmnprstvz" for second in "aeiou"])
    made_up = ["".join(parts) for parts in random.choice(syllables, (concepts, 4)).tolist()]
    real = [term for term in Thesaurus.open().terms if term.isalpha() and term.islower()]
    words = np.array(made_up[: concepts // 2] + random.choice(real, concepts // 4).tolist(), object)
    with path.open("w", encoding="utf-8") as stream:
        stream.write("@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n@prefix : <http://example.org/c/> .\n")
        for number, chosen in enumerate(random.choice(words, (concepts, 10)).tolist()):
            stream.write(
                f':{number} a skos:Concept ; skos:prefLabel "{" ".join(chosen[: 2 + number % 2])}"@en ;'
                f' skos:altLabel "{made_up[number]}"@en ; skos:definition "{" ".join(chosen[3:])}"@en ;'
                f" skos:broader :{number // 8} .\n"
            )


@benchmark
def open_thesauri():
    with TemporaryDirectory() as name:
        folder = Path(name)
        path = folder / "stw.ttl"
        path.write_bytes(gzip.decompress((SHARED / "data/thesauri/stw.ttl.gz").read_bytes()))
        ours = min(in_new_process(OPEN, path, "de", "compile", cache=folder / str(run))[0] for run in range(3))
        peer = min(in_new_process(PARSE, path, cache=folder)[0] for _ in range(3))
        yield Ratio("Open stw.ttl for the first time", ours, "rdflib's parse", peer)
        cold = min(in_new_process(OPEN, path, "de", "load", cache=folder / f"cold-{run}")[0] for run in range(3))
        yield Ratio("The same, also importing numba and loading its kernels", cold, "rdflib's parse", peer)
        for what, source in [("stw.ttl from the cache", path), ("WordNet", "wordnet")]:
            taken = min(in_new_process(OPEN, source, "de", "load", cache=folder / "0")[0] for _ in range(3))
            yield figure(f"Open {what}", f"{taken:.3f} s")


@benchmark
def open_large_thesaurus():
    with TemporaryDirectory() as name:
        for concepts in (50_000, 500_000):
            write_large_thesaurus(path := Path(name, "large.ttl"), concepts)
            taken, peak = in_new_process(OPEN, path, "en", "compile", cache=name)
            yield figure(f"Open {concepts:,} concepts", f"{taken:.3g} s, {peak / 1e9:.2f} GB")


@benchmark
def predict_with_large_thesaurus():
    from sortal import ConceptClassifier

    pool = suite_rows("newsgroups", "pool")[:1000]
    texts = [row["text"] for row in suite_rows("newsgroups")]

    def predicting(thesaurus):
        model = ConceptClassifier(thesaurus=thesaurus, encoder=None).fit(
            [row["text"] for row in pool], [row["label"] for row in pool]
        )
        model.set_params(n_jobs=1)
        return seconds(lambda: model.predict(texts), repeats=15)

    with TemporaryDirectory() as name:
        write_large_thesaurus(path := Path(name, "large.ttl"), 500_000)
        os.environ["SORTAL_CACHE"], kept = name, os.environ.get("SORTAL_CACHE", "")
        try:
            ours = predicting(["wordnet", path])
        finally:
            os.environ["SORTAL_CACHE"] = kept
    yield Ratio("Predict with 500,000 concepts over WordNet", ours, "WordNet alone", predicting("wordnet"))
