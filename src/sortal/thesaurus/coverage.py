"""How much of some texts each layer of a thesaurus speaks for."""

import numpy as np

from sortal.text.terms import Collected
from sortal.thesaurus.layer import ranges
from sortal.thesaurus.thesaurus import Thesaurus


def coverage(thesaurus: Thesaurus, collected: Collected) -> list[float]:
    """For each layer, its share of the texts' words; function words, numbers and symbols are not counted.

    A word counts for the latest layer that has a sense for it, or for a phrase that it is in.
    """
    terms = thesaurus.content_only(collected.terms)
    senses = thesaurus.senses(terms)
    term_layers = np.full(len(terms), -1, np.int16)
    term_layers[senses.owners()] = senses.layers
    found = collected.occurrences.found
    found_layers, token_layers = term_layers[found["term"]], np.full(len(collected.words), -1, np.int16)
    for layer in range(len(thesaurus.layers)):
        own = found[found_layers == layer]
        token_layers[ranges(own["token"], own["token"] + own["length"])] = layer
    counted = np.array([term[:1].isalnum() for term in terms], bool)[collected.words] | (token_layers >= 0)
    return (np.bincount(token_layers + 1, counted, len(thesaurus.layers) + 1)[1:] / max(counted.sum(), 1)).tolist()


def describe_coverage(thesaurus: Thesaurus, collected: Collected) -> str:
    """`coverage` as a notice."""
    shares = zip(thesaurus.layer_names, coverage(thesaurus, collected), strict=True)
    return "Share of the texts' words covered: " + ", ".join(f"{name} {share:.1%}" for name, share in shares) + "."
