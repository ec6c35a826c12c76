import gzip
import os
import pickle
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sortal import SortalError, Thesaurus, limits
from sortal.errors import LimitError, ThesaurusError
from sortal.thesaurus import opening

SKOS = "http://www.w3.org/2004/02/skos/core#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


def quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


# Each writer takes concepts as (terms, gloss, number of the broader concept), and numbers them x:0, x:1, ...
def as_triples(concepts):
    lines = []
    for number, ((name, *others), gloss, broader) in enumerate(concepts):
        facts = [("prefLabel", quoted(name)), *(("altLabel", quoted(other) + "@en") for other in others)]
        facts += [("definition", quoted(gloss)), ("broader", f"<x:{broader}>")]
        lines += [f"<x:{number}> <{SKOS}{name}> {value} .\n" for name, value in facts]
    return "".join(lines)


def as_rdf_xml(concepts):
    body = "".join(
        f'<s:Concept r:about="x:{number}">\n<s:prefLabel>{escape(name)}</s:prefLabel>\n'
        + "".join(f"<s:altLabel>{escape(other)}</s:altLabel>\n" for other in others)
        + f'<s:definition>{escape(gloss)}</s:definition><s:broader r:resource="x:{broader}"/>\n</s:Concept>\n'
        for number, ((name, *others), gloss, broader) in enumerate(concepts)
    )
    return f'<r:RDF xmlns:r="{RDF}" xmlns:s="{SKOS}">\n{body}</r:RDF>\n'


def as_obo(concepts):
    def escaped(text):
        return "".join("\\" + character if character in "\\!{" else character for character in text)

    return "format-version: 1.4\n" + "".join(
        f"\n[Term]\nid: x:{number}\nname: {escaped(name)}\ndef: {quoted(gloss)} []\nis_a: x:{broader} ! a comment\n"
        + "".join(f"synonym: {quoted(other)} EXACT []\n" for other in others)
        for number, ((name, *others), gloss, broader) in enumerate(concepts)
    )


def as_lmf(concepts):
    entries = "".join(
        f'<LexicalEntry><Lemma writtenForm={quoteattr(term)}/><Sense synset="x:{number}"/></LexicalEntry>\n'
        for number, (terms, _, _) in enumerate(concepts)
        for term in terms
    )
    synsets = "".join(
        f'<Synset id="x:{number}" partOfSpeech="n"><Definition>{escape(gloss)}</Definition>'
        f'<SynsetRelation relType="hypernym" target="x:{broader}"/></Synset>\n'
        for number, (_, gloss, broader) in enumerate(concepts)
    )
    return f'<LexicalResource>\n<Lexicon language="en">\n{entries}{synsets}</Lexicon></LexicalResource>\n'


WRITERS = {"t.nt": as_triples, "t.rdf": as_rdf_xml, "t.obo": as_obo, "t.xml": as_lmf}
FRUIT = [(["fruit"], "what a tree bears", 0), (["plum", "Mirabellé"], "a stone fruit", 0)]
each_format = pytest.mark.parametrize("name", WRITERS)
reuses_fixtures = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
phrases = st.lists(st.text("abÉß語7\"'\\<&!{}:#-", max_size=5).map("k{}".format), min_size=1, max_size=3).map(" ".join)
concept_lists = st.lists(
    st.tuples(st.lists(phrases, min_size=1, max_size=3, unique=True), phrases, st.integers(0, 5)),
    min_size=1,
    max_size=5,
)


def names(concepts):
    return [concept.name for concept in concepts]


def contents(thesaurus):
    return [(concept.terms, concept.gloss, [broader.id for broader in concept.broader]) for concept in thesaurus]


