import shutil
from collections import Counter

import pytest

from sortal.errors import InputError
from sortal.theses.corpora import Document, read_published
from sortal.theses.data import load_corpus

STORIES = """<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="1"><TOPICS><D>grain</D><D>corn</D><D>corn</D></TOPICS>
<PLACES><D>usa</D></PLACES><TEXT>&#2;<TITLE>ACME &lt;ACM></TITLE><DATELINE>OSLO</DATELINE><BODY>Corn rose.&#3;</BODY>
</TEXT></REUTERS>
<REUTERS TOPICS="YES" LEWISSPLIT="TEST" NEWID="2"><TOPICS></TOPICS><PLACES><D>uk</D></PLACES>
<TEXT TYPE="BRIEF">&#2;******<TITLE>RATES CUT</TITLE>Blah blah blah.</TEXT></REUTERS>
<REUTERS TOPICS="YES" LEWISSPLIT="TEST" NEWID="3"><TOPICS><D>corn</D></TOPICS>
<TEXT TYPE="UNPROC">&#2;CORN TABLE</TEXT></REUTERS>
<REUTERS TOPICS="NO" LEWISSPLIT="TRAIN" NEWID="4"><TOPICS></TOPICS><TEXT><BODY>Unused</BODY></TEXT></REUTERS>
<REUTERS TOPICS="YES" LEWISSPLIT="NOT-USED" NEWID="5"><TOPICS></TOPICS><TEXT><BODY>Unused</BODY></TEXT></REUTERS>
"""


def test_a_reuters_story_is_its_title_and_body_in_a_folder_or_an_archive(tmp_path):
    (tmp_path / "sgml").mkdir()
    (tmp_path / "sgml/reut2-000.sgm").write_text(STORIES)
    corpus = read_published(tmp_path / "sgml")
    assert corpus.train == [Document("ACME <ACM>\n\nCorn rose.", ("grain", "corn"))]
    assert corpus.test == [Document("RATES CUT", ()), Document("CORN TABLE", ("corn",))]
    assert read_published(shutil.make_archive(tmp_path / "packed", "gztar", tmp_path / "sgml")) == corpus


def test_a_post_is_its_subject_and_body(tmp_path):
    for split in "train", "test":
        group = tmp_path / f"20news-bydate-{split}/sci.med"
        group.mkdir(parents=True)
        (group / "101").write_bytes(b"From: x\r\nSubject: Sore\r\n knee\r\nLines: 1\r\n\r\nCaf\xe9\r\n")
        (group / ".DS_Store").write_bytes(b"\0")
    assert read_published(tmp_path).train == [Document("Sore\n knee\n\nCafé", ("sci.med",))]
    with pytest.raises(InputError, match="lacks the training or the test part"):
        read_published(tmp_path / "20news-bydate-train")


def test_the_modapte_split_has_its_published_sizes(shared):
    corpus = read_published(shared / "data/reuters21578.tar.gz")
    train, test = (Counter(label for story in part for label in story.labels) for part in (corpus.train, corpus.test))
    assert (len(corpus.train), len(corpus.test)) == (9603, 3299)
    assert {topic: (train[topic], test[topic]) for topic in corpus.categories()[:10]} == {
        "earn": (2877, 1087), "acq": (1650, 719), "money-fx": (538, 179), "grain": (433, 149), "crude": (389, 189),
        "trade": (369, 117), "interest": (347, 131), "wheat": (212, 71), "ship": (197, 89), "corn": (181, 56),
    }  # fmt: skip


def test_the_newsgroups_have_their_published_sizes(shared):
    corpus = read_published(shared / "data/20news-bydate.tar.gz")
    assert (len(corpus.train), len(corpus.test), len(corpus.categories())) == (11314, 7532, 20)


def test_an_archive_that_is_damaged_or_holds_something_else_is_refused(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/notes.txt").write_text(STORIES)
    archive = tmp_path / shutil.make_archive(tmp_path / "other", "gztar", tmp_path / "other")
    with pytest.raises(InputError, match="holds neither"):
        read_published(archive)
    archive.write_bytes(archive.read_bytes()[:300])
    with pytest.raises(InputError, match="cut short"):
        read_published(archive)


def test_a_third_of_each_category_of_a_table_is_held_out(tmp_path):
    labels = ["a"] * 9 + ["b"] * 3 + ["c", ""]
    (tmp_path / "t.csv").write_text("text,label\n" + "".join(f"text {at},{label}\n" for at, label in enumerate(labels)))
    corpus = load_corpus(tmp_path / "t.csv")
    assert Counter(document.labels for document in corpus.test) == {("a",): 3, ("b",): 1}
    assert len(corpus.train) == 9
    assert not set(corpus.train) & set(corpus.test)
    assert corpus == load_corpus(tmp_path / "t.csv") != load_corpus(tmp_path / "t.csv", seed=1)
