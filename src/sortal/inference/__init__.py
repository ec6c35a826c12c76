"""A fitted model: a table of terms, and perhaps an encoder. Nothing here imports scipy or scikit-learn."""

from sortal.inference.model import Model
from sortal.inference.prediction import Answers, Evidence, Prediction

__all__ = ["Answers", "Evidence", "Model", "Prediction"]
