import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sortal import Thesaurus
from sortal.errors import InputError
from sortal.files import DATA


def names(concepts):
    return [concept.name for concept in concepts]


def test_every_concept_is_there_with_its_licence(wordnet):
    assert len(wordnet) == 117_659
    assert [np.count_nonzero(wordnet.pos == ord(pos)) for pos in "nvar"] == [82_115, 13_767, 18_156, 3_621]
    assert all(wordnet.glosses)
    assert "Princeton University" in (DATA / "WORDNET-LICENSE").read_text()


def test_dog_is_first_the_animal(wordnet):
    dog = wordnet.lookup("dog")[0]
    assert (dog.id, dog.pos, dog.terms) == ("02084071-n", "n", ["dog", "domestic dog", "Canis familiaris"])
    assert dog.gloss.endswith("occurs in many breeds")
    assert wordnet.examples[dog.index] == '"the dog barked all night"'
    assert names(dog.broader) == ["canine", "domestic animal"]
    assert "puppy" in names(dog.narrower)
    assert wordnet.descriptions()[dog.index].startswith("dog, domestic dog, Canis familiaris: a member")


@pytest.mark.parametrize(
    ("form", "base"),
    [
        ("mice", "mouse"), ("Dogs", "dog"), ("CHILDREN", "child"), ("firemen", "fireman"), ("cities", "city"),
        ("hoped", "hope"), ("hopped", "hop"), ("denying", "deny"), ("happiest", "happy"), ("hot dogs", "hot dog"),
        ("took off", "take off"), ("hot_dog", "hot dog"), ("CDs", "CD"),
    ],
)  # fmt: skip
def test_a_form_finds_its_base(wordnet, form, base):
    assert wordnet.lookup(form)
    assert set(wordnet.lookup(form)) <= set(wordnet.lookup(base))


@pytest.mark.parametrize("word", ["boss", "gas", "us", "seed", "bed", "news", "species"])
def test_too_much_is_never_stripped(wordnet, word):
    assert all(word in map(str.lower, concept.terms) for concept in wordnet.lookup(word))


def test_a_word_that_is_also_a_form_has_both_kinds_of_sense(wordnet):
    assert names(wordnet.lookup("glasses"))[:2] == ["spectacles", "glass"]
    assert names(wordnet.lookup("banks"))[0] == "bank"
    assert names(map(wordnet.concept, wordnet.senses(["glasses"], exact=True).concepts)) == ["spectacles"]


def test_satellites_are_adjectives(wordnet):
    assert [concept.id for concept in wordnet.lookup("gigantic")] == ["01386538-a"]


def test_instances_have_ancestors(wordnet):
    assert "physicist" in names(wordnet.lookup("Einstein")[0].ancestors)
    assert "national capital" in names(wordnet.lookup("Paris")[0].ancestors)


def test_the_cycle_among_verbs_ends(wordnet):
    restrain, inhibit = wordnet["02422663-v"], wordnet["02423762-v"]
    assert inhibit in restrain.broader and restrain in inhibit.broader
    assert restrain.ancestors.count(inhibit) == 1 and restrain not in restrain.ancestors


def test_short_tokens_tell_concepts_apart(wordnet):
    firsts = [wordnet.lookup(term)[0].name for term in ["vitamin C", "vitamin D", "EU", "armed forces"]]
    assert firsts == ["vitamin C", "vitamin D", "European Union", "military"]


def test_an_acronym_is_kept_apart_only_from_an_everyday_word(wordnet):
    assert names(wordnet.lookup("AIDS")) == ["AIDS"]
    assert "AIDS" not in names(wordnet.lookup("aids"))
    assert names(wordnet.lookup("IT")) == ["information technology"]
    assert wordnet.lookup("it") == []
    assert "cash machine" in names(wordnet.lookup("atm"))
    assert wordnet.lookup("DOG") == wordnet.lookup("dog")


def test_grammar_numbers_letters_and_unknown_words_have_no_weights(wordnet):
    terms = ["it", "is", "in", "a", "THE", "ALL", "c", "12", "zxqv", "", "box", "US", "hot dogs"]
    assert wordnet.sense_weights(terms).sum(axis=1) == pytest.approx([0] * 10 + [1] * 3)
    assert wordnet.sense_weights([]).shape == (0, len(wordnet))


def test_weights_are_count_plus_one_over_rank(wordnet):
    total = 42 + sum(1 / rank for rank in range(1, 8))
    weights = wordnet.sense_weights(["dog"], "n")
    assert weights[0, wordnet["02084071-n"].index] == pytest.approx(43 / total)
    assert weights[0, wordnet["10114209-n"].index] == pytest.approx(0.5 / total)


def test_exact_senses_come_in_wordnets_order(wordnet):
    words = [term for term in wordnet.terms if " " not in term]
    for pos in "nvar":
        senses = wordnet.senses(words, pos, exact=True)
        assert (np.diff(senses.ranks.astype(int))[np.diff(senses.owners()) == 0] >= 0).all()  # "no." ties with "no"
    senses = wordnet.senses(["dog", "dog", "be"], ["n", "v", "r"], exact=True)
    assert senses.offsets.tolist() == [0, 7, 8, 8]
    assert senses.counts.tolist() == [42, 0, 0, 0, 0, 0, 0, 2]


def test_inflections_point_at_their_terms(wordnet):
    forms, terms = wordnet.inflections()
    bases = dict(zip(forms, wordnet.terms.take(terms), strict=True))
    assert (bases["mice"], bases["parcels"], bases["charging"]) == ("mouse", "parcel", "charge")
    assert bases.keys().isdisjoint(wordnet.terms)
    assert wordnet.irregular["mice"] == "mouse"


def test_links_run_both_ways(wordnet):
    broader = wordnet.links("broader")
    assert (broader != wordnet.links("narrower").T).nnz == 0
    assert wordnet.links("broader", "narrower", "derived").max() == 1
    assert names(wordnet.lookup("good", "a")[0].linked("antonym")) == ["bad"]
    assert "tooth" in names(wordnet.lookup("dental")[0].linked("pertains"))


def test_copies_are_cheap_and_equal(wordnet):
    dog = wordnet["02084071-n"]
    assert len(pickle.dumps(dog)) < 1000
    assert pickle.loads(pickle.dumps(dog)) == dog
    assert copy.deepcopy(wordnet) is wordnet
    assert Thesaurus.open() is Thesaurus.open("WordNet")


def test_first_use_from_many_threads(wordnet):
    fresh = Thesaurus(wordnet.layers, "en")
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda _: fresh.lookup("hot dogs")[0].ancestors, range(16)))
    assert found == [wordnet.lookup("hot dog")[0].ancestors] * 16


def test_opening_needs_neither_numba_nor_scipy():
    program = "import sortal, sys; sortal.Thesaurus.open(); print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_mistaken_arguments_are_named(wordnet):
    with pytest.raises(InputError, match="part of speech 'NOUN'"):
        wordnet.lookup("dog", "NOUN")
    for source in (None, [], "wordnte"):
        with pytest.raises(InputError, match='"wordnet"'):
            Thesaurus.open(source)