@each_format
@reuses_fixtures
@given(concepts=concept_lists)
def test_what_is_written_is_read_and_found(write, name, concepts):
    thesaurus = Thesaurus.open(write(name, WRITERS[name](concepts)))
    assert contents(thesaurus) == [
        (terms, gloss, [f"x:{broader}"] if number != broader < len(concepts) else [])
        for number, (terms, gloss, broader) in enumerate(concepts)
    ]
    assert all(concept in thesaurus.lookup(term) for concept in thesaurus for term in concept.terms)


@each_format
@reuses_fixtures
@given(at=st.integers(0, 400), cut=st.integers(0, 400), noise=st.binary(max_size=3))
def test_a_damaged_file_opens_or_gets_one_line(write, name, at, cut, noise):
    content = WRITERS[name](FRUIT).encode()
    try:
        assert len(Thesaurus.open(write(name, content[:at] + noise + content[at + cut :]))) <= 3
    except SortalError as error:
        assert name in str(error) and "\n" not in str(error)


@each_format
def test_the_ways_of_saving_a_file_do_not_matter(write, name):
    text = WRITERS[name](FRUIT)
    expected = contents(Thesaurus.open(write(name, text)))
    forms = {
        f"{name}.gz": gzip.compress(text.encode()),
        "download": text,
        name.upper(): "\ufeff" + text.replace("\n", "\r\n"),
    }
    if name != "t.nt":
        forms[name] = text.encode("utf-16")
    if text.startswith(("<r:", "<Lex")):
        forms["latin.xml"] = f'<?xml version="1.0" encoding="ISO-8859-1"?>\n{text}'.encode("latin-1")
    for other, content in forms.items():
        assert contents(Thesaurus.open(write(other, content))) == expected, other


def test_labels_without_a_tag_or_with_a_region_are_in_the_language(turtle):
    path = turtle(':a skos:prefLabel "lorry"@en-GB, "Lastwagen"@de ; skos:hiddenLabel "lory" .')
    assert Thesaurus.open(path).lookup("Lorries")[0].terms == ["lorry", "lory"]
    assert Thesaurus.open(path, "German").lookup("lastwagens")[0].terms == ["Lastwagen", "lory"]


def test_a_file_with_no_usable_label_names_its_languages(turtle):
    with pytest.raises(ThesaurusError, match=r"language 'en'\. Its languages are de, fi"):
        Thesaurus.open(turtle(':a a skos:Concept ; skos:prefLabel "luumu"@fi, "Pflaume"@de .'))


def test_deprecated_concepts_and_schemes_are_never_matched(turtle):
    thesaurus = Thesaurus.open(
        turtle(""":a skos:prefLabel "plum" ; skos:broader :b ; owl:deprecated false .
        :b skos:prefLabel "drupe" ; owl:deprecated true .  :c a skos:ConceptScheme ; skos:prefLabel "fruit" .""")
    )
    assert contents(thesaurus) == [(["plum"], "", [])]


def test_links_given_one_way_run_both_ways(turtle):
    thesaurus = Thesaurus.open(
        turtle(""":fruit skos:prefLabel "fruit" ; skos:narrower :plum .  :plum skos:prefLabel "plum" .
        :jam skos:prefLabel "jam" ; skos:related :plum .""")
    )
    (plum,) = thesaurus.lookup("plums")
    assert (names(plum.broader), names(plum.related)) == (["fruit"], ["jam"])


def test_a_cycle_ends(turtle):
    a, b = Thesaurus.open(
        turtle(':a skos:prefLabel "a" ; skos:broader :b .  :b skos:prefLabel "b" ; skos:broader :a .')
    )
    assert a.ancestors == a.descendants == [b]


def test_a_preferred_term_comes_before_an_alternative_one(turtle):
    path = turtle(':a skos:prefLabel "shore" ; skos:altLabel "bank" .  :b skos:prefLabel "bank" .')
    assert names(Thesaurus.open(path).lookup("bank")) == ["bank", "shore"]


