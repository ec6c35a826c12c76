"""A fitted model: one table of terms by categories. Nothing here imports scipy or scikit-learn."""

from sortal.inference.folded import Model
from sortal.inference.prediction import Answers, Evidence, Prediction

__all__ = ["Answers", "Evidence", "Model", "Prediction"]
