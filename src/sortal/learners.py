"""The four learners of Koirala (2008), with Weka's default settings, as scikit-learn classifiers of numeric tables."""

from sortal.theses.koirala.learners.bayes_net import BayesNetClassifier
from sortal.theses.koirala.learners.c45 import C45Classifier
from sortal.theses.koirala.learners.from_sklearn import NaiveBayesClassifier, SVMClassifier

__all__ = ["BayesNetClassifier", "C45Classifier", "NaiveBayesClassifier", "SVMClassifier"]
