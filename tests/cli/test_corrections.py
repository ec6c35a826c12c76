import csv
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from sortal.tables.examples import read_examples
from sortal.tables.table import Reading

NAMES = "--categories", "billing, delivery"
TEXTS = ["The invoice is wrong", "The courier lost my parcel", "You billed me twice", "My package is late", ""]
HEADER = "text,label,predicted,confidence,because,review\n"


def edit(path, changes, column="predicted"):
    """As a spreadsheet would save it: other separator and encoding, rows reversed, confidence as a percentage."""
    if path.endswith(".xlsx"):
        book = openpyxl.load_workbook(path)
        place = [cell.value for cell in book.active[1]].index(column)
        for row in book.active.iter_rows(min_row=2):
            row[place].value = changes.get(row[1].value or "", row[place].value)
        return book.save(path)
    rows = pl.read_csv(path, infer_schema=False, separator=";" if ";" in Path(path).read_text()[:9] else ",").to_dicts()
    with Path(path).open("w", newline="", encoding="cp1252") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        for row in reversed(rows):
            writer.writerow(row | {"confidence": "90%", column: changes.get(row["text"] or "", row[column])})


def labels(path, categories=(), **options):
    examples = read_examples(path, Reading(**options), categories)
    return {
        text: label for text, label in zip(examples.texts, examples.labels or (), strict=False) if label is not None
    }


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_correction_becomes_a_label_and_stays_one(command, suffix):
    Path("in.csv").write_text("id,text\n" + "".join(f"{number},{text}\n" for number, text in enumerate(TEXTS)))
    first, second, third = (f"{number}.{suffix}" for number in range(3))
    command("classify", "in.csv", *NAMES, "-o", first)
    assert labels(first) == {}
    edit(first, {TEXTS[0]: "Delivery ", "": "billing"})
    assert "2 corrections in 'predicted'" in command("classify", first, *NAMES, "-o", second).err
    edit(second, {TEXTS[3]: "theft"})
    command("classify", second, *NAMES, "-o", third)
    assert labels(third) == {TEXTS[0]: "delivery", "": "billing", TEXTS[3]: "theft"}
    assert read_examples(third).table.header == ["id", "text", "predicted", "confidence", "because", "review"]
    edit(third, {TEXTS[0]: None})
    assert TEXTS[0] not in labels(third)


def test_the_newer_of_a_correction_and_a_label_counts(command):
    Path("in.csv").write_text(f"id,text,label\n1,{TEXTS[0]},billing\n2,{TEXTS[1]},delivery\n3,{TEXTS[2]},billing\n")
    command("classify", "in.csv", "-o", "1.csv")
    edit("1.csv", {TEXTS[0]: "delivery"})
    command("classify", "1.csv", "-o", "2.csv")
    assert labels("2.csv")[TEXTS[0]] == "delivery"
    edit("2.csv", {TEXTS[0]: "returns"}, "label")
    assert labels("2.csv")[TEXTS[0]] == "returns"


def test_predict_keeps_corrections_and_counts_them(command, tickets_model):
    Path("in.csv").write_text(f"id,text\n1,{TEXTS[0]}\n2,{TEXTS[1]}\n")
    command("predict", tickets_model, "in.csv", "-o", "1.csv")
    edit("1.csv", {TEXTS[0]: "returns"})
    said = command("predict", tickets_model, "1.csv", "-o", "2.csv").err
    assert labels("2.csv") == {TEXTS[0]: "returns"}
    assert dict(line.split()[:2] for line in said.splitlines()[-3:]) == {
        "returns": "1",
        "delivery": "1",
        "billing": "0",
    }


def test_several_labels_or_none_can_be_typed(command):
    Path("in.csv").write_text("id,text\n" + "".join(f"1,{text}\n" for text in TEXTS))
    command("classify", "in.csv", *NAMES, "--multi-label", "|", "-o", "1.csv")
    edit("1.csv", {TEXTS[0]: "delivery | billing", TEXTS[1]: "|"})
    command("classify", "1.csv", *NAMES, "--multi-label", "|", "-o", "2.csv")
    assert labels("2.csv", multi_label="|") == {TEXTS[0]: ["delivery", "billing"], TEXTS[1]: []}


@pytest.mark.parametrize(
    ("ours", "now", "is_edit"),
    [
        ("01", "1", False),
        ("1.10", '"1,1"', False),
        ("1-2", "02-Jan", False),
        ("true", "TRUE", False),
        ("=x", "'=x", False),
        ("a [b]", "a [b]", False),
        ("1", "2", True),
        ("1-2", "3-4", True),
        ("no category", "billing", True),
    ],
)
def test_a_spreadsheets_own_rewriting_is_no_correction(tmp_path, ours, now, is_edit):
    (path := tmp_path / "a.csv").write_text(f"{HEADER}late,,{now},0.9,late [{ours}],\nlost,,3-4,0.9,lost [3-4],\n")
    assert bool(labels(path)) == is_edit


def test_an_output_without_marks_gives_a_notice_or_the_categories_that_have_no_reason(command):
    Path("a.csv").write_text(f"{HEADER}{TEXTS[0]},,delivery,0.9,invoice,\n{TEXTS[1]},,delivery,0.9,parcel,\n")
    assert "'predicted' changed: 1." in command("classify", "a.csv", *NAMES).err
    Path("a.csv").write_text(f"{HEADER}{TEXTS[0]},,delivery,0.9,,\n{TEXTS[1]},,old,0.9,,\n")
    assert labels("a.csv", ["delivery"]) == {TEXTS[0]: "delivery"}


def test_a_correction_is_seen_after_columns_were_deleted(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,predicted,because\nlate,a,late [b]\nlost,b,lost [b]\n")
    assert labels(path) == {"late": "a"}
