"""One array-backed `Thesaurus`, made of layers that a reader per format fills."""

from sortal.thesaurus.concept import Concept
from sortal.thesaurus.thesaurus import Senses, Source, Thesaurus

__all__ = ["Concept", "Senses", "Source", "Thesaurus"]
