"""Putting one question to an OpenAI-compatible server, and getting a JSON object back."""

import json
import re
from contextlib import suppress
from textwrap import shorten
from typing import Any

import openai
from pydantic_core import from_json

from sortal.errors import TeacherError
from sortal.progress import log
from sortal.teaching.address import KEY_VARIABLE, Address
from sortal.teaching.questions import NoReply, Question

_RETRIES = 4  # the client waits longer each time, or as long as the server asks
_CONNECT_SECONDS = 5
_FORMATS = ("json_schema", "json_object", None)
_TOO_LONG = re.compile(r"context.(length|size|window)|too long", re.IGNORECASE)
_ABOUT_FORMAT = re.compile(r"response.format|schema|grammar", re.IGNORECASE)
_SENT_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host", "user-agent"}
_SMALLEST_CONTEXT_LETTERS, _MOST_LETTERS_PER_TOKEN = 12_000, 7


class Endpoint:
    """Counts the requests that were answered, and their tokens."""

    def __init__(self, address: Address, model: str, timeout: float) -> None:
        self._address, self._model, self._timeout, self._key = address, model, timeout, address.key()
        self._name = f"The teacher at {address.host}"
        self._client = openai.OpenAI(
            base_url=address.url,
            api_key=self._key or "none",  # the client insists on one
            max_retries=_RETRIES,
            timeout=openai.Timeout(timeout, connect=_CONNECT_SECONDS),
            # Texts go to the host that was named: not where it points, nor to a proxy if it is this machine.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not address.is_local, event_hooks={"request": [self._set_headers]}
            ),
        )
        self._sampling = {"temperature": 0}
        self._first_format: dict[str, int] = {}  # by kind of question, as a server may take one schema and not another
        self.requests = self.tokens_in = self.tokens_out = 0

    def close(self) -> None:
        self._client.close()

    def ask(self, question: Question) -> dict[str, Any]:
        """The reply, or its whole entries if it was cut off. Raises `NoReply` if another question may fare better."""
        place = self._first_format.get(question.kind, 0)
        while True:
            try:
                body = self._post(question, _FORMATS[place])
            except openai.APIStatusError as error:
                said, status = self._said(error), error.status_code
                if status not in (400, 413, 422) and not (status in (500, 501) and _ABOUT_FORMAT.search(error.message)):
                    raise TeacherError(self._refusal(status, said)) from None
                if status == 413 or _TOO_LONG.search(said):
                    raise NoReply(f"the question is too long for it ({said}). Give the model more context") from None
                if self._sampling and "temperature" in error.message:  # models that reason take only their own
                    self._sampling = {}
                elif (place := place + 1) == len(_FORMATS):
                    raise NoReply(f"it refused ({said}). Check the model's name and your account") from None
            else:
                self._first_format[question.kind] = place
                return self._read(body, question)

    def _post(self, question: Question, form: str | None) -> str:
        options: dict[str, Any] = {**self._sampling, **({"response_format": {"type": form}} if form else {})}
        if form == "json_schema":
            options["response_format"][form] = {"name": question.kind, "strict": True, "schema": question.schema}
        messages = [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.material},
        ]
        try:
            body = {"model": self._model, "messages": messages, **options}
            return self._client.post("/chat/completions", cast_to=str, body=body)
        except openai.APIConnectionError as error:
            if type(error.__cause__).__name__ == "ReadTimeout":
                fault = f"did not reply within {self._timeout:g} seconds. Choose a faster model, or run this again"
            else:
                cause = self._without_key(str(error.__cause__ or error))
                fault = f"cannot be reached ({cause}). Check the address and that the server is running"
            raise TeacherError(f"{self._name} {fault}.") from None

    def _read(self, body: str, question: Question) -> dict[str, Any]:
        try:
            completion = json.loads(body)
            choice, usage = completion["choices"][0], completion.get("usage") or {}
            content, is_cut = choice["message"].get("content"), choice.get("finish_reason") == "length"
            tokens_in, tokens_out = (int(usage.get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
        except (ValueError, LookupError, TypeError, AttributeError):
            said = self._without_key(body)
            raise NoReply(f"it sent no chat reply ({said}). Check the address, which usually ends in /v1") from None
        self.requests += 1
        self.tokens_in += tokens_in
        self.tokens_out += tokens_out
        letters = len(question.instructions) + len(question.material)
        if letters > _SMALLEST_CONTEXT_LETTERS and 0 < tokens_in < letters / _MOST_LETTERS_PER_TOKEN:
            log.warning(f"{self._name} seems to read only part of each question. Give the model more context.")
        if isinstance(content, list):  # some hosts send parts, with the model's reasoning as one of them
            content = "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
        reply = _json_object(str(content or ""))
        if is_cut and len(reply := dict(list(reply.items())[:-1])) == 0:
            raise NoReply("its reply was cut off. Give the model more context, or let it write more tokens")
        return reply

    def _refusal(self, status: int, said: str) -> str:
        if status in (401, 403):  # such a reply often quotes part of the key
            fault = "refused the key" if self._key else "wants a key"
            return f"{self._name} {fault} ({status}). Put a valid one in the environment variable {KEY_VARIABLE}."
        if status < 400:
            return f"{self._name} points to another address ({status}), and texts are not sent on. Give that address."
        if status in (404, 405):
            fault = f"has no model {self._model!r}, or no chat at {self._address.url}"
            return f"{self._name} {fault} ({status}: {said}). Check both; the address usually ends in /v1."
        fault = "is over its rate limit or quota" if status in (402, 429) else "failed"
        return f"{self._name} {fault} ({status}: {said}). Run this again later: the answers so far are kept."

    def _said(self, error: openai.APIStatusError) -> str:
        body = error.body
        return self._without_key(str(body.get("message") or body if isinstance(body, dict) else body or "no reason"))

    def _without_key(self, text: str) -> str:
        text = text.replace(self._key, "***") if self._key else text
        return shorten(text[:2000], 200, placeholder=" ...").rstrip(".")

    def _set_headers(self, request: Any) -> None:
        """The client adds an account's ids and headers from the environment, which were not meant for this host."""
        for name in {*request.headers} - _SENT_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"


def _json_object(content: str) -> dict[str, Any]:
    """Without structured output, the object may follow the model's thoughts, or stand among other words."""
    after_thoughts = content.rpartition("</think>")[2].partition("<think>")[0]
    with suppress(ValueError):
        return from_json(after_thoughts[after_thoughts.index("{") :], allow_partial=True)
    return {}
