"""What the unlabelled texts gain or cost at 1 and 5 labels per category: `python -m scripts.measure_unlabelled`.

The labels are each category's first rows. A real table is scored on its rows after the first 300 that have no label,
and a set of the suite on its test texts.
"""

from collections import Counter

import numpy as np

from benchmarks.harness import SHARED, suite_rows
from scripts.ablate import SCORED_FROM, table
from sortal import ConceptClassifier


def gain(texts, truth, each, test=None):
    seen = Counter()
    shown = np.array([seen.update([label]) or seen[label] <= each for label in truth])
    texts, scored = np.array(texts, object), ~shown & (np.arange(len(truth)) >= SCORED_FROM)
    test = test or (texts[scored], truth[scored])
    both = ConceptClassifier(sorted(seen)).fit(texts, np.where(shown, truth, None))
    return 100 * (both.score(*test) - ConceptClassifier(sorted(seen)).fit(texts[shown], truth[shown]).score(*test))


def columns(rows):
    return [row["text"] for row in rows], np.array([row["label"] for row in rows])


if __name__ == "__main__":
    for path in [*sorted((SHARED / "tables/single").glob("*.gz")), *sorted((SHARED / "suite").glob("*.gz"))]:
        name, is_table = path.name.removesuffix(".csv.gz"), path.parent.name == "single"
        pool, test = (table(path), None) if is_table else (columns(suite_rows(name, part)) for part in ("pool", "test"))
        print(f"| {name} |", *(f"{gain(*pool, each, test):+.1f} |" for each in (1, 5)), flush=True)
