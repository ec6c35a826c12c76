"""A fitted model without its estimator, for programs that only predict."""

from sortal.inference import Answers, Evidence, Model, Prediction

__all__ = ["Answers", "Evidence", "Model", "Prediction"]
