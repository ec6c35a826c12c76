"""Every command and public function, on made-up inputs of several sizes, lengths, scripts and numbers of categories."""

import csv
import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import sortal
from benchmarks.generated import made_up
from benchmarks.harness import benchmark, seconds
from sortal.cli import run

# Texts, words per text, categories and script.
CASES = {
    "Small": (100, 15, 2, "English"),
    "Short": (4_000, 15, 20, "English"),
    "Long": (200, 300, 20, "English"),
    "Cyrillic": (4_000, 15, 20, "Cyrillic"),
    "Chinese": (4_000, 15, 20, "Chinese"),
    "1,000 categories": (2_000, 15, 1000, "English"),
}
WORDS_ONLY = "--encoder", "none"
LABELS_PER_CATEGORY = 3  # but at most half of the texts are labelled


def command(*arguments):
    """A command line, run in this process so that Python's start is left out."""

    def work():
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as messages:
            if run(list(map(str, arguments))):
                raise RuntimeError(messages.getvalue())

    return work


def write_table(path, texts, labels):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("text", "label"), *zip(texts, labels, strict=True)])


def jobs(folder, count, words, n_categories, script):
    """Each job by name. They must run in order: later ones use what earlier ones make."""
    texts, labels = made_up(count, words, n_categories, script)
    labelled = min(LABELS_PER_CATEGORY * n_categories, count // 2)
    few = labels[:labelled] + [None] * (count - labelled)
    table, prose, model, output = (Path(folder, name) for name in ("in.csv", "in.txt", "m.sortal", "out.csv"))
    test = Path(folder, "test.csv")
    write_table(table, texts, few)
    write_table(test, *made_up(count // 4, words, n_categories, script))
    prose.write_text("\n".join(texts[: count // 10]), "utf-8")
    concept, latent, vectorizer = (
        sortal.ConceptClassifier(encoder=None),
        sortal.LatentConceptClassifier(),
        sortal.ConceptVectorizer(),
    )
    split = [text.lower().split() for text in texts]
    thesaurus = sortal.Thesaurus.open()
    return {
        "`ConceptClassifier.fit`": lambda: concept.fit(texts, few),
        "`predict`": lambda: concept.predict(texts),
        "`predict`, one text per call": lambda: [concept.predict([text]) for text in texts],
        "`predict_proba`": lambda: concept.predict_proba(texts),
        "`explain`": lambda: concept.explain(texts),
        "`suggest`": lambda: concept.suggest(texts, 10),
        "`save`": lambda: concept.save(model),
        "`load`": lambda: sortal.load(model),
        "`LatentConceptClassifier.fit`": lambda: latent.fit(texts, few),
        "`LatentConceptClassifier.predict`": lambda: latent.predict(texts),
        "`ConceptVectorizer.fit_transform`": lambda: vectorizer.fit_transform(texts),
        "`ConceptVectorizer.transform`": lambda: vectorizer.transform(texts),
        "`tag`, a call per text": lambda: [sortal.tag(words) for words in split],
        "`disambiguate`, a call for each of 100 texts": lambda: [sortal.disambiguate(text) for text in texts[:100]],
        "`disambiguate_tokens`, 100 texts": lambda: sortal.disambiguate_tokens(
            [[(word, word, "NOUN") for word in words] for words in split[:100]]
        ),
        "`Thesaurus.lookup`, 100 words": lambda: [thesaurus.lookup(words[0]) for words in split[:100]],
        "`sortal classify`": command("classify", table, *WORDS_ONLY, "-o", output),
        "`sortal predict`": command("predict", model, table, "-o", output),
        "`sortal explain`, ten texts": command("explain", model, *texts[:10]),
        "`sortal train`": command("train", table, *WORDS_ONLY, "-o", model),
        "`sortal evaluate --test`": command("evaluate", table, *WORDS_ONLY, "--test", test),
        "`sortal features`": command("features", table, "-o", Path(folder, "out.arff")),
        "`sortal senses`, a tenth of the texts": command("senses", prose),
        "`sortal lookup`": command("lookup", "mouse"),
    }


def times(*case):
    with TemporaryDirectory() as folder:
        return {name: seconds(work, 1) for name, work in jobs(folder, *case).items()}


@benchmark
def everywhere():
    times(60, 10, 3, "English")  # imports, kernels and the thesaurus are ready after this
    columns = [times(*case) for case in CASES.values()]
    headings = [f"{name}: {count:,} texts of {words} words" for name, (count, words, *_) in CASES.items()]
    yield f"\n| Milliseconds, with `encoder=None` | {' | '.join(headings)} |\n{'|---' * (len(CASES) + 1)}|"
    for name in columns[0]:
        yield f"| {name} | {' | '.join(f'{1000 * column[name]:,.1f}' for column in columns)} |"
    yield ""
