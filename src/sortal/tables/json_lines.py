"""JSON Lines: one object per line. Each line is kept, so that it can be written back as it came."""

import json
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any

import polars as pl

from sortal.errors import InputError, LimitError
from sortal.progress import track
from sortal.tables.delimited import read_lines
from sortal.tables.table import MAX_COLUMNS, Table


def read_json_lines(blocks: Iterable[bytes], name: str) -> Iterator[Table]:
    """Batches that all have the same columns. Any line may bring a new key, so the lines are gone through twice."""
    schema: dict[str, pl.DataType] = {}
    sizes = []
    with TemporaryFile() as spool:
        for batch in read_lines(blocks, name):
            lines = pl.DataFrame({"line": batch.frame["text"].str.strip_chars(), "number": batch.row_numbers})
            lines = lines.filter(pl.col("line") != "")
            for key, dtype in _parse(lines, name).schema.items():
                schema[key] = _common_type(schema.get(key, dtype), dtype)
            _check_count(schema, name)
            sizes.append(spool.write(lines.write_ipc(None).getbuffer()))
        spool.seek(0)
        for size in track(sizes, f"Reading {name}", len(sizes)):
            lines = pl.read_ipc(spool.read(size))
            frame = _parse(lines, name, schema)
            yield Table(name, frame, frame.columns, lines["number"].to_numpy(), lines=lines["line"])


def with_keys(lines: pl.Series, added: pl.DataFrame, replaced: Sequence[str]) -> pl.Series:
    """The objects in `lines`, less the keys in `replaced`, with the columns of `added` at their ends."""
    if replaced:
        records = ({key: value for key, value in json.loads(line).items() if key not in replaced} for line in lines)
        lines = pl.Series([_dump(record, "backslashreplace") for record in records], dtype=pl.String)
    opened = lines.str.strip_suffix("}").str.strip_chars_end() + ","
    return opened.replace("{,", "{") + added.to_struct().struct.json_encode().str.strip_prefix("{")


def _parse(lines: pl.DataFrame, name: str, schema: dict[str, pl.DataType] | None = None) -> pl.DataFrame:
    """The rows of `lines`. With no `schema`, only the result's own schema counts."""
    if lines.is_empty():
        return pl.DataFrame(schema=schema)
    try:
        if lines["line"].str.starts_with("{").all() and len(frame := _read(lines["line"], schema)) == len(lines):
            return frame
    except pl.exceptions.PolarsError:
        pass
    # Python's parser takes NaN and half an emoji, says where a line is wrong, and lets a key change its type.
    records = [_load(line, f"Line {number:,} of {name}") for line, number in lines.iter_rows()]
    if schema is None:
        keys = list(dict.fromkeys(key for record in records for key in record))
        _check_count(keys, name)
        return pl.DataFrame(schema={key: _type_of(key, records) for key in keys})
    try:
        return _read(pl.Series([_dump(record, "replace") for record in records]), schema)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{name} has values that do not fit in a table: {error}") from error


def _read(lines: pl.Series, schema: dict[str, pl.DataType] | None) -> pl.DataFrame:
    return pl.read_ndjson(lines.str.join("\n").cast(pl.Binary).item(), schema=schema, infer_schema_length=None)


def _check_count(keys: Sized, name: str) -> None:
    if len(keys) > MAX_COLUMNS:
        raise LimitError(f"{name} has more than the limit of {MAX_COLUMNS:,} different keys.")


def _type_of(key: str, records: Sequence[dict[str, Any]]) -> pl.DataType:
    """Values that have no type in common are read as their JSON."""
    lines = [_dump({"key": record[key]}, "replace") for record in records if key in record]
    try:
        return _read(pl.Series(lines), None).dtypes[0]
    except pl.exceptions.PolarsError:
        return pl.String()


def _common_type(first: pl.DataType, second: pl.DataType) -> pl.DataType:
    if first == second or pl.Null in (first, second):
        return second if first == pl.Null else first
    if (first.is_numeric() and second.is_numeric()) or first.base_type() == second.base_type():
        with suppress(pl.exceptions.PolarsError):
            frames = [pl.DataFrame(schema={"key": dtype}) for dtype in (first, second)]
            return pl.concat(frames, how="vertical_relaxed").dtypes[0]
    return pl.String()


def _load(text: str, place: str) -> Any:
    try:
        value = json.loads(text, parse_constant=lambda _: None)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not valid JSON ({error}). Each line must be one JSON object.") from error
    if not isinstance(value, dict):
        raise InputError(f'{place} is not a JSON object. Write each line like {{"text": "..."}}.')
    return value


def _dump(record: dict[str, Any], surrogates: str) -> str:
    return json.dumps(record, ensure_ascii=False).encode(errors=surrogates).decode()
