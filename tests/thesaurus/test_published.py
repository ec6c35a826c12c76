"""The readers on published thesauri."""

import gzip
import re

import pytest

from sortal import Thesaurus
from sortal.errors import ThesaurusError


@pytest.fixture
def folder(shared):
    return shared / "data/thesauri"


def ids(concepts):
    return [concept.id for concept in concepts]


def contents(thesaurus):
    return {c.id: (set(c.terms), c.gloss, set(ids(c.broader)), set(ids(c.related))) for c in thesaurus}


def test_doid(folder):
    doid = Thesaurus.open(folder / "doid.obo.gz")
    assert len(doid) == 11_501
    assert ids(doid.lookup("Heart attacks")) == ["DOID:5844"]
    assert "DOID:3393" in ids(doid["DOID:5844"].broader)
    assert "leukemia" in doid.lookup("ALL")[0].name
    assert doid.lookup("AIDS")[0].name == "acquired immunodeficiency syndrome"
    assert doid.lookup("all") == doid.lookup("aids") == doid.lookup("gas") == []
    assert doid.lookup("copd") == doid.lookup("COPD") != []


def test_doid_reads_as_fastobo_reads_it(folder):
    fastobo = pytest.importorskip("fastobo")
    expected = {}
    for frame in fastobo.loads(gzip.decompress((folder / "doid.obo.gz").read_bytes()).decode()):
        tags = {tag: [clause for clause in frame if clause.raw_tag() == tag] for tag in
                ("name", "synonym", "def", "is_a", "is_obsolete")}  # fmt: skip
        if isinstance(frame, fastobo.term.TermFrame) and not tags["is_obsolete"]:
            terms = [clause.name for clause in tags["name"]] + [clause.synonym.desc for clause in tags["synonym"]]
            gloss = " ".join("".join(clause.definition for clause in tags["def"]).split())
            broader = {str(clause.term) for clause in tags["is_a"]}
            expected[str(frame.id)] = {" ".join(term.split()) for term in terms}, gloss, broader, set()
    assert contents(Thesaurus.open(folder / "doid.obo.gz")) == expected


def test_stw(folder):
    german, english = (Thesaurus.open(folder / "stw.ttl.gz", language) for language in ("de", "en"))
    assert len(german) == len(english) == 6_483
    (inflation,) = german.lookup("Geldentwertungen")
    assert inflation.id == "http://zbw.eu/stw/descriptor/11506-6"
    assert "http://zbw.eu/stw/descriptor/11519-4" in ids(inflation.broader)
    assert german.lookup("Inflation")[0] == english.lookup("inflation")[0] == inflation
    assert german["http://zbw.eu/stw/thsys/70406"].name == "Wirtschaftswachstum"
    assert english.lookup("Geldentwertung") == []


def test_physh(folder):
    physh = Thesaurus.open(folder / "physh.rdf.gz")
    assert len(physh) == 3_847 - 8
    assert len(physh.lookup("Graphene")[0].broader) == 2


def test_yso_is_the_same_in_both_forms(folder):
    turtle, xml = (Thesaurus.open(folder / f"yso-archaeology.{form}.gz") for form in ("ttl", "rdf"))
    for yso in (turtle, xml):
        assert len(yso) == 130
        assert [concept.name for concept in yso.lookup("coin find")[0].broader] == ["antiquities"]
        assert yso.lookup("historic site")[0].name == "historic sites"
        assert yso.lookup("shipwreck")[0].name == "shipwrecks (objects)"
    assert set(turtle.ids) == set(xml.ids)


def test_annif_subjects(folder):
    subjects = Thesaurus.open(folder / "annif-subjects.tsv.gz", "fi")
    assert ids(subjects.lookup("rahalöydön")) == ["http://www.yso.fi/onto/yso/p10415"]


def test_kurdnet(folder):
    kurdnet = Thesaurus.open(folder / "kurdnet-ckbwn.xml.gz", "ckb")
    assert len(kurdnet) == 2_144
    assert ids(kurdnet.lookup("بەرکار"))[:2] == ["ckbwn-00002684-n", "ckbwn-05810948-n"]
    with pytest.raises(ThesaurusError, match="Its languages are ckb"):
        Thesaurus.open(folder / "kurdnet-ckbwn.xml.gz")


def test_small_wordnets(folder):
    english = Thesaurus.open(folder / "mini-lmf-1.0.xml.gz")
    (example,) = english.lookup("examples")
    assert [concept.name for concept in example.broader] == ["information"]
    assert [concept.name for concept in example.linked("derived")] == ["exemplify"]
    assert english.lookup("data")[0].name == "datum"
    assert english.senses(["information"]).counts.tolist() == [3]
    assert Thesaurus.open(folder / "mini-lmf-1.0.xml.gz", "es").lookup("ejemplos")[0].gloss == "algo que ejemplifica"
    assert Thesaurus.open(folder / "mini-lmf-1.1.xml.gz", "ja").lookup("例え")[0].terms == ["事例", "例え"]


def test_skos_xl_labels_are_enough(folder, write):
    text = gzip.decompress((folder / "skosmos-xl.ttl.gz").read_bytes()).decode()
    text, removed = re.subn(r" skos:(pref|alt)Label .*", "", text)
    (concept,) = Thesaurus.open(write("xl.ttl", text)).lookup("conceptual entity")
    assert (removed, concept.terms, concept.gloss) == (2, ["Concept", "Conceptual entity"], "Unit of thought")
