import pytest

from sortal import Thesaurus
from sortal.errors import ThesaurusError

RDFS = "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
ANIMALS = "".join(f':{name} a skos:Concept; skos:prefLabel "{name}" .\n' for name in ("dog", "pet", "mammal", "animal"))


def broader(thesaurus, term):
    return [concept.name for concept in thesaurus.lookup(term)[0].broader]


@pytest.mark.parametrize("members", [("car-n auto-n", "auto-n car-n"), ("s2 s1", "s3 s4")])
def test_a_synset_is_named_after_its_first_member_by_either_kind_of_id(write, members):
    entries = "".join(
        f'<LexicalEntry id="{word}-n"><Lemma writtenForm="{word}" partOfSpeech="n"/>'
        f'<Sense id="s{number}" synset="c"/><Sense id="s{number + 2}" synset="d"/></LexicalEntry>'
        for number, word in enumerate(["auto", "car"], 1)
    )
    synsets = '<Synset id="c" members="{}"/><Synset id="d" members="{}"/>'.format(*members)
    path = write("o.xml", f'<LexicalResource><Lexicon language="en">{entries}{synsets}</Lexicon></LexicalResource>')
    assert [concept.name for concept in Thesaurus.open(path).lookup("car")] == ["car", "auto"]


@pytest.mark.parametrize(
    ("links", "expected"),
    [
        (":dog skos:broaderTransitive :animal .", ["animal"]),
        (":animal skos:narrowerTransitive :dog .", ["animal"]),
        (":dog skos:broaderTransitive :animal, :mammal . :mammal skos:broaderTransitive :animal .", ["mammal"]),
        (":dog skos:broaderTransitive :animal; skos:broader :mammal . :animal skos:narrower :mammal .", ["mammal"]),
        (":dog skos:broaderTransitive :pet; skos:broader :mammal .", ["mammal", "pet"]),
    ],
)
def test_transitive_links_count_unless_others_imply_them(turtle, links, expected):
    assert broader(Thesaurus.open(turtle(ANIMALS + links)), "dog") == expected


def test_an_ontologys_classes_are_concepts(turtle):
    path = turtle(
        RDFS
        + """:a a owl:Class; rdfs:label "animal"@en, "Tier"@de; rdfs:subClassOf owl:Thing .
        :d a owl:Class; rdfs:label "dog"; rdfs:comment "It barks."; rdfs:subClassOf :a, [ a owl:Class ] .
        :GuideDog a owl:Class; rdfs:subClassOf :d .
        :old a owl:Class; rdfs:label "hound"; owl:deprecated true .
        :eats a owl:ObjectProperty; rdfs:label "eats" ."""
    )
    thesaurus = Thesaurus.open(path)
    assert (len(thesaurus), broader(thesaurus, "dog"), broader(thesaurus, "guide dog")) == (3, ["animal"], ["dog"])
    assert thesaurus.lookup("dog")[0].gloss == "It barks."


@pytest.mark.parametrize("content", ["Prefix(:=<x:>)\nOntology()", '<?xml version="1.0"?><Ontology ontologyIRI="x:"/>'])
def test_other_syntaxes_of_owl_are_named(write, content):
    with pytest.raises(ThesaurusError, match=r"is OWL.*Turtle"):
        Thesaurus.open(write("a.owl", content))
