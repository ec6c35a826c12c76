"""The model file: named arrays and JSON, as docs/model-file.md describes."""

from typing import Any

import numpy as np

from sortal.errors import InputError, ModelFileError
from sortal.files import StrPath
from sortal.inference.folded import EncoderPart, Model
from sortal.inference.meanings import Meanings
from sortal.inference.table import FoldedTable
from sortal.storage import Arrays, DamagedFileError, load_arrays, save_arrays
from sortal.text.characters import TOKENISER_RULES
from sortal.text.index import ENTRY, entries_of
from sortal.text.strings import Strings

FORMAT = 1
_CATEGORY_TYPES = (str, int, float, bool)


def save_model(model: Model, path: StrPath) -> None:
    for category in model.categories:
        if not isinstance(category, _CATEGORY_TYPES):
            raise InputError(f"A model file cannot hold the category {category!r}. Use strings or numbers as labels.")
    table, meanings = model.table, model.meanings
    arrays = {
        **{f"entries.{name}": table.entries[name] for name in ENTRY.names or ()},
        "weights": table.weights,
        "offsets": table.offsets.astype(np.float32),
        "norms": table.norms.astype(np.float32),
        "senses": meanings.senses,
        "hinted": meanings.hinted.astype(np.uint8),
        "broader": meanings.broader,
        **meanings.ids.to_arrays("ids"),
        **meanings.names.to_arrays("names"),
        **({"encoder": model.encoder.weights} if model.encoder else {}),
    }
    settings = {
        "format": FORMAT,
        "tokeniser": TOKENISER_RULES,
        "method": model.method,
        "categories": model.categories,
        "multi_label": model.multi_label,
        "other": model.other,
        "encoder": model.encoder.source if model.encoder else None,
        "scoring": {
            "scale": table.scale,
            "floor": table.floor,
            "pair_window": table.pair_window,
            "tagged": table.tagged,
        },
    }
    save_arrays(path, arrays, settings)


def load_model(path: StrPath) -> Model:
    """Read and check a model. Nothing in the file is ever executed."""
    try:
        arrays, settings = load_arrays(path)
        later = settings["format"] > FORMAT or settings["tokeniser"] > TOKENISER_RULES
        model = None if later else _assemble(arrays, settings)
    except (DamagedFileError, KeyError, TypeError, ValueError) as error:
        raise ModelFileError(
            f"{path} is not a sortal model, or is damaged. Copy it again, or make it anew with `sortal train`."
        ) from error
    if model is None:
        raise ModelFileError(
            f"{path} comes from a later sortal (format {settings['format']}; this one reads {FORMAT}). Upgrade sortal."
        )
    return model


def _assemble(arrays: Arrays, settings: dict[str, Any]) -> Model:
    categories, scoring = list(settings["categories"]), settings["scoring"]
    if not all(isinstance(category, _CATEGORY_TYPES) for category in categories):
        raise TypeError("A category is neither a string nor a number.")
    table = FoldedTable(
        entries=entries_of(arrays["entries.key"], arrays["entries.term"], arrays["entries.base"]),
        weights=arrays["weights"],
        scale=float(scoring["scale"]),
        offsets=arrays["offsets"],
        norms=arrays["norms"],
        floor=float(scoring["floor"]),
        pair_window=int(scoring["pair_window"]),
        tagged=bool(scoring["tagged"]),
    )
    ids, names = Strings.from_arrays(arrays, "ids"), Strings.from_arrays(arrays, "names")
    source = settings["encoder"]
    return Model(
        categories=categories,
        table=table,
        meanings=Meanings(arrays["senses"], arrays["hinted"] != 0, arrays["broader"], ids, names),
        method=str(settings["method"]),
        multi_label=bool(settings["multi_label"]),
        other=int(settings["other"]),
        encoder=None if source is None else EncoderPart(str(source), arrays["encoder"].astype(np.float32)),
    )
