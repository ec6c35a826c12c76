"""Opening a secret address in the user's browser."""

import html
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def opened_in_browser(address: str) -> Iterator[None]:
    """On Linux every user can read a browser's command line, so it is given a private file that leads on."""
    with TemporaryDirectory(prefix="sortal-") as folder:
        if sys.platform not in ("win32", "darwin"):
            page, link = Path(folder, "open.html"), html.escape(address)
            page.write_text(f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open sortal</a>')
            address = page.as_uri()
        threading.Thread(target=_open, args=[address], daemon=True).start()  # some browsers do not return
        yield


def _open(address: str) -> None:
    with suppress(webbrowser.Error):  # the address has been printed too
        webbrowser.open(address)
