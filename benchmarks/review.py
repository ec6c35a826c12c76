"""How quick the review page is. The tests drive it with the same helpers."""

import csv
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.generated import made_up
from benchmarks.harness import benchmark, figure, suite_rows

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"

# From the key's own time stamp to the frame after the one in which the text changes.
_STOPWATCH = """
window.waits = [];
addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
new MutationObserver(() =>
  requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - pressed))),
).observe(document.getElementById("text"), { childList: true });
"""

# The time between frames while the table is scrolled by three rows a frame.
_SCROLLING = """async () => {
  const [grid, times] = [document.getElementById("grid"), []];
  while (times.length < 300) {
    grid.scrollTop += 160;
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""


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
            page.wait_for_selector("#choices small", timeout=300_000)
            page.evaluate(_STOPWATCH)
            for done in range(100):  # each label starts a refit if none is running, so one always is
                page.keyboard.press("1")
                page.wait_for_timeout(200)
                while page.evaluate("waits.length") <= done:
                    page.wait_for_timeout(50)
            waits = page.evaluate("waits")
    job = f"`review`, {len(rows):,} posts: from a key to the next text, during refits"
    value = f"{np.median(waits):.0f} ms; the worst of {len(waits)}, {max(waits):.0f} ms"
    yield figure(job, value)


@benchmark
def review_table():
    texts, labels = made_up(200_000, 15, 20)
    with TemporaryDirectory() as folder:
        table = Path(folder, "texts.csv")
        pl.DataFrame({"text": texts, "label": labels[:200] + [None] * (len(texts) - 200)}).write_csv(table)
        with reviewing(table) as (_, address), chromium() as browser:
            page = browser.new_page()
            page.set_default_timeout(300_000)
            page.goto(f"{address}#rows")
            page.wait_for_selector(".excerpt")
            frames = page.evaluate(_SCROLLING)

            def wait_for(act, selector):
                start = time.perf_counter()
                act()
                page.wait_for_selector(selector)
                return f"{time.perf_counter() - start:.2f} s"

            jump = wait_for(lambda: page.press("#grid", "End"), f"#line-{len(texts) - 1} .excerpt")
            search = wait_for(lambda: page.fill("#search", texts[0].split()[0]), "#line-0 .excerpt")
            page.check("#selectAll")
            selected = page.inner_text("#listed").split()[0]
            page.click("#recode")
            page.keyboard.type(str(labels[0]))
            recode = wait_for(lambda: page.keyboard.press("Enter"), "#line-0 .tag")
    figures = {
        "between frames while scrolling": f"{np.median(frames):.0f} ms; the worst, {max(frames):.0f} ms",
        "jumping to the last row": jump,
        "searching for a word": search,
        f"recoding {selected} rows": recode,
    }
    for job, value in figures.items():
        yield figure(f"`review`, {len(texts):,} rows, during a fit: {job}", value)
