"""An estimator's parameters as JSON, so that a loaded model can be fitted again."""

import os
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from sortal.codebook import Category, Codebook, as_codebook
from sortal.progress import log

_NOT_KEPT = ("teacher", "n_jobs")  # they belong to one fit or one machine, and may hold a secret


def to_json(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """What has no such form is named under "lost". Examples are users' texts, so they are among the lost."""
    kept: dict[str, Any] = {"lost": []}
    for name, value in parameters.items():
        try:
            if name == "categories" and value is not None:
                kept[name] = _categories(value, kept["lost"])
            elif name not in _NOT_KEPT:
                kept[name] = _plain(value)
        except TypeError:
            kept["lost"].append(name)
    return kept


def from_json(kept: Mapping[str, Any]) -> dict[str, Any]:
    parameters = {name: value for name, value in kept.items() if name != "lost"}
    if isinstance(categories := parameters.get("categories"), dict):
        described = categories.get("described")
        parameters["categories"] = dict(described) if described else Codebook(Category(**e) for e in categories["book"])
    if kept.get("lost"):
        log.info("The model file does not hold its %s. Set that again before a refit.", " or ".join(kept["lost"]))
    return parameters


def _categories(given: Any, lost: list[str]) -> Any:
    book = as_codebook(given)
    if all(entry == Category(entry.name) for entry in book) and not isinstance(given, Codebook):
        return _plain(book.paths)
    if isinstance(given, Mapping) and all(isinstance(text, str | None) for text in given.values()):
        return {"described": [_plain(pair) for pair in given.items()]}
    if any(entry.examples for entry in book):
        lost.append("categories' examples")
    names = [field.name for field in fields(Category) if field.name != "examples"]
    return {"book": [{name: _plain(getattr(entry, name)) for name in names} for entry in book]}


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    value = value.item() if hasattr(value, "item") else getattr(value, "id", value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError
