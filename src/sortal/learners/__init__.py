"""The four learners of Koirala (2008), with Weka's default settings, as scikit-learn classifiers of numeric tables."""

from sortal.learners.bayes_net import BayesNetClassifier
from sortal.learners.borrowed import NaiveBayesClassifier, SVMClassifier
from sortal.learners.c45 import C45Classifier

__all__ = ["BayesNetClassifier", "C45Classifier", "NaiveBayesClassifier", "SVMClassifier"]
