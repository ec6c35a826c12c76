"""The latent concept model of Ifrim (2005), as reconstructed in docs/ifrim.md."""

from sortal.theses.ifrim.estimator import LatentConceptClassifier

__all__ = ["LatentConceptClassifier"]