def test_english_terms_match_inflections_but_not_derivations(write):
    thesaurus = Thesaurus.open(write("t.csv", "term\norgan\ncar\nantiquities\ndiagnosis\nreflash\nGA\n"))
    words = ["organs", "antiquity", "diagnoses", "reflashed", "organization", "caring", "gas"]
    assert [names(thesaurus.lookup(word)) for word in words] == [
        ["organ"], ["antiquities"], ["diagnosis"], ["reflash"], [], [], []
    ]  # fmt: skip


def test_a_file_typed_in_capitals_is_not_all_acronyms(write):
    thesaurus = Thesaurus.open(write("t.csv", "TERM\nMOUSE\nHARD DISK\nIT\n"))
    assert [names(thesaurus.lookup(word)) for word in ["mice", "IT", "it"]] == [["MOUSE"], ["IT"], []]
    assert Thesaurus.open(write("t.csv", "TERM\nAIDS\nCOVID-19\n")).lookup("aids") == []


def test_obo_modifiers_scopes_and_slips(write):
    text = """date: yesterday
[Term]
id: X:1
name: potato {source="x"} ! a comment
synonym: "spud" RELATED [broken xref
exact_synonym: "tater" []
is_a: X:2 {k="v"} ! tuber
relationship: part_of X:4
[Typedef]
id: part_of
name: part of
[Term]
id: X:2
name: tuber
[Term]
id: X:3
name: earth apple
is_obsolete: true
[Term]
id: X:4
name: potato plant
"""
    thesaurus = Thesaurus.open(write("t.obo", text))
    assert contents(thesaurus)[0] == (["potato", "tater", "spud"], "", ["X:2"])
    assert names(thesaurus["X:1"].linked("whole")) == ["potato plant"]
    assert list(thesaurus.ids) == ["X:1", "X:2", "X:4"]


