"""The latent concept model of Ifrim (2005), as reconstructed in docs/ifrim.md."""

from sortal.classifiers.latent.estimator import LatentConceptClassifier

__all__ = ["LatentConceptClassifier"]
