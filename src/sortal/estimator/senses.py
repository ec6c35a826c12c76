"""Which sense a model explains each term by, and whether `because` should show it."""

from functools import lru_cache

import numpy as np
import scipy.sparse as sp

from sortal.inference.meanings import Meanings
from sortal.kernels import blocks
from sortal.matrices import heaviest, scaled_columns, shares, unit
from sortal.thesaurus import Thesaurus
from sortal.views.cues import CueView
from sortal.views.terms import Terms

_CONTEXT = 12.0  # how much a gloss's nearness to the texts counts against its sense's frequency
_SURE_SENSE = 0.45
_THINGS_FIRST = 4  # "mouse" is better explained as the device than as "to use a mouse"
_ABSTRACT = 3_000  # a concept with this many under it, such as "act" or "entity", explains nothing
_TELLING = 0.3  # the cosine with its category at which a broader concept shows why a word counts
_BLOCK = 10_000


def meanings_of(candidates: sp.csr_array, favoured: np.ndarray, terms: Terms, cues: CueView) -> Meanings:
    """`candidates` (n_terms, n_concepts) has each term's senses, and `favoured` the category that it speaks for most.

    The texts as a whole choose among the senses: in a help desk's tickets, "mouse" is the device. `because` shows one
    only for a word that is surely a noun in that sense, and only if its broader concept bears on the category.
    """
    knowledge, thesaurus = terms.knowledge, terms.knowledge.thesaurus
    if thesaurus is None:
        return Meanings.of(None, np.full(candidates.shape[0], -1))
    context = unit(((terms.counts.sum(0) * terms.rows.content) @ terms.rows.meanings)[None])[0]
    things = _is_thing(thesaurus)
    fit = np.where(things, _THINGS_FIRST, 1) * np.exp(_CONTEXT * knowledge.gloss_cosines(context))
    senses, sureness = heaviest(shares(scaled_columns(candidates, fit)))
    senses = np.where(sureness > 0, senses, -1)
    hinted = (sureness >= _SURE_SENSE) & (candidates @ things.astype(np.float32) >= _SURE_SENSE)
    hinted &= _has_plain_broader(thesaurus)[senses]

    # The user's own concepts are always worth showing.
    doubted = np.flatnonzero(hinted & (np.array(thesaurus.layer_names) == "wordnet")[thesaurus.layer[senses]])
    links = thesaurus.links("broader")
    for block in blocks(len(doubted), _BLOCK) if len(doubted) else ():
        own = doubted[block]
        broader = links.indices[links.indptr[senses[own]]]
        cosines = np.einsum("tw,tw->t", knowledge.concept_vectors(broader), cues.directions[favoured[own]])
        hinted[own] = (cosines >= _TELLING) | (cues.concept_cues[broader, favoured[own]] > 0)
    return Meanings.of(thesaurus, senses, hinted)


def _is_thing(thesaurus: Thesaurus) -> np.ndarray:
    return np.isin(thesaurus.pos, (0, ord("n")))


@lru_cache(maxsize=2)
def _has_plain_broader(thesaurus: Thesaurus) -> np.ndarray:
    """Per concept, and False for -1: whether it is a thing whose broader concept a reader would find telling."""
    narrower, broader = thesaurus.links("narrower"), thesaurus.links("broader")
    under = step = np.ones(len(thesaurus), np.float32)
    for _ in range(6):
        step = narrower @ step
        under = under + step
    return np.append(
        _is_thing(thesaurus) & (np.diff(broader.indptr) > 0) & (broader @ (under >= _ABSTRACT) == 0), False
    )
