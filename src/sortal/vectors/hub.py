"""Finding a pretrained model's files, in a folder or on the Hugging Face hub."""

from pathlib import Path

from sortal.errors import InputError, needs_extra
from sortal.files import StrPath


def model_file(source: StrPath, name: str) -> Path | None:
    """The file `name` of the model in the folder or hub repository `source`; None if it cannot be had."""
    if Path(source).is_dir():
        return Path(source, name) if Path(source, name).is_file() else None
    with needs_extra("encoder"):
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError
    try:
        return Path(hf_hub_download(str(source), name))
    except (EntryNotFoundError, HfHubHTTPError, HFValidationError):
        return None


def required_model_file(source: StrPath, name: str) -> Path:
    if path := model_file(source, name):
        return path
    raise InputError(
        f"Cannot get {name} from {str(source)!r}. Give a folder that holds it, or a model's name on huggingface.co "
        "from a machine that can reach it."
    )
