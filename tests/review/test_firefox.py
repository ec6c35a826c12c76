"""The page in Firefox. Playwright drives only its own build of that, so this speaks WebDriver BiDi."""

import itertools
import json
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER, END, CONTROL, RIGHT = "\ue007", "\ue010", "\ue009", "\ue014"


class Tab:
    def __init__(self, socket, until):
        self._socket, self._until, self._numbers = socket, until, itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._numbers), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def evaluate(self, script):
        return self.send("script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True)[
            "result"
        ]

    def find(self, selector, text=""):
        """Waits for an element that is shown and has `text`."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        script = f"{nodes}.find((node) => node.checkVisibility() && node.textContent.includes({json.dumps(text)}))"
        return {"sharedId": self._until(lambda: self.evaluate(script).get("sharedId"))}

    def click(self, selector, text="", times=1):
        move = {
            "type": "pointerMove",
            "x": 0,
            "y": 0,
            "origin": {"type": "element", "element": self.find(selector, text)},
        }
        click = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [move, *[*click, {"type": "pause", "duration": 100}] * times])

    def type(self, keys, holding=""):
        presses = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        presses = [*(("keyDown", key) for key in holding), *presses, *(("keyUp", key) for key in holding)]
        self._act("key", [{"type": kind, "value": key} for kind, key in presses])

    def _act(self, kind, actions):
        self.send(
            "input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )


@pytest.fixture
def tab(tmp_path, until):
    if not FIREFOX:
        pytest.skip("needs firefox on PATH")
    (profile := tmp_path / "profile").mkdir()
    preferences = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    )
    command = [
        FIREFOX,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        "0",
        "about:blank",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, ping_interval=None) as socket:
                yield Tab(socket, until)
        finally:
            process.terminate()


def test_the_whole_job_can_be_done_in_firefox(serve, tab, tmp_path, until):
    texts = [f"The {thing} number {number} is late" for number in range(60) for thing in ("invoice", "parcel")]
    (tmp_path / "a.txt").write_text("\n".join(texts))
    bench, address = serve(None)
    tab.send("browsingContext.navigate", context=tab.context, url=address, wait="complete")
    field = {"sharedId": tab.evaluate("document.getElementById('upload')")["sharedId"]}
    tab.send("input.setFiles", context=tab.context, element=field, files=[str(tmp_path / "a.txt")])
    tab.click("#open")
    tab.find("#choices small")
    tab.type(f"suspicious{ENTER}")
    tab.click("#found li", "Add the category “suspicious”")
    tab.find("#message", "as suspicious")
    tab.type("z", holding=CONTROL)
    tab.find("#message", "Undone")
    tab.click("#choices button", "delivery", times=2)
    tab.find("#message", "as delivery")
    tab.type(RIGHT)
    tab.find("#message", "Skipped")
    assert [step.action for step in bench.labelling.project.labels.journal.steps] == ["label", "skip"]

    tab.type("/parcel")
    tab.find("#listed", "60 rows")
    tab.type(ENTER + END)
    tab.find("#detailText", "parcel number 59")
    tab.find(".line.active", "parcel number 59")
    tab.type("a", holding=CONTROL)
    tab.type(f"{ENTER}deliv{ENTER}")
    tab.find("#message", "Saved 60 rows as delivery")

    tab.click("nav a", "Results")
    tab.click(".figures button")
    tab.find("blockquote", "is late")
    tab.click("#summaryPage")
    until(lambda: any("delivery" in path.read_text("utf-8") for path in tmp_path.glob("a-summary.html")))
