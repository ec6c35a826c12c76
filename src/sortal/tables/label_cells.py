"""The labels in one cell, however they are written, and which spellings are the same label."""

import ast
import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from sortal.errors import InputError
from sortal.progress import log
from sortal.tables.header import name_key
from sortal.tables.table import FORMULA

Labels = tuple[str, ...]

_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")
_FRACTION = re.compile(r"-?\d+[.,]\d*[1-9]\d*")
_STEP = re.compile(r"\s+>\s+|(?<=[\w).])\s*>\s*(?=[^\W\d])")  # not the sign in "age >65" or "a->b"
_BARE_LIST = re.compile(r'\[([^\[\]]+)\]|\{([^{}]+)\}|c\((".*")\)')  # as Spark, PostgreSQL and R write one
_MOST_SEPARATORS = 8  # within one category's name


def label_key(label: str) -> str:
    """What all spellings of one label have in common."""
    key = re.sub(r" ?([>,;|/]) ?", r"\1", name_key(label).removesuffix("."))
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(key)) else key


def undefused(cell: str) -> str:
    """A cell without the apostrophe that kept it text in a CSV file."""
    return re.sub(f"^'(?={FORMULA})", "", cell.strip())


def labels_in(cell: str, separator: str | None, known: Collection[str]) -> Labels | None:
    """None for a blank, and for an empty list or record. `known` are the keys of the given categories."""
    cell = undefused(cell)
    if cell[:1] + cell[-1:] in ("[]", "{}", "()") and label_key(cell) not in known:
        value = _literal(cell)
        if isinstance(value, list | tuple | set | dict):
            names = _names_in(value)
            return None if names is None else tuple(name for name in names if name and name != separator)
    if not cell:
        return None
    if label_key(cell) not in known:
        bare = _BARE_LIST.fullmatch(cell)
        items = bare[bare.lastindex or 0] if bare else cell
        parts = tuple(filter(None, (part.strip(' "') for part in re.split(r"[,;|\n]", items))))
        if parts and ((bare and separator) or all(label_key(part) in known for part in parts)):
            return parts
    return split_labels(cell, separator, known) if separator else (cell,)


def split_labels(cell: str, separator: str, known: Collection[str] = ()) -> Labels:
    """Cut at each separator, but for those inside the name of a `known` category."""
    parts, labels, start = cell.split(separator), [], 0
    while start < len(parts):
        ends = range(min(len(parts), start + _MOST_SEPARATORS + 1), start + 1, -1)
        end = next((end for end in ends if label_key(separator.join(parts[start:end])) in known), start + 1)
        labels.append(separator.join(parts[start:end]).strip())
        start = end
    return tuple(filter(None, labels))


def _literal(cell: str) -> Any:
    """JSON, or what Python or NumPy prints."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.literal_eval(re.sub(r"""(?<=[^,\s\[]['"])\s+(?=['"])""", ", ", cell))
    return None


def _names_in(value: Any) -> list[str] | None:
    if isinstance(value, dict):
        return _names_in_record({key: item for key, item in value.items() if item is not None})
    if not isinstance(value, list | tuple | set):
        return None if value is None else [str(value).strip()]
    items = sorted(value, key=str) if isinstance(value, set) else list(value)
    if any(isinstance(item, list) for item in items):
        raise InputError(f"The label {str(value)[:60]} marks parts of a text, not its category. Choose with --label.")
    if all(isinstance(item, dict) and "result" in item for item in items):  # Label Studio: the last annotation counts
        items = [item for item in items if not item.get("was_cancelled")][-1:]
    found = [names for item in items if (names := _names_in(item)) is not None]
    return [name for names in found for name in names] if found else None


def _names_in_record(record: dict[Any, Any]) -> list[str] | None:
    if "result" in record:
        values = [result.get("value") or {} for result in record["result"] if isinstance(result, dict)]
        paths = [" > ".join(path) for value in values for path in value.get("taxonomy") or ()]
        return [choice for value in values for choice in value.get("choices") or ()] + paths or None
    if all(isinstance(score, int | float) for score in record.values()):  # spaCy's cats
        return [str(name) for name, score in record.items() if score >= 0.5] if record else None
    for key in ("label", "name"):
        if key in record:
            return _names_in(record[key])
    raise InputError(f"Cannot tell the label in {str(record)[:60]}. Name its field, as in --label meta.topic.")


def spellings(counts: Counter[str], categories: Iterable[str]) -> dict[str, str]:
    """Each label as typed, with what stands for it: its spelling among `categories`, or else its commonest."""
    names = list(categories)
    leaves = Counter(label_key(name).rpartition(">")[2] for name in names)
    given = {key: name for name in names if leaves[key := label_key(name).rpartition(">")[2]] == 1}
    given |= {label_key(name): name for name in names}
    groups = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        groups[label_key(label)].append(label)
    has_fractions = any(map(_FRACTION.fullmatch, counts))  # then 1.0 is a version or a score, like 1.5

    def tidied(label: str) -> str:
        if not has_fractions and (whole := _WHOLE_NUMBER.fullmatch(label)):
            return whole[1]
        return label if "<" in label else _STEP.sub(" > ", label)

    exact = set(names)
    spelling = {
        label: label if label in exact else given.get(key) or tidied(labels[0])
        for key, labels in groups.items()
        for label in labels
    }
    if merged := [
        f"{label!r} as {chosen!r}" for label, chosen in spelling.items() if chosen not in (label, tidied(label))
    ]:
        more = f" and {len(merged) - 8:,} more" if len(merged) > 8 else ""
        log.warning(f"Merged spellings of the same label: read {', '.join(merged[:8])}{more}.")
    return spelling