def test_annif_lists_in_both_forms(write):
    lines = write("t.tsv", "<http://e.org/1>\tPflaumen\t61.2\n<http://e.org/2>\t\n\n")
    table = write("t.csv", "uri,notation,label_en,label_de\nhttp://e.org/1,61.2,plums,Pflaumen\n")
    for path in (lines, table):
        assert [(concept.id, concept.terms) for concept in Thesaurus.open(path, "de")] == [
            ("http://e.org/1", ["Pflaumen"])
        ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.ttl", '@prefix : <x:> .\n:a :b "c" .\n:a oops:b "c" .', "line 3: The prefix oops"),
        ("t.rdf", as_rdf_xml(FRUIT).removesuffix("</r:RDF>\n"), "line 11: Premature end"),
        ("t.rdf", as_rdf_xml(FRUIT).replace('r:about="x:1"', 'r:about="x:1" r:nodeID="n"'), "after x:0: .*nodeID"),
        ("t.xml", as_lmf(FRUIT).replace(' synset="x:0"', ""), "line 3: <Sense> has no synset"),
        ("t.xml", as_lmf(FRUIT).replace("</Synset>", "", 1), "line 8: Opening and ending tag mismatch"),
        ("t.obo", '[Term]\nid: X:1\ndef: "open [] \n', "line 3: .* never closed"),
        ("t.obo", "[Term]\nid: X:1\n\n[Term]\nname: plum\n", r"line 4: this \[Term\] has no id"),
        ("t.obo", "[Term]\nid: X:1\nplum\n", "line 3: 'plum' is not of the form"),
        ("t.obo", "[Term]\nid: X:1\n\nid: X:2\n", "line 4: .* a second id"),
        ("t.tsv", "<http://e.org/1>\tplum\nhttp://e.org/2 pear\n", "line 2: .* not a URI, a tab and a label"),
        ("t.ttl", "<x:a> <x:b> <x:c> .", "has no SKOS concepts"),
        ("t.ttl", "\n", "is empty"),
        ("t.csv", "word,meaning\nplum,a fruit\n", "no column 'term'"),
        ("t.obo.gz", gzip.compress(as_obo(FRUIT).encode())[:-20], "damaged gzip"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_broken_file_gets_its_name_the_place_and_the_cause(write, name, content, message):
    with pytest.raises(SortalError, match=f"^[^\n]*{name}[^\n]*{message}[^\n]*$"):
        Thesaurus.open(write(name, content))


@pytest.mark.parametrize("writer", [as_rdf_xml, as_lmf])
class TestEntities:
    def with_entities(self, writer, declarations, external=""):
        return f"<!DOCTYPE x {external} [{declarations}]>\n" + writer(FRUIT).replace("a stone fruit", "&e9;")

    def test_plain_ones_are_expanded(self, write, writer):
        text = self.with_entities(writer, '<!ENTITY e8 "stone"><!ENTITY e9 "&e8; fruit">')
        assert Thesaurus.open(write("t.xml", text)).lookup("plum")[0].gloss == "stone fruit"

    def test_ones_that_multiply_are_refused(self, write, writer):
        levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
        with pytest.raises(ThesaurusError, match="amplification"):
            Thesaurus.open(write("t.xml", self.with_entities(writer, '<!ENTITY e0 "plum">' + levels)))

    def test_no_other_file_is_read(self, write, writer):
        text, dtd = write("other.txt", "private").as_uri(), write("other.dtd", '<!ENTITY e9 "private">').as_uri()
        for declarations, external in [
            (f'<!ENTITY e9 SYSTEM "{text}">', ""),
            (f'<!ENTITY % more SYSTEM "{dtd}"> %more;', ""),
            ("", f'SYSTEM "{dtd}"'),
        ]:
            with pytest.raises(ThesaurusError, match="not defined"):
                Thesaurus.open(write("t.xml", self.with_entities(writer, declarations, external)))


def test_imports_are_not_followed(write, turtle):
    other = write("other.obo", as_obo(FRUIT))
    assert len(Thesaurus.open(write("t.obo", f"import: {other}\n[Term]\nid: X:1\nname: jam\n"))) == 1
    other = write("other.nt", as_triples(FRUIT))
    assert len(Thesaurus.open(turtle(f':a skos:prefLabel "jam" ; owl:imports <{other.as_uri()}> .'))) == 1


@each_format
def test_limits_are_kept(write, monkeypatch, name):
    text = WRITERS[name]([*FRUIT, (["pear"], "", 0)])
    monkeypatch.setattr(limits, "THESAURUS_CONCEPTS", 2)
    with pytest.raises(LimitError, match="over 2 concepts"):
        Thesaurus.open(write(name, text))
    monkeypatch.setattr(limits, "DECOMPRESSED_BYTES", 100)
    with pytest.raises(LimitError, match="100 bytes"):
        Thesaurus.open(write(f"{name}.gz", gzip.compress(text.encode())))


def test_the_cache_goes_by_content(write, tmp_path, monkeypatch):
    monkeypatch.setenv("SORTAL_CACHE", str(tmp_path / "cache"))
    path = write("cached.obo", as_obo(FRUIT))
    first, times = Thesaurus.open(path), path.stat()
    assert Thesaurus.open(path) is first

    with monkeypatch.context() as patch:
        patch.setattr(opening, "_compile", None)
        assert contents(Thesaurus.open(write("copy.obo", path.read_bytes()))) == contents(first)
    (stored,) = (tmp_path / "cache").iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])
    assert contents(Thesaurus.open(write("another.obo", path.read_bytes()))) == contents(first)

    write(path.name, as_obo(FRUIT).replace("plum", "pear"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert names(Thesaurus.open(path)) == ["fruit", "pear"]
    assert Thesaurus.open(path).fingerprint != first.fingerprint


def test_a_pickle_needs_no_file(write):
    path = write("t.obo", as_obo(FRUIT))
    pickled = pickle.dumps(Thesaurus.open(["wordnet", path]))
    path.unlink()
    assert len(pickled) < 10_000
    assert pickle.loads(pickled).lookup("plums")[0].id == "x:1"
