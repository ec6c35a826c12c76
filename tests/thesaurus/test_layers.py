"""Glossaries, and thesauri on top of one another."""

import logging

import pytest
from openpyxl import Workbook

from sortal import Thesaurus
from sortal.errors import ThesaurusError
from sortal.text.strings import Strings
from sortal.text.terms import Phrasebook
from sortal.text.tokens import tokenise
from sortal.thesaurus.coverage import coverage, describe_coverage

HEADER = "term,synonyms,broader,definition,means\n"


@pytest.fixture
def over_wordnet(write):
    return lambda rows: Thesaurus.open(["wordnet", write("ours.csv", HEADER + rows)])


def names(concepts):
    return [concept.name for concept in concepts]


def ids(concepts):
    return [concept.id for concept in concepts]


def test_an_in_house_word_hangs_under_a_wordnet_concept(over_wordnet, wordnet):
    thesaurus = over_wordnet("XR-200,XR200; blue box,04114844-n,Our router,\n")
    (product,) = thesaurus.lookup("xr 200")
    assert (product.terms, product.gloss) == (["XR-200", "XR200", "blue box"], "Our router")
    assert thesaurus.lookup("Blue boxes") == [product] == thesaurus["04114844-n"].narrower
    assert names(product.ancestors)[:2] == ["router", "device"]
    assert thesaurus.links("broader")[product.index, thesaurus["04114844-n"].index] == 1
    assert (len(thesaurus), thesaurus.layer[product.index]) == (len(wordnet) + 1, 1)
    assert wordnet["04114844-n"].narrower == []


def test_a_pinned_sense_is_the_only_one_in_every_form(over_wordnet, wordnet):
    thesaurus = over_wordnet("mouse,clicker,,,03793489-n\n")
    assert len(thesaurus) == len(wordnet)
    for word in ("mouse", "Mice", "clickers"):
        assert ids(thesaurus.lookup(word)) == ["03793489-n"]
    assert thesaurus.lookup("mouse", "v") == wordnet.lookup("mouse", "v")


def test_an_ambiguous_broader_term_stands_for_its_likely_senses(over_wordnet, caplog):
    with caplog.at_level(logging.INFO, "sortal"):
        thesaurus = over_wordnet("XR-200,,router,,\nRex,,dog,,\n")
    assert names(thesaurus.lookup("XR-200")[0].broader) == ["router"] * 3
    assert ids(thesaurus.lookup("Rex")[0].broader) == ["02084071-n"]
    (notice,) = caplog.messages
    assert "row 2: broader 'router'" in notice


def test_rows_refer_to_each_other_in_any_order(over_wordnet):
    thesaurus = over_wordnet(
        "XR-200,,Router; gear,,\nbox,,,,gizmo\ngizmo,,,,router\nrouter,,,,04114844-n\nkit,gear,,,\n"
    )
    assert ids(thesaurus.lookup("XR-200")[0].broader) == ["04114844-n", "glossary:kit"]
    assert ids(thesaurus.lookup("box")) == ["04114844-n"]


def test_a_glossary_can_stand_alone(write):
    thesaurus = Thesaurus.open(write("ours.csv", 'term,broader\nplum,fruit\npear,Fruit\nsloe,"plum, hedge plant"\n'))
    assert names(thesaurus.lookup("fruit")[0].descendants) == ["plum", "pear", "sloe"]
    assert names(thesaurus.lookup("sloe")[0].broader) == ["plum", "hedge plant"]


def test_a_glossary_as_people_save_it_is_the_same(write, tmp_path):
    rows = [["Our words"], [], ["Broader", " Term ", "Synonym"], ["router", "XR-200", "café box"], [], ["", "AB 1", ""]]
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(tmp_path / "ours.xlsx")
    semicolons = write("ours.csv", "\r\n".join(map(";".join, rows)).encode("cp1252"))
    for path in (tmp_path / "ours.xlsx", semicolons):
        assert [concept.terms for concept in Thesaurus.open(path)] == [["XR-200", "café box"], ["AB 1"], ["router"]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("mouse,,,,99999999-n", "means '99999999-n' is no term or id in this glossary or wordnet"),
        ("XR-200,,ruoter,,", "broader 'ruoter' .* Did you mean 'router'"),
        (",clicker,,,", "the term is blank"),
        ("--,,,,", "the term '--' has no letters"),
        ("zxqv,,,,blorf\nblorf,,,,zxqv", "means 'blorf' .* circle"),
    ],
)
def test_a_mistake_is_reported_with_its_row(over_wordnet, row, message):
    with pytest.raises(ThesaurusError, match=f"ours.csv, row 4: {message}"):
        over_wordnet(f"plum,,,,\n\n{row}\n")


def test_a_term_that_texts_can_never_match_is_pointed_out(over_wordnet, caplog):
    over_wordnet("plum,,,,\nC++,cpp,,,\n")
    assert ["row 3: 'C++'" in message for message in caplog.messages] == [True]


def test_an_id_with_nothing_below_says_what_to_add(write):
    with pytest.raises(ThesaurusError, match=r"row 2: .* --thesaurus wordnet --thesaurus"):
        Thesaurus.open(write("ours.csv", "term,means\nmouse,03793489-n\n"))


def test_the_later_layer_wins(turtle, write, wordnet):
    skos = turtle(':bank skos:prefLabel "banks" .  :all skos:prefLabel "leukaemia" ; skos:altLabel "ALL", "CAT" .')
    glossary = write("ours.csv", "term,broader\nbank,<http://example.org/all>\nblast crisis,leukaemia\n")
    assert ids(Thesaurus.open(["wordnet", skos]).lookup("bank")) == ["http://example.org/bank"]
    assert Thesaurus.open([skos, "wordnet"]).lookup("bank") == wordnet.lookup("bank")

    thesaurus = Thesaurus.open([Thesaurus.open(["wordnet", skos]), glossary])
    assert thesaurus.layer_names == ["wordnet", "terms.ttl", "ours.csv"]
    assert ids(thesaurus.lookup("banks")) == ["glossary:bank"]
    assert names(thesaurus.lookup("CAT")[0].narrower) == ["bank", "blast crisis"]
    assert thesaurus.lookup("cat") == wordnet.lookup("cat")
    assert thesaurus.sense_weights(["ALL", "all"]).sum(axis=1).tolist() == [1, 0]
    assert thesaurus.own_terms == {"banks", "leukaemia", "ALL", "CAT", "bank", "blast crisis"}
    assert len(set(thesaurus.terms)) == len(thesaurus.terms)
    forms, terms = thesaurus.inflections()
    assert thesaurus.terms[terms[forms.index("mice")]] == "mouse"


def test_coverage_gives_each_word_to_the_latest_layer_that_knows_it(over_wordnet):
    thesaurus = over_wordnet("blue box,,,,\nmouse,,,,03793489-n\n")
    texts = Strings.of(["The blue boxes and 2 mice!", "A blue zxqv is in the parcel", "parcel", "zxqv"])
    collected = Phrasebook.of(thesaurus, "en").collect(tokenise(texts))
    assert coverage(thesaurus, collected) == [3 / 8, 3 / 8]
    assert describe_coverage(thesaurus, collected).endswith("wordnet 37.5%, ours.csv 37.5%.")
