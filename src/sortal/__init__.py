"""Sort texts into your own categories with few labels, or none."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sortal.classifiers.concept import ConceptClassifier
    from sortal.classifiers.latent import LatentConceptClassifier
    from sortal.classifiers.loading import load
    from sortal.errors import SortalError
    from sortal.features.vectorizer import ConceptVectorizer
    from sortal.model.prediction import Evidence, Prediction
    from sortal.senses import Sense, disambiguate, disambiguate_tokens
    from sortal.text.tagger import tag
    from sortal.thesaurus import Concept, Thesaurus

__all__ = [
    "Concept",
    "ConceptClassifier",
    "ConceptVectorizer",
    "Evidence",
    "LatentConceptClassifier",
    "Prediction",
    "Sense",
    "SortalError",
    "Thesaurus",
    "disambiguate",
    "disambiguate_tokens",
    "load",
    "tag",
]

# Names load on first use, so that `sortal predict` never pays for importing scikit-learn.
_HOMES = {
    "Concept": "thesaurus",
    "ConceptClassifier": "classifiers.concept",
    "ConceptVectorizer": "features.vectorizer",
    "Evidence": "model.prediction",
    "LatentConceptClassifier": "classifiers.latent",
    "Prediction": "model.prediction",
    "Sense": "senses",
    "SortalError": "errors",
    "Thesaurus": "thesaurus",
    "disambiguate": "senses",
    "disambiguate_tokens": "senses",
    "load": "classifiers.loading",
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
