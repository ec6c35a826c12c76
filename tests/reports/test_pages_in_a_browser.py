"""The quality report and the summary, as Chromium shows and prints them."""

import shutil
import subprocess

import polars as pl
import pytest
from lxml import html

from sortal.cli import run
from sortal.reports.figures import Chart
from sortal.reports.pages import Page, Section
from sortal.theses.charts import line_chart

TWINS = [f"Complaints about the service given {when} the stay, by any member of staff" for when in ("before", "during")]
TOPICS = dict(zip([*TWINS, "birds"], ("apple pear plum", "hammer saw drill", "owl wren crow"), strict=True))
UNSEEN = [
    f"topic {word}"
    for word in [
        "ant",
        "bee",
        "cat",
        "dog",
        "eel",
        "fox",
        "gnu",
        "hen",
        "ibis",
        "jay",
        "koi",
        "lion",
        "mole",
        "newt",
        "ox",
        "pig",
    ]
]
UNSEEN += [f"{name} too" for name in UNSEEN]
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("text, td, th")].filter(e => e.offsetParent !== null)
    .map(e => [parseFloat(getComputedStyle(e).fontSize), e.getScreenCTM?.() ?? {a: 1, b: 0}])
    .map(([size, scale]) => size * Math.hypot(scale.a, scale.b)))"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A table with more categories than fit on a screen, of which the labels have three, and a few are wrong."""
    folder, names = tmp_path_factory.mktemp("pages"), list(TOPICS)
    topics = [names[(0, 0, 0, 1, 1, 2, 0)[row % 7]] for row in range(98)]
    texts = [f"{TOPICS[topic].split()[row % 3]} ticket {row}" for row, topic in enumerate(topics)]
    labels = [names[2] if row % 20 == 0 else topic for row, topic in enumerate(topics[:49])] + [None] * 49
    dates = [f"2026-{1 + row % 15 % 12:02}-15" for row in range(98)]
    pl.DataFrame({"text": texts, "label": labels, "Date": dates}).write_csv(folder / "in.csv")
    pl.DataFrame({"name": [*names, *UNSEEN]}).write_csv(folder / "names.csv")
    quick = ["--categories", folder / "names.csv", "--method", "latent", "--thesaurus", "none"]
    for name, least in (("report", 0), ("doubtful", 1)):
        outputs = ["-o", folder / f"{name}.csv", "--report", folder / f"{name}.html", "--min-confidence", least]
        assert run(list(map(str, ["classify", folder / "in.csv", *quick, *outputs]))) == 0
    pl.read_csv(folder / "report.csv").drop("label").write_csv(folder / "sorted.csv")
    assert run(["summary", str(folder / "sorted.csv"), "--by", "Date:month", "-o", str(folder / "summary.html")]) == 0
    means = pl.DataFrame({"x": [1, 2], "series": "Naive Bayes with unlabelled texts", "mean": [1.0, 2], "error": 0.1})
    chart = Chart("A study's chart", line_chart(means, "x", "series", "Size", "F1"))
    Page("A study", "", [Section("Results", [chart])]).save(folder / "study.html")
    return folder


@pytest.fixture(scope="module")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=chromium) as browser:
        yield browser.new_page(viewport={"width": 390, "height": 800})


def table_of(path, caption):
    (figure,) = html.parse(path).xpath(f"//figure[starts-with(figcaption, '{caption}')]")
    return {row[0].text_content(): [cell.text_content() for cell in row[1:]] for row in figure.iter("tr")}


def test_leaving_rows_blank_changes_no_range_and_gets_a_line(pages):
    whole, doubtful = (table_of(pages / f"{name}.html", "Share of the texts") for name in ("report", "doubtful"))
    assert whole["Category"] == ["Share", "Range", "Likely rows", "Rows as sorted"]
    assert all(whole[name][:3] == doubtful[name][:3] for name in TOPICS)
    assert int(doubtful["(no category)"][-1]) == pl.read_csv(pages / "doubtful.csv")["predicted"].null_count() > 0


def test_untested_categories_are_listed_apart_and_long_names_stay_whole(pages):
    assert table_of(pages / "report.html", "By category").keys() == {"Category", *TOPICS}
    (untested,) = html.parse(pages / "report.html").xpath("//p[starts-with(., 'Not tested')]/text()")
    assert all(name in untested for name in UNSEEN)
    assert set(TWINS) <= set(table_of(pages / "report.html", "Labels down")["Labelled"])


def test_the_range_stands_beside_the_accuracy_and_the_curve_has_its_finding(pages):
    page = html.parse(pages / "report.html")
    assert "likely" in page.xpath("string(//div[dt='Accuracy']/dd)")
    assert "from the names alone" in page.xpath("string(//section[h2='Learning curve']/p)")


@pytest.mark.parametrize("name", ["report", "summary", "study"])
def test_a_phone_shows_readable_text_and_no_wider_page(pages, tab, name):
    tab.goto((pages / f"{name}.html").as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    assert 10 <= tab.evaluate(SMALLEST_TEXT) < 20


@pytest.mark.parametrize(("name", "last_row"), [("report", UNSEEN[-1]), ("summary", "Dec")])
def test_print_has_every_row_and_the_highlights_and_strands_no_heading(pages, tab, name, last_row):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext on PATH")
    tab.goto((pages / f"{name}.html").as_uri())
    tab.pdf(path=pages / "printed.pdf", format="A4")
    printed = subprocess.check_output(["pdftotext", "-layout", pages / "printed.pdf", "-"], text=True)
    headings = set(html.parse(pages / f"{name}.html").xpath("//h2/text() | //figcaption/text()"))
    sheets = [sheet.strip().splitlines() for sheet in printed.split("\f") if sheet.strip()]
    assert len(sheets) > 1 and not headings & {lines[-1].strip() for lines in sheets}
    # In the totals, among the untested, and in the table of words, which scrolls on a screen.
    assert " ".join(printed.split()).count(last_row) >= 3
    if name == "report":
        subprocess.run(["pdftoppm", "-r", "30", pages / "printed.pdf", pages / "sheet"], check=True)
        image = pytest.importorskip("PIL.Image")
        colours = [colour for sheet in pages.glob("sheet*") for _, colour in image.open(sheet).getcolors(1 << 20)]
        assert any(red > 200 and green > 180 and blue < red - 70 for red, green, blue in colours)
