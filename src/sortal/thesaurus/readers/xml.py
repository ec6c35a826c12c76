"""XML that is safe to read: no other file is opened, and libxml2 stops entities that multiply."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lxml import etree

from sortal.thesaurus.file import ThesaurusFile

SAFE: dict[str, Any] = {"resolve_entities": "internal", "load_dtd": False, "no_network": True, "remove_comments": True}


@contextmanager
def xml_errors(file: ThesaurusFile) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = re.sub(r"(, see xml\w+\.?)?(, line \d+, column \d+)?$", "", error.msg or "not XML")
        raise file.broken(f"line {error.lineno or 1}", cause) from None
