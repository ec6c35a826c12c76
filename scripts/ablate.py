"""What each view and step of the default classifier earns: the accuracy that is lost without it, on both yardsticks.

python -m scripts.ablate

The real tables are scored as their own protocol says. Each set of the suite is cut to the first 1,400 rows of its pool
and the labelled ones, and is scored on those of them that have no label.
"""

import csv
import gzip
from collections import defaultdict
from dataclasses import replace

import numpy as np
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC

from benchmarks.harness import SHARED, suite_rows
from sortal import ConceptClassifier
from sortal.codebook import levels_of
from sortal.estimator.labels import Labels
from sortal.estimator.learning import learn
from sortal.estimator.settings import Settings
from sortal.estimator.spreading import Neighbourhood
from sortal.text.strings import Strings

USUAL = Settings()
SCORED_FROM, SUITE_ROWS = 300, 1_400


def without(view):
    fields = ("prior_shares", "point_shares", "feature_shares")
    return {"settings": {name: {**getattr(USUAL, name), view: 0} for name in fields}}


VARIANTS = {
    "Nothing": {},
    "The encoder": {"options": {"encoder": None}},
    "The thesaurus": {"options": {"thesaurus": None}},
    **{f"The view of {view}": without(view) for view in ("cues", "meanings", "stems", "concepts", "pairs")},
    "Recall from the library": {"settings": {"library": False}},
    "Spreading": {"settings": {"rounds": 0}},
    "Its centres": {"settings": {"centre_weight": 0}},
    "Its neighbours": {"settings": {"neighbour_weight": 0}},
    "Its sizes": {"settings": {"size_weight": 0}},
    "Learning from the guesses": {"settings": {"guess_weight": 0}},
    "Reweighing by held-out labels": {"settings": {"reweighing": 0}},
}


def table(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    return [row["text"] for row in rows], np.array([row["label"] for row in rows])


def cases():
    """Each column's name, and a table's texts and labels, with the rows whose labels are shown and those scored."""
    for path in sorted((SHARED / "tables/single").glob("*.csv.gz")):
        texts, truth = table(path)
        rows = np.arange(len(texts))
        yield from ((f"Tables, {n}", texts, truth, rows < n, rows >= SCORED_FROM) for n in (0, 30, 300))
    for path in sorted((SHARED / "suite").glob("*.csv.gz")):
        pool = suite_rows(path.name.removesuffix(".csv.gz"), "pool")
        pool = [row for place, row in enumerate(pool) if place < SUITE_ROWS or int(row["rank0"]) < 5]
        texts, truth, ranks = (np.array([row[name] for row in pool], object) for name in ("text", "label", "rank0"))
        yield from ((f"Suite, {n}", list(texts), truth, ranks.astype(int) < n, ranks.astype(int) >= n) for n in (0, 5))


class Case:
    """One table with some labels. What variants have in common is worked out once."""

    def __init__(self, texts, truth, shown):
        self.texts, self.problems, self.neighbourhoods = Strings.of(texts), {}, {}
        self.labels = Labels.of(np.where(shown, truth, None).tolist(), len(texts), sorted(set(truth)))

    def problem(self, settings=USUAL, options=()):
        if (key := (str(options), settings.library)) not in self.problems:
            model = ConceptClassifier(language="en", **dict(options))
            model._settings = settings
            self.problems[key] = model._problem(self.texts, self.labels)
        return self.problems[key]

    def answers(self, settings=(), options=()):
        settings = replace(USUAL, **dict(settings))
        problem = self.problem(settings, options)
        if (
            key := (str(options), str({view: share for view, share in settings.point_shares.items() if share}))
        ) not in self.neighbourhoods:
            self.neighbourhoods[key] = Neighbourhood.of(problem.views, settings, np.random.default_rng(0))
        linear = learn(problem.views, problem.training, lambda: self.neighbourhoods[key], settings).linear
        return np.array(self.labels.categories)[linear.scores(problem.training.rows).argmax(1)[problem.sample.places]]


def top_down_svms(case, truth, shown):
    """One SVM picks the parent and another its child, on the encoder's vectors. Each name is one more example."""
    problem, names = case.problem(), np.array(case.labels.categories)
    vectors = problem.sentences.features.left[problem.sample.places]
    examples, paths = np.vstack([vectors[shown], problem.sentences.directions]), np.append(truth[shown], names)
    parents = parents_of(paths)
    answers = LinearSVC().fit(examples, parents).predict(vectors).astype(object)
    for parent, own in [(parent, answers == parent) for parent in set(answers)]:
        children = paths[parents == parent]
        svm = LinearSVC().fit(examples[parents == parent], children) if len(set(children)) > 1 else None
        answers[own] = svm.predict(vectors[own]) if svm else children[0]
    return answers


def parents_of(paths):
    return np.array([levels_of(path)[0] for path in paths])


def show(figures, relative):
    first, *_ = rows = {row: {name: 100 * np.mean(each) for name, each in own.items()} for row, own in figures.items()}
    print(f"| | {' | '.join(rows[first])} |\n{'|---' * (len(rows[first]) + 1)}|")
    for row, own in rows.items():
        cells = (
            f"{x - rows[first][name]:+z.1f}" if relative and row != first else f"{x:.1f}" for name, x in own.items()
        )
        print(f"| {row} | {' | '.join(cells)} |", flush=True)


def ablate():
    figures = defaultdict(lambda: defaultdict(list))
    for column, texts, truth, shown, scored in cases():
        case = Case(texts, truth, shown)
        for name, variant in VARIANTS.items():
            answers = case.answers(**variant)[scored]
            figures[name][column].append((answers == truth[scored]).mean())
            if column == "Tables, 300":
                figures[name]["Its macro-F1"].append(
                    f1_score(truth[scored], answers, labels=np.unique(truth[scored]), average="macro")
                )
            if column == "Suite, 5":
                options = {**variant.get("options", {}), "encoder": None}
                answers = case.answers(variant.get("settings", {}), options)
                figures[name]["The same, words alone"].append((answers == truth)[scored].mean())
    show(figures, relative=True)


def compare_trees():
    figures = defaultdict(lambda: defaultdict(list))
    for path in sorted((SHARED / "tables/tree").glob("*.csv.gz")):
        texts, truth = table(path)
        for n in 30, 100, 300:
            shown = np.arange(len(texts)) < n
            case = Case(texts, truth, shown)
            methods = {
                "Shrinkage toward the parent": case.answers(),
                "Flat": case.answers({"parent_weight": 0, "family_weight": 0}),
                "Hierarchical SVMs": top_down_svms(case, truth, shown),
            }
            for name, answers in methods.items():
                figures[name][f"Path, {n}"].append((answers == truth)[SCORED_FROM:].mean())
                figures[name][f"Parent, {n}"].append((parents_of(answers) == parents_of(truth))[SCORED_FROM:].mean())
    show(figures, relative=False)


if __name__ == "__main__":
    compare_trees()
    ablate()
