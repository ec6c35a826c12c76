"""Where a teacher is, and which key may be sent there."""

import os
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from sortal.errors import InputError

KEY_VARIABLE = "SORTAL_TEACHER_KEY"
_OPENAI = "https://api.openai.com"
_EXAMPLE = "such as http://localhost:11434/v1"


class Address:
    """`url` ends before "/chat/completions". `host` includes the port."""

    def __init__(self, url: str) -> None:
        url = str(url).strip()
        if {"@", "?", "#"} & {*url}:  # the address is not repeated, as it may hold a secret
            raise InputError(
                f"The teacher's address has a password or a query in it. Give it without, {_EXAMPLE}, "
                f"and put any key in the environment variable {KEY_VARIABLE}."
            )
        self.url = url.rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or not url.isprintable() or " " in url:
            raise InputError(f"The teacher's address {url!r} is no web address. Give a whole one, {_EXAMPLE}.")
        self.host, self.is_encrypted = parts.netloc, parts.scheme == "https"
        self.is_local = parts.hostname == "localhost"
        with suppress(ValueError):
            address = ip_address(parts.hostname or "")
            self.is_local = address.is_loopback or address.is_unspecified

    def key(self) -> str:
        """The key for this address, or "". OpenAI's is often set for other programs, so no other host gets it."""
        is_openai = _origin(self.url) == _origin(os.environ.get("OPENAI_BASE_URL") or _OPENAI)
        for variable in [KEY_VARIABLE, "OPENAI_API_KEY"] if is_openai else [KEY_VARIABLE]:
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise InputError(f"{variable} holds characters that no key has. Copy the key into it again.")
                return key
        return ""


def _origin(url: str) -> list[str]:
    return url.lower().split("/")[:3]
