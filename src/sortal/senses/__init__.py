"""Which of a thesaurus's concepts each word of a text means."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sortal.senses.disambiguation import Disambiguator
    from sortal.senses.functions import Sense, disambiguate, disambiguate_tokens

__all__ = ["Disambiguator", "Sense", "disambiguate", "disambiguate_tokens"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'sortal.senses' has no attribute {name!r}")
    from sortal.senses import functions  # brings scipy and the static vectors, which not every module here needs

    return getattr(functions, name)
