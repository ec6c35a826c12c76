import json

import polars as pl
import pytest
from lxml import html

QUICK = "--thesaurus", "none"


@pytest.fixture
def tickets(examples):
    table = pl.read_csv(examples / "tickets-labelled.csv", infer_schema=False)
    return table.select(Comment="text", Reply=pl.lit("Thank you for writing to us"), Theme="label")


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
