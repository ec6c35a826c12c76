"""How soon the review page shows the next text. The tests drive the page with the same helpers."""

import csv
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import benchmark, suite_rows

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
_BOUND_MILLISECONDS = 100

# From the key's own time stamp to the frame after the one in which the text changes.
_STOPWATCH = """
window.waits = [];
addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
new MutationObserver(() =>
  requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - pressed))),
).observe(document.getElementById("text"), { childList: true });
"""


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*_OFFLINE.split(), "--disable-sync"])


@contextmanager
def reviewing(*arguments):
    """Run `sortal review`, and yield its process and address."""
    command = [sys.executable, "-c", "from sortal.cli import main; main()", "review", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (address := re.search(r"http://\S+", said)):
                line = process.stderr.readline()
                if not line:
                    raise RuntimeError(f"sortal review stopped: {said}")
                said += line
            yield process, address[0]
        finally:
            process.kill()


@benchmark
def review_keys():
    rows = suite_rows("newsgroups")[:5_000]
    with TemporaryDirectory() as folder:
        table = Path(folder, "posts.csv")
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["text"], *([row["text"]] for row in rows)])
        options = "--categories", ",".join(sorted({row["label"] for row in rows})), "-o", Path(folder, "out.csv")
        with reviewing(table, *options) as (_, address), chromium() as browser:
            page = browser.new_page()
            page.goto(address)
            page.wait_for_selector("#choices button")
            page.evaluate(_STOPWATCH)
            for done in range(100):  # each label starts a refit if none is running, so one always is
                page.keyboard.press("1")
                page.wait_for_timeout(200)
                while page.evaluate("waits.length") <= done:
                    page.wait_for_timeout(50)
            waits = page.evaluate("waits")
    job = f"`review`, {len(rows):,} posts: from a key to the next text, during refits"
    figure = f"{np.median(waits):.0f} ms; the worst of {len(waits)}, {max(waits):.0f} ms"
    verdict = f"at most {_BOUND_MILLISECONDS} ms" + ", missed" * (max(waits) > _BOUND_MILLISECONDS)
    yield f"| {job} | {figure} | | | | {verdict} |"
