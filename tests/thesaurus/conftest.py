import pytest

from sortal import Thesaurus

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix : <http://example.org/> .
"""


@pytest.fixture(scope="session")
def wordnet():
    return Thesaurus.open("wordnet")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def turtle(write):
    """Write Turtle statements after three lines of prefixes."""
    return lambda statements, name="terms.ttl": write(name, PREFIXES + statements)
