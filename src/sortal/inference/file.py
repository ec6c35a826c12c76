"""The model file: named arrays and JSON, as docs/model-file.md describes."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from sortal.errors import InputError, ModelFileError, SortalError
from sortal.files import StrPath
from sortal.inference.familiarity import Familiarity
from sortal.inference.fitted import FORMAT, Fitted
from sortal.inference.meanings import Meanings
from sortal.inference.rules import Rules
from sortal.inference.scorer import EncoderPart
from sortal.inference.sentiment import Tones
from sortal.inference.table import FoldedTable
from sortal.storage import Arrays, DamagedFileError, load_arrays, save_arrays
from sortal.text.characters import TOKENISER_RULES
from sortal.text.index import ENTRY, entries_of
from sortal.text.signatures import Signatures
from sortal.text.strings import Strings

Kind = TypeVar("Kind", bound=Fitted)

_CATEGORY_TYPES = (str, int, float, bool)


def save_fields(model: Fitted, path: StrPath, more: Mapping[str, Any]) -> None:
    """`more` is the JSON of the fields that a subclass adds."""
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
    }
    settings: dict[str, Any] = {
        "format": FORMAT,
        "tokeniser": TOKENISER_RULES,
        "fitted_in": model.format,
        **{name: getattr(model, name) for name in ("method", "categories", "multi_label", "other", "language")},
        "scoring": {name: getattr(table, name) for name in ("scale", "floor", "pair_window", "tagged")},
        "clause_penalty": model.clause_penalty,
        "networks": [],
        "more": more,
    }
    networks: dict[str, int] = {}

    def network_of(encoder: Any) -> int:
        if encoder.fingerprint not in networks:
            networks[encoder.fingerprint] = number = len(networks)
            own_arrays, own_settings = encoder.stored()
            arrays.update({f"network{number}.{name}": array for name, array in own_arrays.items()})
            settings["networks"].append(own_settings)
        return networks[encoder.fingerprint]

    if part := model.encoder:
        arrays |= {"encoder": part.weights, "signatures": part.signatures.keys, "endings": part.signatures.endings}
        settings["encoder"] = {"network": network_of(part.encoder), "sure_margin": part.sure_margin}
    if tones := model.tones:
        arrays["tones"], settings["tones"] = tones.weights, {"network": network_of(tones.encoder)}
    if known := model.familiarity:
        arrays |= {"familiarity.centres": known.centres, "familiarity.mean": known.mean}
        settings["familiarity"] = {"least": known.least, "variance": known.variance, "n_texts": known.n_texts}
    if rules := model.rules:
        settings["rules"] = {"phrases": rules.phrases, "categories": rules.categories, "irregular": rules.irregular}
    save_arrays(path, arrays, settings)


def load_fields(path: StrPath, kind: type[Kind]) -> Kind:
    """Read and check a model. Nothing in the file is ever executed."""
    try:
        arrays, settings = load_arrays(path)
        if settings["format"] > FORMAT or settings["tokeniser"] > TOKENISER_RULES:
            raise ModelFileError(
                f"{path} comes from a later sortal (format {settings['format']}; this one reads {FORMAT}). "
                "Upgrade sortal."
            )
        additions = _of_format_1 if settings["format"] == 1 else _of_format_2
        return kind(**_of_every_format(arrays, settings), **additions(arrays, settings))
    except (LookupError, TypeError, ValueError) as error:
        if isinstance(error, SortalError) and not isinstance(error, DamagedFileError):
            raise
        raise ModelFileError(
            f"{path} is not a sortal model, or is damaged. Copy it again, or make it anew with `sortal train`."
        ) from error


def _of_every_format(arrays: Arrays, settings: dict[str, Any]) -> dict[str, Any]:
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
    return {
        "categories": categories,
        "table": table,
        "meanings": Meanings(arrays["senses"], arrays["hinted"] != 0, arrays["broader"], ids, names),
        "method": str(settings["method"]),
        "multi_label": bool(settings["multi_label"]),
        "other": int(settings["other"]),
    }


def _of_format_1(arrays: Arrays, settings: dict[str, Any]) -> dict[str, Any]:
    if settings["encoder"] is None:
        return {"format": 1}
    from sortal.vectors.pretrained import open_pretrained

    part = EncoderPart(open_pretrained(str(settings["encoder"])), arrays["encoder"].astype(np.float32))
    return {"format": 1, "encoder": part, "parameters": {"encoder": settings["encoder"]}}


def _of_format_2(arrays: Arrays, settings: dict[str, Any]) -> dict[str, Any]:
    def network(number: int) -> Any:
        from sortal.vectors.encoder import restore_encoder

        start = f"network{number}."
        own = {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
        return restore_encoder(own, settings["networks"][number])

    def number_or_none(value: Any) -> float | None:
        return None if value is None else float(value)

    networks, language = list(map(network, range(len(settings["networks"])))), str(settings["language"])
    fields = {**settings["more"], "format": int(settings["fitted_in"]), "language": language}
    fields["clause_penalty"] = number_or_none(settings["clause_penalty"])
    if part := settings.get("encoder"):
        signatures, margin = Signatures(arrays["signatures"], arrays["endings"]), number_or_none(part["sure_margin"])
        fields["encoder"] = EncoderPart(networks[part["network"]], arrays["encoder"], signatures, margin)
    if tones := settings.get("tones"):
        fields["tones"] = Tones(networks[tones["network"]], arrays["tones"])
    if known := settings.get("familiarity"):
        fields["familiarity"] = Familiarity(arrays["familiarity.centres"], mean=arrays["familiarity.mean"], **known)
    if rules := settings.get("rules"):
        fields["rules"] = Rules(**rules, language=language)
    return fields
