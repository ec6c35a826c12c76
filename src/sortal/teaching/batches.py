"""Getting a reply for each of many items: from disk if it is there, and else in batches."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from sortal.errors import TeacherError
from sortal.progress import log, track
from sortal.teaching.address import Address
from sortal.teaching.questions import Form, NoReply
from sortal.teaching.store import AnswerStore

if TYPE_CHECKING:
    from sortal.teaching.endpoint import Endpoint

_BATCH_BYTES = 5_000  # with a usual codebook and the reply, this fits the 4,096 tokens that local servers start with
_FAILURES_IN_A_ROW = 12  # halving a batch down to one bad item takes six

Check = Callable[[Any], Any]  # a reply's entry as it is to be kept, or None if it is of no use


class UnusableAnswers(TeacherError):
    """The server is there, but nothing comes of asking it."""


class Batches:
    """One task's requests. Says where they go before the first, and what they used on `close`."""

    def __init__(self, address: Address, model: str, timeout: float, n_texts: int) -> None:
        self._address, self._model, self._timeout, self._n_texts = address, model, timeout, n_texts
        self._store = AnswerStore()
        self._endpoint: Endpoint | None = None
        self._reused = self._failures = 0
        self._has_answered, self._last_fault = False, ""

    def replies(self, form: Form, items: Sequence[Any], check: Check) -> list[Any]:
        """What `check` makes of the reply to each item. Equal items are asked about once."""
        context = hashlib.sha256(json.dumps([self._address.url, self._model, form.instructions]).encode()).digest()
        keys = [hashlib.sha256(context + json.dumps(item).encode()).digest() for item in items]
        replies = self._store.get(keys)
        self._reused += len(replies)
        unasked = [(key, item) for key, item in dict(zip(keys, items, strict=True)).items() if key not in replies]
        batches = list(_batches(unasked, form.most_items))
        for batch in track(batches, f"Asking the teacher for {form.kind}", len(batches)):
            self._ask(form, batch, check, replies)
        if any(reply is not None for reply in replies.values()):
            # The model works, so it would fail on the same items again.
            self._store.add({key: None for key, _ in unasked if replies.get(key, "") is None})
        elif unasked and not (self._reused or self._has_answered):
            raise self._giving_up()
        return [replies.get(key) for key in keys]

    def close(self) -> None:
        reused = f"{self._reused:,} of its answers came from an earlier run"
        if endpoint := self._endpoint:
            endpoint.close()
            tokens = f"read {endpoint.tokens_in:,} tokens and wrote {endpoint.tokens_out:,}"
            tokens = tokens if endpoint.tokens_in else "reported no count of tokens"
            if endpoint.requests:
                requests = f"{endpoint.requests:,} request{'s' * (endpoint.requests > 1)}"
                log.info(f"The teacher {tokens}, in {requests}{f'; {reused}' if self._reused else ''}.")
        elif self._reused:
            log.info(f"Nothing was sent to the teacher: {reused}.")

    def _ask(self, form: Form, batch: list[tuple[bytes, Any]], check: Check, replies: dict[bytes, Any]) -> None:
        """What goes unanswered is asked again, in halves if need be, so that one bad item spoils only itself."""
        try:
            reply = self._connected().ask(form.about([item for _, item in batch]))
            self._last_fault = f"its {form.kind} are not as asked for. Choose a more capable model"
        except NoReply as fault:
            reply, self._last_fault = None, str(fault)
        entries = {} if reply is None or "0" in reply else reply  # counted from 0, each belongs to its neighbour
        checked = {key: check(entries.get(str(number))) for number, (key, _) in enumerate(batch, 1)}
        usable = {key: entry for key, entry in checked.items() if entry is not None}
        self._store.add(usable)
        replies |= usable
        self._has_answered |= bool(usable)
        self._failures = 0 if usable else self._failures + 1
        if self._failures == _FAILURES_IN_A_ROW:
            raise self._giving_up()
        left = [(key, item) for key, item in batch if key not in usable]
        if len(batch) > 1:
            for part in filter(None, [left] if usable else [left[: len(left) // 2], left[len(left) // 2 :]]):
                self._ask(form, part, check, replies)
        elif left and reply is not None:
            replies[batch[0][0]] = None

    def _giving_up(self) -> UnusableAnswers:
        self._failures = 0
        return UnusableAnswers(f"The teacher at {self._address.host} gives no usable answers: {self._last_fault}.")

    def _connected(self) -> "Endpoint":
        if self._endpoint is None:
            from sortal.teaching.endpoint import Endpoint  # the client is slow to import

            address, count = self._address, self._n_texts
            self._endpoint = Endpoint(address, self._model, self._timeout)
            texts = f"up to {count:,} text{'s' * (count > 1)}" if count else "no texts"
            how = " on this machine" if address.is_local else "" if address.is_encrypted else ", unencrypted"
            # A warning, so that a Python program shows it without setting up logging.
            log.warning(f"Sending the categories and {texts} to {self._model} at {address.host}{how}.")
        return self._endpoint


def _batches(items: list[tuple[bytes, Any]], most_items: int) -> Iterator[list[tuple[bytes, Any]]]:
    batch: list[tuple[bytes, Any]] = []
    used = 0
    for key, item in items:
        size = len(str(item).encode())
        if batch and (len(batch) == most_items or used + size > _BATCH_BYTES):
            yield batch
            batch, used = [], 0
        batch.append((key, item))
        used += size
    if batch:
        yield batch
