"""The page in Chromium, against a server in this process."""

import csv
import re

import pytest
from playwright.sync_api import expect

from sortal.codebook import Codebook

MARKUP = "🙂 <img src=x onerror=alert(1)> parcel and courier"
TEXTS = ["My invoice is wrong", "The delivery is late", "I was billed twice", "Shipping took a month", "A lost box"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(driving):
    if not driving.CHROMIUM:
        pytest.skip("needs chromium on PATH")
    with driving.chromium() as browser:
        yield browser.new_page()


@pytest.fixture
def visit(browser, serve):
    """Opens a table, or the start page, and gives the page and the workbench."""
    faults, addresses = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: request.url.startswith((*addresses, "blob:")) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        browser.on(event, listener)

    def visit(texts=TEXTS, view="", **settings):
        bench, address = serve(texts, **settings)
        addresses.append(address)
        browser.set_viewport_size({"width": 1200, "height": 800})
        browser.goto(address + view)
        expect(browser.locator("#chooseFile" if texts is None else "#tabs")).to_be_visible()
        if texts and not view:
            expect(browser.locator("#text")).to_be_focused()
        return browser, bench

    yield visit
    for event, listener in listeners.items():
        browser.remove_listener(event, listener)
    browser.goto("about:blank")
    assert not faults


def says(page, action, message):
    page.evaluate("document.getElementById('message').textContent = ''")
    page.keyboard.press(action) if isinstance(action, str) else action()
    expect(page.locator("#message")).to_contain_text(message)


def steps(bench):
    return [step.summary for step in bench.labelling.project.labels.journal.steps]


def test_keys_keep_their_meaning_and_a_double_click_labels_one_row(visit):
    page, bench = visit()
    for _ in range(3):
        says(page, "2", "as delivery")
    says(page, lambda: page.locator("#choices button").first.dblclick(delay=120), "as billing")
    last = page.inner_text("#text")
    says(page, "ArrowRight", "Skipped")
    expect(page.locator("#done")).to_be_visible()
    says(page, "Control+z", "Undone: Skipped")
    expect(page.locator("#text")).to_have_text(last)
    assert len(steps(bench)) == 4


def test_typing_finds_a_category_by_any_word_and_makes_none_by_accident(visit):
    page, bench = visit(categories="Staff > Ünhelpful manner,user support and advice,delivery")
    page.keyboard.type("user su")
    expect(page.locator("#found li")).to_have_count(2)
    says(page, "Enter", "as user support and advice")
    page.keyboard.type("manner unhelp")
    says(page, "Enter", "as Staff > Ünhelpful manner")
    page.keyboard.type("advise")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    page.keyboard.type("<i>1 odd</i>")
    says(page, "Shift+Enter", "as <i>1 odd</i>")
    expect(page.locator("#totals")).to_contain_text("<i>1 odd</i>")
    assert (len(steps(bench)), page.locator("i").count()) == (3, 0)


def test_the_number_of_a_suggested_category_chooses_it(visit):
    page, _ = visit(["My invoice and my billing are wrong", "The invoice for billing is late"], multi_label=";")
    suggested = page.locator("#choices .suggested").first
    name = suggested.get_attribute("data-key")
    page.keyboard.press(suggested.get_attribute("data-number"))
    expect(suggested).to_have_attribute("aria-pressed", "true")
    says(page, "Enter", f"as {name}.")
    says(page, "0", "as none of the categories")


def test_a_long_text_is_shown_whole_and_stays_text(visit):
    page, _ = visit([f"{'parcel ' * 5_000}The end."])
    expect(page.locator("#text")).to_contain_text("parcel The end.")
    page, _ = visit([MARKUP], view="#rows")
    page.click(".excerpt")
    assert page.locator("img").count() == 0


def test_a_long_table_is_scrolled_filtered_and_recoded_by_keyboard(visit):
    page, _ = visit([f"{['parcel', 'invoice'][row % 2]} {row}" for row in range(3_000)], "#rows", fits=False)
    expect(page.locator("#listed")).to_have_text("3,000 rows")
    page.keyboard.type("/parcel")
    expect(page.locator("#listed")).to_have_text("1,500 rows")
    for key in ("Enter", "End", "Shift+ArrowUp", "Shift+ArrowUp"):
        page.keyboard.press(key)
    expect(page.get_by_role("option", name="parcel 2998")).to_be_in_viewport()
    expect(page.locator("#detailText")).to_have_text("parcel 2994")
    assert page.locator("#grid .line").count() < 60
    page.keyboard.press("Enter")
    page.keyboard.type("deliv")
    says(page, "Enter", "Saved 3 rows as delivery")
    expect(page.get_by_role("option", name="parcel 2998")).to_contain_text("delivery")
    page.keyboard.press("Control+a")
    says(page, page.locator("#unlabel").click, "Cleared the label of 1,500 rows")
    says(page, "Control+z", "Undone")
    page.select_option("#show", "labelled")
    expect(page.locator("#listed")).to_have_text("3 rows")


def test_in_a_narrow_window_a_long_flag_does_not_squeeze_out_the_tags(visit):
    page, _ = visit(["Bread and butter"] * 2)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#remark .flag")).to_be_visible()
    assert page.eval_on_selector("#remark .tag", "(tag) => tag.scrollWidth <= tag.clientWidth")


def test_a_range_that_went_too_far_can_be_drawn_back(visit):
    page, _ = visit(view="#rows", fits=False)
    page.click("#line-0 .box")
    page.click("#line-2 .excerpt")
    for key in ("Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowUp"):
        page.keyboard.press(key)
    selected = page.eval_on_selector_all("#grid [aria-selected=true]", "(lines) => lines.map((line) => line.place)")
    assert selected == [0, 2, 3]


def test_scrolling_keeps_the_lines_in_order_and_leaves_those_in_sight_alone(visit):
    page, _ = visit([f"parcel {row}" for row in range(500)], "#rows", fits=False)
    expect(page.locator("#line-0")).to_contain_text("parcel 0")
    page.evaluate("""() => {
      window.removed = [];
      new MutationObserver((all) => removed.push(...all.flatMap((each) => [...each.removedNodes])))
        .observe(document.querySelector(".window"), { childList: true });
    }""")
    for top in (20, 17, 300, 304, 100):
        page.eval_on_selector("#grid", f"(grid) => (grid.scrollTop = 54 * {top})")
        expect(page.locator("#grid .line").first).to_have_id(f"line-{top - 12}")
        places = page.eval_on_selector_all("#grid .line", "(lines) => lines.map((line) => line.place)")
        assert places == list(range(top - 12, places[-1] + 1))
        assert not page.evaluate("removed.some((line) => line.isConnected)")


def test_the_codebook_is_reshaped_and_nothing_typed_is_lost(visit):
    page, bench = visit(view="#codebook", categories="billing,delivery,post", fits=False)
    page.click("#tree [data-key=billing]")
    page.fill("#categoryName", "Money")
    page.fill("#categoryRules", "invoice\nVAT")
    page.click("#tree [data-key=post]")
    expect(page.locator("#categoryName")).to_have_value("post")
    page.select_option("#categoryParent", "Money")
    page.click("#merge")
    expect(page.locator("#pickField")).to_be_focused()
    page.keyboard.type("deli")
    says(page, "Enter", "Merged “Money > post” into “delivery”")
    expect(page.locator("#categoryName")).to_have_value("delivery")
    says(page, page.locator("#remove").click, "Removed “delivery”")
    says(page, page.locator("#undo").click, "Undone")
    expect(page.locator("#tree bdi")).to_have_text(["Money", "Money", "delivery"])
    assert bench.labelling.project.labels.categories["Money > Money"].always == ["invoice", "VAT"]


def test_what_was_typed_into_the_codebook_is_in_a_download_and_in_the_next_view(visit, tmp_path):
    page, _ = visit(view="#codebook", fits=False)
    page.click("#tree [data-key=billing]")
    page.fill("#categoryDescription", "Sums and bills")
    with page.expect_download() as download:
        page.click("#addForm [data-download]")
    download.value.save_as(tmp_path / "book.xlsx")
    assert Codebook.read(tmp_path / "book.xlsx")["billing"].description == "Sums and bills"
    page.fill("#categoryName", "Money")
    page.click("#tabs [href='#label']")
    expect(page.locator("#text")).to_be_focused()
    says(page, "1", "as Money")


def test_suggested_themes_are_taken_and_one_is_split(visit):
    things = ["parcel", "courier", "invoice", "refund", "pizza", "soup"]
    texts = [f"The {thing} was {how}" for thing in things for how in ("late", "fine", "bad", "odd", "good", "slow")]
    page, bench = visit(texts, "#codebook", categories=None)
    page.click("#suggestThemes")
    page.locator("#themeCount").press_sequentially("3\n")
    expect(page.locator("#themes li")).to_have_count(3, timeout=120_000)
    page.locator("#themes input[type=checkbox]").last.uncheck()
    page.locator("#themes input:not([type])").first.fill("Mine")
    says(page, page.locator("#takeThemes").click, "Added 2 categories")
    page.click("#tree [data-key=Mine]")
    expect(page.locator("#categoryExamples")).to_have_value(re.compile("The .* was"))
    page.click("#splitCategory")
    page.fill("#ownParts", "Early\nLate")
    says(page, page.locator("#takeThemes").click, "Split “Mine” into")
    assert {"Mine > Early", "Mine > Late"} <= set(bench.labelling.project.labels.categories.leaves)


def test_from_a_file_to_a_summary_in_a_narrow_window(visit, tmp_path):
    def is_usable():
        """Nothing sticks out sideways, and a screen reader has a name for each control."""
        assert page.evaluate(
            "[document.body, document.querySelector('main')].every((n) => n.scrollWidth <= innerWidth)"
        )
        lines = page.locator("body").aria_snapshot().splitlines()
        assert not [line for line in lines if re.fullmatch(r"- (button|link|\w+box)( \[.*\])?(:.*)?", line.strip())]

    page, _ = visit(None, categories=None)
    page.set_viewport_size({"width": 360, "height": 700})
    (tmp_path / "a.csv").write_text("Shop,Comment\n" + "".join(f"S{len(text) % 2},{text}\n" for text in TEXTS))
    page.set_input_files("#upload", tmp_path / "a.csv")
    expect(page.get_by_role("checkbox", name="Comment")).to_be_checked()
    is_usable()
    page.click("#open")
    page.click("#newNames")
    page.keyboard.type("billing\ndelivery")
    says(page, "Control+Enter", "Added 2 categories")
    for view, sign in [
        ("Codebook", "#tree"),
        ("Label", "#choices small"),
        ("All rows", ".names bdi"),
        ("Quality", "#verdicts h2"),
    ]:
        page.locator("nav").get_by_text(view).click()
        expect(page.locator(sign).first).to_be_visible()
        is_usable()
    page.locator("nav").get_by_text("Results").click()
    page.select_option("#firstSplit", "Shop")
    expect(page.locator("#summary")).to_contain_text("By Shop")
    page.locator("#summary tr", has_text="billing").get_by_role("button").first.click()
    expect(page.locator("#quotes")).to_contain_text("I was billed twice")
    is_usable()
    count = re.search(r"See all (\d) rows", page.inner_text("#quotes"))[1]
    page.get_by_role("button", name="See all").click()
    expect(page.locator("#listed")).to_have_text(f"{count} rows")
    page.check("#selectAll")
    says(page, page.locator("#accept").click, f"Accepted {count} rows")
    page.locator("nav").get_by_text("Results").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Sorted table as CSV").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [row["label"] for row in csv.DictReader(file) if row["label"]] == ["billing"] * int(count)
    page.click("#close")
    page.get_by_role("button", name="a.csv", exact=True).click()
    expect(page.locator("#labelled")).to_have_text(count)


def test_the_start_page_promises_privacy_only_without_a_teacher(visit):
    page, _ = visit(None)
    expect(page.locator("#drop")).to_contain_text("stays on this computer")
    page, _ = visit(None, teacher="http://localhost:1/v1", teacher_model="tiny")  # it is never asked
    expect(page.locator("#drop")).to_contain_text("sent to the teacher, tiny at localhost:1")
    expect(page.locator("#drop")).not_to_contain_text("stays on this computer")
