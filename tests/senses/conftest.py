import pytest

from sortal import Thesaurus

SKOS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <toy:> .
:land a skos:Concept; skos:prefLabel "Landschaft"@de; skos:definition "Berge und Wiesen"@de .
:seat a skos:Concept; skos:prefLabel "Bank"@de; skos:definition "Sitz aus Holz im Park"@de; skos:broader :furniture .
:furniture a skos:Concept; skos:prefLabel "Möbel"@de; skos:broader :things .
:table a skos:Concept; skos:prefLabel "Tisch"@de; skos:broader :furniture .
:things a skos:Concept; skos:prefLabel "Einrichtung"@de .
:lender a skos:Concept; skos:prefLabel "Bank"@de; skos:definition "verleiht Geld gegen Zinsen"@de .
:central a skos:Concept; skos:prefLabel "Europäische Zentralbank"@de; skos:altLabel "EZB"@de; skos:broader :lender .
"""


@pytest.fixture(scope="session")
def german_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("thesauri") / "toy.ttl"
    path.write_text(SKOS, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def german(german_file):
    return Thesaurus.open(german_file, "de")
