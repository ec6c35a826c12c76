import re

from hypothesis import given, settings
from hypothesis import strategies as st

from sortal.text.strings import Strings, as_texts
from sortal.text.tokens import AFTER_BREAK, hash_words, tokenise

# Of each kind, a character that the scanner takes byte by byte and one that it has to decode.
PIECES = [*"anTéЖ1٣ \u00a0,«?€中'’", "\u0301", "n't"]
TOKEN = re.compile("(?:[antTéЖ1٣](?:\u0301|(?<=n)['’](?=[tT](?![antT])))*)+|[?€中]\u0301*")


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_scanner_agrees_with_a_regular_expression(text):
    tokens, gaps = tokenise(Strings.of(["n", text, "t"]).part(1, 2)), TOKEN.split(text)[:-1]
    assert tokens.spellings() == TOKEN.findall(text)
    assert tokens.hashes.tolist() == hash_words(TOKEN.findall(text)).tolist()
    breaks = [bool(re.search(r"\s", gap) and re.search("[,«'’]", gap)) for gap in gaps]
    assert (tokens.flags[1:] & AFTER_BREAK > 0).tolist() == breaks[1:]


@given(st.text(st.characters(exclude_categories=())))
def test_one_text_is_read_as_it_is_among_others(text):
    assert as_texts([text]).tolist() == as_texts([text, ""]).tolist()[:1]
