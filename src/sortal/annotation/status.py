"""Where a project stands, as a page shows it."""

from typing import Any

from sortal.annotation.checking import FEWEST_TESTED
from sortal.annotation.project import Project
from sortal.annotation.rows import flagged


def status_of(project: Project) -> dict[str, Any]:
    """A category's `rows` are those that an export gives it, or one under it. `key` is its place among the leaves."""
    with project.turn:
        labels, refitter, check = project.labels, project.refitter, project.watcher.latest
        fit, advice, steps = refitter.fit, project.adviser.latest, labels.journal.steps
        shown, keys = project.shown(fit), {path: key for key, path in enumerate(labels.categories.leaves)}
        labelled, counts = labels.meanings.counts(labels.rows["code"]), labels.meanings.counts(shown)
        paths = [each.name for each in labels.categories.in_tree_order]
        return {
            "rows": len(shown),
            "labelled": int(labels.is_labelled.sum()),
            "without_category": int((~labels.meanings.has_any(shown)).sum()),
            "flagged": int(flagged(project, fit).sum()),
            "clashes": int(labels.meanings.is_label(labels.rows["rival"]).sum()),
            "categories": [
                {"path": path, "labelled": labelled[path], "rows": counts[path], "key": keys.get(path)}
                for path in paths
            ],
            "multi_label": labels.multi_label,
            "answer_columns": fit.learned.columns.columns if fit else [],
            "undo": steps[-1].summary if steps else None,
            "redo": project.undone[-1].summary if project.undone else None,
            "revision": labels.journal.revision,
            "fit": refitter.revision if fit else None,
            "has_guesses": advice is not None,
            "advice": advice.model.advice if advice else "",
            "fitting": refitter.is_behind,
            "moved": fit and fit.moved,
            "notice": refitter.notice,
            "teacher_to_ask": refitter.teacher_to_ask,
            "teacher_fault": refitter.teacher_fault,
            "accuracy": check and check.accuracy,
            "sample": len(project.queue.sample()),
            "fewest_tested": FEWEST_TESTED,
        }


def quality_of(project: Project) -> dict[str, Any]:
    """The latest measurement. If there have been changes since, another is begun, and is `pending`."""
    with project.turn:
        watcher = project.watcher
        pending, check = watcher.hurry(), watcher.latest
        extras = check and {"labels_help": check.labels_help, "categories": [c._asdict() for c in check.categories]}
        return {"pending": pending, "notice": watcher.notice, "check": check and check._asdict() | (extras or {})}
