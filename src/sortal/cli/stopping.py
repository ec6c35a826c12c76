"""Ending a command promptly on Ctrl-C or `kill`, with no half-written file left behind."""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

from sortal.files import remove_unfinished

_GRACE_SECONDS = 1.0
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def stop_by_exception() -> None:
    """Make `kill` unwind the stack, as Ctrl-C does."""
    for stop in _STOPS[1:]:
        if signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))


def stop_promptly() -> None:
    """Python sees a signal only between two calls, and a compiled call can take minutes: a thread sees it at once."""
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach(), warn_on_full_buffer=False)

    def watch() -> None:
        while (number := heard.recv(1)[0]) not in _STOPS:
            pass
        time.sleep(_GRACE_SECONDS)
        if os.isatty(2):
            os.write(2, b"\x1b[?25h\n")  # a progress bar has hidden the cursor
        leave_now(128 + number)

    threading.Thread(target=watch, daemon=True).start()


def leave_now(status: int) -> NoReturn:
    """End the process without waiting for its other threads."""
    with suppress(BaseException):
        remove_unfinished()
    os._exit(status)
