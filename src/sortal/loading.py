"""Opening a model file as a fitted estimator."""

from typing import Any

import sortal
from sortal.estimator.base import FoldedClassifier
from sortal.estimator.parameters import from_json
from sortal.files import StrPath
from sortal.inference import Model


def load(path: StrPath) -> FoldedClassifier:
    """The estimator that `save` wrote, ready to predict and explain. It needs no thesaurus."""
    model = Model.load(path)
    kind = sortal.LatentConceptClassifier if model.method == "latent" else sortal.ConceptClassifier
    usual: dict[str, Any] = {"categories": model.categories, **({"encoder": None} if model.method != "latent" else {})}
    estimator = kind(**usual | from_json(model.parameters))
    estimator.model_, estimator.multi_label = model, model.multi_label
    return estimator
