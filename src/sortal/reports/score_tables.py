"""An evaluation's figures as tables of strings, for the terminal and the report alike."""

from sortal.evaluation import baseline
from sortal.evaluation.assessment import Assessment
from sortal.evaluation.outcome import Outcome
from sortal.evaluation.scores import Scores
from sortal.reports.pages import Grid

INTERVALS = "In brackets: 95% intervals."
LONG_TABLE = 25


def overall_table(evaluation: Assessment, outcome: Outcome) -> Grid:
    names = {"accuracy": "Accuracy", "macro_f1": "Macro F1"}
    if evaluation.data.multi_label:
        names |= {"accuracy": "Exactly right", "micro_f1": "Micro F1"}

    def figures(key: str, *both: Scores | None) -> list[str]:
        return [str(getattr(scores, key)) for scores in both if scores]

    rows = [[name, *figures(key, outcome.ours, outcome.baseline)] for key, name in names.items()]
    for level, *both in outcome.levels:
        rows += [[f"{name} at level {level}", *figures(key, *both)] for key, name in names.items()]
    note = f"{INTERVALS} Macro F1 counts every category alike."
    if outcome.baseline:
        note += f" The baseline, {baseline.NAME} with a linear support vector machine, had the same labels and names."
    header = ["Measure", "sortal", *[baseline.NAME] * bool(outcome.baseline)]
    return Grid.of("On texts that the fit did not see", header, rows, note)


def category_table(evaluation: Assessment, outcome: Outcome) -> Grid:
    """The categories that were tested, weakest first."""
    scores = outcome.ours.categories
    tested = sorted(
        (at for at, each in enumerate(scores) if each.texts), key=lambda at: (scores[at].f1.value, -scores[at].texts)
    )
    rows = []
    for at in tested:
        texts, precision, recall, f1 = scores[at]
        theirs = [outcome.baseline.categories[at].f1.value] if outcome.baseline else []
        rows.append(
            [
                str(evaluation.data.categories[at]),
                f"{texts:,}",
                _share(precision),
                _share(recall),
                str(f1),
                *map(_share, theirs),
            ]
        )
    header = ["Category", "Texts", "Precision", "Recall", "F1", *[f"{baseline.NAME} F1"] * bool(outcome.baseline)]
    note = "Precision: how many of the texts sorted here belong. Recall: how many that belong were sorted here."
    return Grid.of("By category, weakest first", header, rows, note, folded=len(rows) > LONG_TABLE)


def untested_sentence(evaluation: Assessment) -> str:
    names = ", ".join(f"“{name}”" for name in evaluation.untested())
    return names and f"Not tested, for lack of labelled texts to hold out: {names}."


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}"
