import numpy as np
import polars as pl
import pytest
from lxml import html

from sortal.cli import run
from sortal.theses.corpora import NEWSGROUPS, Corpus, Document
from sortal.theses.koirala.study import FIVE_NEWSGROUPS, experiments_on

# The test texts share no word with the training texts, so only hypernyms can sort them.
WORDS = {
    "train": {"<b>animals</b>": "dog cat horse cow", "plants": "oak pine tulip daisy"},
    "test": {"<b>animals</b>": "wolf rabbit goat", "plants": "elm orchid fern"},
}


def write(folder, rows_of_both=0):
    random = np.random.default_rng(0)
    for part, words in WORDS.items():
        rows = [(" ".join(random.choice(words[label].split(), 3)), label) for label in list(words) * 8]
        rows += [(" ".join(words.values()), "|".join(words))] * rows_of_both
        pl.DataFrame(rows, ["text", "label"], orient="row").write_csv(folder / f"{part}.csv")
    return ["study", "representations", f"{folder}/train.csv", "--test", f"{folder}/test.csv", "-o", f"{folder}/out"]


def test_the_study_shows_hypernyms_generalising_where_words_cannot(tmp_path, capsys):
    assert run(write(tmp_path)) == 0
    results = pl.read_csv(tmp_path / "out/results.csv")
    assert len(results) == (14 * 4 + 1) * 2
    assert set(results.filter(representation="stems")["accuracy"]) == {50}
    assert set(results.filter(representation="hypernyms", depth=6)["accuracy"]) == {100}
    assert "hypernyms, depth 6" in capsys.readouterr().out

    page = html.parse(tmp_path / "out/index.html")
    assert len(page.xpath("//svg")) == len(list((tmp_path / "out").glob("*.png"))) == 3
    assert page.xpath("//tr[td='Stems minus hypernyms']/td/text()")[1:] == ["-66.7"] * 4
    assert "<b>animals</b>" in page.xpath("//td/text()")


def test_overlapping_categories_are_also_scored_one_against_the_rest(tmp_path):
    assert run([*write(tmp_path, rows_of_both=2), "--multi-label", "|"]) == 0
    svm = pl.read_csv(tmp_path / "out/results.csv").filter(representation="hypernyms", depth=6, learner="SVM")
    assert dict(svm["task", "accuracy"].iter_rows()) == {"one of all": 90, "one against rest": 100}
    assert "no accuracy can pass 90.0 %" in (tmp_path / "out/index.html").read_text()


def test_the_newsgroups_give_his_five_and_then_all():
    posts = [Document("text", (group,)) for group in (*FIVE_NEWSGROUPS, "sci.space")]
    five, everything = experiments_on(Corpus(NEWSGROUPS, posts, posts))
    assert (five.corpus.train, everything.corpus.train) == (posts[:5], posts)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text\ntea\ncake\n", "has no labels"),
        ("text,label\ntea,a\ncake,a\n", "two categories or more"),
        ("text,label\ntea,a\ncake,b\n", "none can be held out"),
        pytest.param("text,label\n" + "".join(f"tea,c{at // 3}\n" for at in range(303)), "limit is 100", id="many"),
    ],
)
def test_unsuitable_data_gets_one_line(tmp_path, capsys, content, message):
    (tmp_path / "few.csv").write_text(content)
    assert run(["study", "representations", f"{tmp_path}/few.csv", "-o", f"{tmp_path}/out"]) == 1
    assert message in capsys.readouterr().err


def test_results_never_replace_the_input(tmp_path, capsys):
    (tmp_path / "results.csv").write_text("text,label\n")
    assert run(["study", "representations", f"{tmp_path}/results.csv", "-o", str(tmp_path)]) == 1
    assert "is also an input" in capsys.readouterr().err
