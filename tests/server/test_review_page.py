import csv
import signal
from importlib import import_module
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
MARKUP = "🙂 <img src=x onerror=alert(1)> <b>parcel</b> and courier"
TEXTS = [MARKUP, "My invoice is wrong", "The delivery is late", "I was billed twice", "Shipping took a month"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def driving():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT)
        module = import_module("benchmarks.review")
    if not module.CHROMIUM:
        pytest.skip("needs chromium on PATH")
    return module


@pytest.fixture
def page(driving):
    with driving.chromium() as browser:
        page, errors = browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors


@pytest.fixture
def review(driving, tmp_path):
    (tmp_path / "in.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    options = "-o", tmp_path / "out.csv", "--categories", "billing,delivery", "--thesaurus", "none"
    return lambda *more: driving.reviewing(tmp_path / "in.txt", *options, *more)


def press(page, key, message):
    page.evaluate("document.getElementById('message').textContent = ''")
    page.keyboard.press(key)
    expect(page.locator("#message")).to_contain_text(message)


def exported(folder):
    with (folder / "out.csv").open(encoding="utf-8", newline="") as file:
        return {row["text"]: row for row in csv.DictReader(file)}


def test_a_person_labels_by_keyboard_and_loses_nothing_to_a_kill(page, review, tmp_path):
    text, labelled, requests = page.locator("#text"), page.locator("#labelled"), []
    page.on("request", lambda request: requests.append(request.url))
    with review() as (process, address):
        assert address.startswith("http://127.0.0.1:")
        page.goto(address)
        expect(page.locator("#text mark").first).to_be_visible()
        first = text.inner_text()
        press(page, "s", "Skipped")
        expect(text).not_to_have_text(first)
        press(page, "u", "Undone")
        expect(text).to_have_text(first)

        page.keyboard.type("/<B>")
        expect(page.locator("#found button")).to_have_count(1)
        page.keyboard.press("Enter")
        expect(page.locator("#found")).to_be_hidden()
        expect(text).to_have_text(MARKUP)
        page.keyboard.type("c<i>1 odd</i>")
        press(page, "Enter", "as <i>1 odd</i>")
        expect(page.locator("#totals")).to_contain_text("<i>1 odd</i>")
        assert page.locator("img, i, #text b").count() == 0

        second, runner_up = text.inner_text(), page.locator("#choices span").nth(1).inner_text()
        press(page, "2", f"as {runner_up}")
        process.kill()
        process.stderr.read()  # ends only once the fitting process has gone too
        press(page, "1", "Not saved")
        assert all(url.startswith(address) for url in requests)

    with review() as (process, address):
        page.goto(address)
        expect(labelled).to_have_text("2")
        page.click("#export")
        expect(page.locator("#message")).to_contain_text("Exported the sorted table")
    rows = exported(tmp_path)
    assert {text: row["label"] for text, row in rows.items() if row["label"]} == {
        MARKUP: "<i>1 odd</i>",
        second: runner_up,
    }
    assert all(row["predicted"] for row in rows.values())


def test_several_categories_are_ticked_and_ctrl_c_exports_them(page, review, tmp_path):
    with review("--multi-label", ";") as (process, address):
        page.goto(address)
        expect(page.locator("#confirm")).to_be_visible()
        text = page.locator("#text").inner_text()
        for at in range(2):
            if page.locator("#choices button").nth(at).get_attribute("aria-pressed") == "false":
                page.keyboard.press(str(at + 1))
        press(page, "Enter", "Saved")

        page.goto("about:blank")
        page.evaluate("url => fetch(url, {method: 'POST', mode: 'no-cors'}).catch(() => {})", f"{address}/undo")
        process.send_signal(signal.SIGINT)
        assert "Sorted 5 rows" in process.stderr.read()
    assert sorted(exported(tmp_path)[text]["label"].split(";")) == ["billing", "delivery"]
