import csv
import json
from pathlib import Path

import pytest
from lxml import html

QUICK = "--thesaurus", "none"
MARKUP = "<script>alert(1)</script><b>late</b>"
NEEDING_LABELS = {"Accuracy", "Confusions", "Learning curve", "Worst mistakes"}
ALWAYS = {"Category sizes", "Confidence", "Words and concepts", "Texts that fit no category"}


def write(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return name


@pytest.fixture
def tickets(examples):
    with (examples / "tickets-labelled.csv").open(encoding="utf-8-sig", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def test_the_text_gives_both_methods_and_says_when_labels_are_too_few(command, tickets):
    outcome = command("evaluate", write("few.csv", tickets[:12]), "--method", "latent", *QUICK)
    assert outcome.status == 0
    for expected in ("Accuracy", "Macro F1", "TF-IDF", "delivery", "Too few labels to tell"):
        assert expected in outcome.out


def test_a_test_table_gives_the_accuracy_that_train_and_predict_give(command, tickets):
    held = [(text, label.upper()) for text, label in tickets[12:] if label]
    files = write("train.csv", tickets[:12]), write("held.csv", held)
    figures = json.loads(command("evaluate", files[0], "--test", files[1], "--json", *QUICK).out)
    command("train", files[0], "-o", "model", *QUICK)
    right = [row["predicted"] == row["label"].lower() for row in command("predict", "model", files[1]).rows]
    assert figures["accuracy"] == pytest.approx(sum(right) / len(held))
    assert figures["accuracy_interval"][0] < figures["accuracy"] <= figures["accuracy_interval"][1]
    assert [each["category"] for each in figures["baseline"]["categories"]] == ["billing", "delivery", "returns"]


def test_multi_label_tables_are_evaluated_and_reported_on(command, tickets):
    labelled = [row for row in tickets if row[1]]
    both = [(f"{a[0]} {b[0]}", f"{a[1]};{b[1]}") for a, b in zip(labelled[:8], labelled[8:], strict=False)]
    files = write("train.csv", [*labelled[:20], *both, ("Hello", ";")]), "--test", write("held.csv", labelled[20:])
    outcome = command("evaluate", *files, "--multi-label", ";", "--json", "--report", "report.html", *QUICK)
    figures = json.loads(outcome.out)
    assert figures["multi_label"]
    assert figures["micro_f1"] > 0.3
    page = html.parse("report.html")
    assert set(page.xpath("//h2/text()")) == ALWAYS | NEEDING_LABELS
    assert page.xpath("//table[contains(@class, 'upright')]//th//text()")[-1] == "(none)"
    assert page.xpath("//tr[starts-with(., '(no category)')]") and page.xpath("//th[.='Left blank']")


def test_the_report_has_every_part_and_users_text_stays_text(command, tickets):
    rows = [(f"{text} {MARKUP}", label.replace("returns", f"returns $x$ {MARKUP}")) for text, label in tickets if text]
    table = write("in.csv", [*rows, ("zxqv", "")])
    outcome = command("classify", table, "-o", "out.csv", "--report", "report.html", "--method", "latent", *QUICK)
    assert outcome.status == 0, outcome.err
    page = html.parse("report.html")
    assert set(page.xpath("//h2/text()")) == ALWAYS | NEEDING_LABELS
    assert not page.xpath(
        "//script | //link | //img | //*[@src] | //b[text()='late'] | //a[not(starts-with(@href, '#'))]"
    )
    quoted = [each.text_content() for each in page.xpath("//blockquote/div")]
    assert any(text.endswith(MARKUP) for text in quoted)
    assert "zxqv" in quoted
    assert page.xpath("//blockquote//mark")


def test_a_report_from_names_only_says_what_is_left_out_and_counts_as_the_table_does(command, examples):
    names = "--categories", "billing,delivery,returns"
    rows = command("classify", examples / "tickets.csv", *names, "--report", "report.html", *QUICK).rows
    page = html.parse("report.html")
    assert set(page.xpath("//h2/text()")) == ALWAYS
    assert "left out" in page.xpath("string(//header)")
    totals = [[cell.text_content() for cell in row] for row in page.xpath("(//tbody)[1]/tr")]
    assert {name: int(total) for name, _, total in totals[:3]} == {
        name: sum(row["predicted"] == name for row in rows) for name in ("billing", "delivery", "returns")
    }
    assert "no range is given" in page.xpath("string(//main)")
    assert not [name for name in page.xpath("//th//text() | //dt/text()") if "ccuracy" in name or "ange" in name]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("evaluate", "blank.csv"), "has no labels"),
        (("evaluate", "in.csv", "--test", "blank.csv"), "blank.csv has no labels"),
        (("evaluate", "in.csv", "--report", "in.csv"), "also an input"),
        (("evaluate", "in.csv", "--report", "report.pdf"), ".html"),
        (("classify", "in.csv", "-o", "out.csv", "--report", "out.csv"), "both"),
        (("review", "in.csv", "-o", "in.csv"), "also an input"),
        (("review", "in.csv", "-o", "-"), "must be a file"),
    ],
)
def test_a_mistake_gets_one_line(command, tickets, arguments, cause):
    write("in.csv", tickets)
    write("blank.csv", [("The parcel is late", "")])
    outcome = command(*arguments)
    assert (outcome.status, outcome.err.count("\n") - outcome.err.startswith("Read ")) == (1, 1)
    assert cause in outcome.err
