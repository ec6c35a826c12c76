"""Finding a pretrained model's files, in a folder or on the Hugging Face hub."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from sortal.errors import InputError


class ModelFiles(NamedTuple):
    """The files of the model in the folder or hub repository `source`, at the commit `revision` if one is given.

    The hub is asked only about files that its cache knows nothing of, so a model stays as it was first downloaded.
    """

    source: str
    revision: str | None = None

    def find(self, name: str, surely: bool = False) -> Path | None:
        """None if the model has no such file, or if the hub is out of reach to say. With `surely`, that is an error."""
        if Path(self.source).is_dir():
            return Path(self.source, name) if Path(self.source, name).is_file() else None
        from huggingface_hub import try_to_load_from_cache

        try:
            found = try_to_load_from_cache(self.source, name, revision=self.revision)
        except ValueError:  # no name that a repository could have
            return None
        if found is not None:
            return Path(found) if isinstance(found, str) else None  # the cache also remembers which files do not exist
        if self._hub_answers(name):
            return self._download(name)
        if surely:
            raise self._missing(name)
        return None

    def get(self, name: str) -> Path:
        if path := self.find(name):
            return path
        raise self._missing(name)

    def pinned(self) -> "ModelFiles":
        """The same model, with all its files from one commit."""
        if self.revision or Path(self.source).is_dir():
            return self
        return ModelFiles(self.source, self.get("config.json").parent.name)  # the cache has a folder for each commit

    def _hub_answers(self, name: str) -> bool:
        """Asked once, whereas a download tries again for minutes when the hub is out of reach."""
        from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

        try:
            url = hf_hub_url(self.source, name, revision=self.revision)
            get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        except Exception as error:  # the hub's client passes on those of its HTTP library, which varies by release
            return _is_refusal(error)
        return True

    def _download(self, name: str) -> Path | None:
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.source, name, revision=self.revision))
        except Exception as error:
            if _is_refusal(error):
                return None
            raise InputError(
                f"Downloading {name} from {self.source!r} failed ({one_line(error)}). Try again."
            ) from error

    def _missing(self, name: str) -> InputError:
        return InputError(
            f"Cannot get {name} from {self.source!r}. Give a folder that holds it, or a model's name on huggingface.co "
            "from a machine that can reach it."
        )


def read_json(path: Path | None) -> Any:
    """One of a model's settings files. A file that the model lacks counts as `{}`."""
    try:
        return json.loads(path.read_bytes()) if path else {}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Download or save the model again.") from error


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _is_refusal(error: BaseException | None) -> bool:
    """Whether the hub answered that it has no such file for us."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    return error is not None and (status in (401, 403, 404) or _is_refusal(error.__cause__))
