import json
from pathlib import Path

import polars as pl
import pytest
from lxml import html

QUICK = "--thesaurus", "none", "--encoder", "none"


@pytest.fixture
def tickets(examples):
    table = pl.read_csv(examples / "tickets-labelled.csv", infer_schema=False)
    return table.select(Comment="text", Reply=pl.lit("Thank you for writing to us"), Theme="label")


def test_a_model_remembers_its_columns_and_options_where_they_fit(command, tickets):
    Path("jan.csv").write_bytes(tickets.with_columns(Город=pl.lit("Омск")).write_csv().encode("cp1251", "replace"))
    options = "--text", "Comment", "--label", "Theme", "--encoding", "cp1251", "--min-confidence", 1
    assert command("train", "jan.csv", *options, "-o", "m.sortal", *QUICK).status == 0
    rows = command("predict", "m.sortal", "jan.csv").rows
    assert rows[0]["Город"] == "Омск" and not any(row["predicted"] for row in rows)

    pl.DataFrame({"Город": "Омск", "Message": ["My parcel has not arrived"]}).write_csv("feb.csv")
    outcome = command("predict", "m.sortal", "feb.csv", "--min-confidence", 0)
    assert [(row["Город"], row["predicted"]) for row in outcome.rows] == [("Омск", "delivery")]
    assert "learned from the column 'Comment'" in outcome.err

    tickets.write_csv("march.csv")
    figures = json.loads(command("evaluate", "march.csv", "--model", "m.sortal", "--json").out)
    assert figures["tested"] == tickets["Theme"].count()


def test_a_model_remembers_its_separator_and_its_columns_of_0_and_1(command):
    rows = {"text": ["A late parcel", "A wrong invoice", "A late parcel and a wrong invoice"] * 4}
    pl.DataFrame(rows | {"label": ["delivery", "billing", "billing|delivery"] * 4}).write_csv("jan.csv")
    pl.DataFrame(rows).write_csv("feb.csv")
    assert command("train", "jan.csv", "--multi-label", "|", "--columns", "-o", "m.sortal", *QUICK).status == 0
    both = command("predict", "m.sortal", "feb.csv").rows[2]
    assert (both["predicted"], both["billing"], both["delivery"]) == ("billing|delivery", "1", "1")
    assert "billing" not in command("predict", "m.sortal", "feb.csv", "--no-columns").rows[0]


def test_predict_speaks_of_texts_from_another_source_only(command, examples, tickets_model):
    birds = ["owl", "wren", "crow", "gull", "swan", "heron", "robin", "finch"]
    pl.DataFrame({"text": [f"A {one} and a {other} nest by the lake" for one in birds for other in birds]}).write_csv(
        "birds.csv"
    )
    assert "sortal discover" in command("predict", tickets_model, "birds.csv").err
    assert "sortal discover" not in command("predict", tickets_model, examples / "tickets.csv").err


def test_training_takes_several_files_and_the_corrections_in_earlier_outputs(command, tickets):
    tickets.select(text="Comment").write_csv("jan.csv")
    command("classify", "jan.csv", "--categories", "billing,delivery,returns", "-o", "out.csv", *QUICK)
    sorted_rows = pl.read_csv("out.csv", infer_schema=False)
    sorted_rows.with_columns(sorted_rows["predicted"].scatter([0], ["fraud"])).write_csv("out.csv")
    pl.DataFrame({"text": ["Someone stole my account", "Hello there"], "label": ["FRAUD", None]}).write_csv("feb.csv")
    outcome = command("train", "out.csv", "feb.csv", "-o", "m.sortal", *QUICK)
    counts = {line.split()[0]: line.split()[1] for line in outcome.err.splitlines() if line.startswith("  ")}
    assert counts == {"fraud": "2", "billing": "0", "delivery": "0", "returns": "0", "(unlabelled)": str(len(tickets))}

    status, _, err = command("evaluate", "out.csv", "--model", "m.sortal")
    assert status == 1 and "Corrections in predicted do not count" in err


def test_a_saved_model_is_scored_as_it_predicts(command, tickets_model):
    texts = ["Where is my parcel?", "I was charged twice", "I was charged again", "The app crashes", "Any news?"]
    pl.DataFrame({"text": texts, "label": ["Delivery", "billing", "returns", "app", None]}).write_csv("new.csv")
    right = [row["predicted"] == row["label"].lower() for row in command("predict", tickets_model, "new.csv").rows[:4]]
    figures = json.loads(command("evaluate", "new.csv", "--model", tickets_model, "--json", "--report", "r.html").out)
    assert (figures["method"], figures["accuracy"]) == ("model", sum(right) / 4)
    assert figures["notes"] == ["Rows labelled with a category that the model does not have: 1."]
    assert "Accuracy" in html.parse("r.html").xpath("//h2/text()")
    assert "50% of 4 labelled texts" in command("evaluate", "new.csv", "--model", tickets_model).out
    assert "Leave out the options" in command("evaluate", "new.csv", "--model", tickets_model, "--seed", 3).err


def test_an_earlier_output_need_not_have_the_column_of_labels(command, tmp_path):
    (tmp_path / "a.csv").write_text("text,Team\nThe invoice is wrong,billing\nMy parcel is late,delivery\n")
    (tmp_path / "b.csv").write_text(
        "text,category,predicted,confidence,because,review\nThe box is lost,toys,delivery,0.6,lost [billing],\n"
    )
    outcome = command("train", "a.csv", "b.csv", "--label", "Team", "-o", "m.sortal")
    assert outcome.status == 0
    assert "1 correction" in outcome.err
    assert "toys" not in outcome.err
    assert "no column 'Tem'" in command("train", "a.csv", "b.csv", "--label", "Tem", "-o", "m.sortal").err
