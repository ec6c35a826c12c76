"""Sort texts into your own categories with few labels, or none."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sortal.codebook import Category, Codebook
    from sortal.discovery.themes import discover
    from sortal.errors import SortalError
    from sortal.estimator.concept import ConceptClassifier
    from sortal.estimator.teacher import Teacher
    from sortal.inference.prediction import Evidence, Prediction
    from sortal.jobs.frames import classify, summary
    from sortal.loading import load
    from sortal.senses import Sense, disambiguate, disambiguate_tokens
    from sortal.teaching.chat import ChatTeacher
    from sortal.text.tagger import tag
    from sortal.thesaurus import Concept, Thesaurus
    from sortal.theses.ifrim import LatentConceptClassifier
    from sortal.theses.koirala.vectorizer import ConceptVectorizer

__all__ = [
    "Category",
    "ChatTeacher",
    "Codebook",
    "Concept",
    "ConceptClassifier",
    "ConceptVectorizer",
    "Evidence",
    "LatentConceptClassifier",
    "Prediction",
    "Sense",
    "SortalError",
    "Teacher",
    "Thesaurus",
    "classify",
    "disambiguate",
    "disambiguate_tokens",
    "discover",
    "load",
    "summary",
    "tag",
]

# Names load on first use, so that `sortal predict` never pays for importing scikit-learn.
_HOMES = {
    "Category": "codebook",
    "ChatTeacher": "teaching.chat",
    "Codebook": "codebook",
    "Concept": "thesaurus",
    "ConceptClassifier": "estimator.concept",
    "ConceptVectorizer": "theses.koirala.vectorizer",
    "Evidence": "inference.prediction",
    "LatentConceptClassifier": "theses.ifrim",
    "Prediction": "inference.prediction",
    "Sense": "senses",
    "SortalError": "errors",
    "Teacher": "estimator.teacher",
    "Thesaurus": "thesaurus",
    "classify": "jobs.frames",
    "disambiguate": "senses",
    "disambiguate_tokens": "senses",
    "discover": "discovery.themes",
    "load": "loading",
    "summary": "jobs.frames",
    "tag": "text.tagger",
}
_PUBLIC_MODULES = {"learners", "spark"}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("sortal")
    if name in _PUBLIC_MODULES:
        return import_module(f"sortal.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'sortal' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"sortal.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
