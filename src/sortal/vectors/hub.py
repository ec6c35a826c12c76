"""Finding a pretrained model's files, in a folder or on the Hugging Face hub."""

import json
from pathlib import Path
from typing import Any

from sortal.errors import InputError, needs_extra
from sortal.files import StrPath


def model_file(source: StrPath, name: str) -> Path | None:
    """The file `name` of the model in the folder or hub repository `source`; None if it cannot be had.

    The hub is asked only about files that its cache knows nothing of, so a model stays as it was first downloaded.
    """
    if Path(source).is_dir():
        return Path(source, name) if Path(source, name).is_file() else None
    with needs_extra("encoder"):
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError
    try:
        found = try_to_load_from_cache(str(source), name) or hf_hub_download(str(source), name)
    except (EntryNotFoundError, HfHubHTTPError, HFValidationError):
        return None
    return Path(found) if isinstance(found, str) else None  # the cache also remembers which files do not exist


def required_model_file(source: StrPath, name: str) -> Path:
    if path := model_file(source, name):
        return path
    raise InputError(
        f"Cannot get {name} from {str(source)!r}. Give a folder that holds it, or a model's name on huggingface.co "
        "from a machine that can reach it."
    )


def read_json(path: Path | None) -> Any:
    """One of a model's settings files. A file that the model lacks counts as `{}`."""
    try:
        return json.loads(path.read_bytes()) if path else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Download or save the model again.") from error
