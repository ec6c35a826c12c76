import pytest
from typer.testing import CliRunner

from sortal.cli import build_app
from sortal.errors import InputError


def lookup(*arguments):
    arguments = ["lookup", *map(str, arguments)]
    return CliRunner().invoke(build_app(arguments), arguments, catch_exceptions=False).stdout


def test_senses_are_a_tree_with_ids():
    lines = lookup("mice").splitlines()
    assert lines[:2] == ["mice", "├── 02330245-n  mouse  (noun)"]
    assert "broader: 02329401-n  rodent → placental → mammal" in lines[3]
    assert "└── 03793489-n  mouse, computer mouse  (noun)" in lines


def test_ids_and_unquoted_phrases_are_looked_up():
    assert "computer mouse" in lookup("03793489-n")
    assert "frankfurter" in lookup("hot", "dogs")


def test_layers_and_language_are_used_and_markup_stays_text(turtle):
    path = turtle(
        ':a skos:prefLabel "Pflaume"@de ; skos:definition "[bold]blau[/x]\\u001b:plum:"@de ; skos:broader :a .'
    )
    output = lookup("Pflaumen", "--thesaurus", "wordnet", "--thesaurus", path, "--language", "de")
    assert "http://example.org/a  Pflaume  (terms.ttl)" in output
    assert "[bold]blau[/x] :plum:" in output


def test_an_unknown_term_gets_near_spellings():
    with pytest.raises(InputError, match=r"'mosue' is not in wordnet\. Near spellings: mouse, "):
        lookup("mosue")
