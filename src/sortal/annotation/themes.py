"""Themes to offer a person: those that the codebook lacks, or the parts of one category."""

from dataclasses import replace

from sortal.annotation.categories import is_within
from sortal.annotation.editing import Editor
from sortal.annotation.project import Project
from sortal.codebook import STEP, Category, Codebook


def suggest_themes(project: Project, count: int | None = None, under: str | None = None) -> list[Category]:
    """Each is named by its path, below `under`. Nothing is added to the codebook."""
    texts, categories = project.examples.texts, project.labels.categories
    known = categories.codebook()
    if under:
        branch, fit = Editor(categories, None).existing(under), project.refitter.caught_up()
        with project.turn:
            is_in = project.labels.meanings.has_any(project.shown(fit), project.labels.categories.branch(branch))
        children = (each for each in categories.in_tree_order if is_within(each.name, branch) and each.name != branch)
        known = Codebook(replace(each, name=each.name.removeprefix(branch + STEP)) for each in children)
        texts = texts.filter(is_in)
    with project.activity.doing("Finding themes"):
        found = project.refitter.worker.call(project.recipe.themes, texts, count, known)
    return [replace(found[path], name=path, parent=None) for path in found.leaves]
