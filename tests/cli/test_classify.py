import csv
from pathlib import Path

import openpyxl
import pytest

NAMES = "--categories", "billing, delivery, returns"
OURS = ["predicted", "confidence", "because", "review"]
FEW = "text\nThe invoice is wrong\nThe courier lost my parcel\nMy puppy barks\n"


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_names_alone_sort_the_example_and_a_second_run_changes_nothing(command, examples):
    outcome = command("classify", examples / "tickets.csv", *NAMES, "-o", "sorted.csv")
    assert (outcome.status, outcome.out) == (0, "")
    rows, labelled = rows_of("sorted.csv"), rows_of(examples / "tickets-labelled.csv")
    assert list(rows[0]) == ["id", "date", "text", *OURS]
    assert [list(row.values())[:3] for row in rows] == [list(row.values())[:3] for row in labelled]
    right = [row["predicted"] == truth["label"] for row, truth in zip(rows, labelled, strict=True) if truth["label"]]
    assert sum(right) > 0.7 * len(right)
    assert [(row["predicted"], row["review"]) for row in rows if not row["text"]] == [("", "empty text")]

    billing = next(line for line in outcome.err.splitlines() if line.split()[0] == "billing")
    assert int(billing.split()[1]) == sum(row["predicted"] == "billing" for row in rows)
    assert f"{sum(bool(row['review']) for row in rows)} rows to review" in outcome.err
    assert command("classify", "sorted.csv", *NAMES).rows == rows


def test_labelled_rows_keep_their_labels_as_typed(command):
    Path("a.csv").write_text(
        "id,text,label\n007,cheap fares,NA\n008,late train,None\n009,lost bag,01\n010,rude staff,1\n"
    )
    rows = command("classify", "a.csv").rows
    assert [row["predicted"] for row in rows] == ["NA", "None", "01", "1"]
    assert rows[0]["id"] == "007"


def test_spellings_are_merged_with_a_notice_and_the_label_column_is_untouched(command):
    Path("a.csv").write_text("text,label\nfee,Billing\nbill,billing \ncard,Billing\nvan,Delivery\n")
    outcome = command("classify", "a.csv")
    assert [(row["label"], row["predicted"]) for row in outcome.rows][1] == ("billing ", "Billing")
    assert "'billing' as 'Billing'" in outcome.err


def test_a_users_own_review_column_is_kept(command):
    Path("a.csv").write_text("review\nThe invoice is wrong\nThe courier lost my parcel\n")
    (row, _) = command("classify", "a.csv", *NAMES).rows
    assert list(row) == ["review", *OURS[:3], "sortal_review"]
    assert row["review"] == "The invoice is wrong"


def test_descriptions_and_concepts_give_meaning_to_codes(command):
    Path("a.csv").write_text(FEW)
    Path("codes.csv").write_text(
        "name,description,concept\nT1,invoices and fees,\nT2,parcels and couriers,\nT3,,02084071-n\n"
    )
    assert [row["predicted"] for row in command("classify", "a.csv", "--categories", "codes.csv").rows] == [
        "T1",
        "T2",
        "T3",
    ]


def test_the_catch_all_takes_what_says_nothing(command):
    Path("a.csv").write_text(FEW + "n/a\n")
    assert command("classify", "a.csv", *NAMES, "--other", "misc").rows[-1]["predicted"] == "misc"


def test_doubtful_rows_get_no_category(command, examples):
    rows = command("classify", examples / "tickets.csv", *NAMES, "--min-confidence", "0.7").rows
    kept, left = ([row for row in rows if bool(row["predicted"]) == wanted] for wanted in (True, False))
    assert max(float(row["confidence"]) for row in left) <= 0.7 <= min(float(row["confidence"]) for row in kept)
    assert all(row["review"] for row in left)


def test_several_labels_come_back_with_the_same_separator(command):
    Path("a.csv").write_text("text,label\nlate and overcharged,delivery|billing\nlate van,delivery\nfee,billing\n,\n")
    rows = command("classify", "a.csv", "--multi-label", "|").rows
    assert [row["predicted"] for row in rows] == ["billing|delivery", "delivery", "billing", ""]


@pytest.mark.parametrize("method", ["latent", "latent-pos"])
def test_the_latent_methods_sort_from_labels(command, examples, method):
    rows = command("classify", examples / "tickets-labelled.csv", "--method", method).rows
    assert {row["predicted"] for row in rows if not row["label"]} == {"billing", "delivery", "returns", ""}


def test_the_report_is_written_beside_the_table_and_markup_stays_text_in_it(command):
    Path("a.csv").write_text(FEW)
    outcome = command("classify", "a.csv", "--categories", "billing, <b>late</b> delivery", "--report", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert len(outcome.rows) == 3
    assert "&lt;b&gt;late" in page
    assert "<b>late" not in page


def test_formulas_and_markup_stay_text_in_a_workbook_and_empty_rows_stay_empty(command):
    Path("a.csv").write_text("id,text,label\n1,=1+1,=2+2\n,,\n2,<b>late</b>,delivery\n")
    assert command("classify", "a.csv", "-o", "a.xlsx").status == 0
    sheet = openpyxl.load_workbook("a.xlsx").active
    assert [(cell.value, cell.data_type) for cell in (sheet["B2"], sheet["D2"], sheet["B4"])] == [
        ("=1+1", "s"), ("=2+2", "s"), ("<b>late</b>", "s")
    ]  # fmt: skip
    assert [cell.value for cell in sheet[3]] == [None] * 7


def test_the_latent_method_sorts_from_descriptions(command, examples):
    options = "--categories", examples / "categories.csv", "--method", "latent"
    rows = command("classify", examples / "tickets.csv", *options).rows
    assert rows[1]["predicted"] == "delivery"
    assert {row["predicted"] for row in rows} >= {"billing", "delivery", "returns"}
