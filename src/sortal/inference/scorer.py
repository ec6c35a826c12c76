"""Texts' scores, from the folded table and the encoder."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sortal.inference.familiarity import Familiarity
from sortal.inference.reasons import score_with_terms
from sortal.inference.scoring import NO_KNOWN_WORDS, SCORED, UNLIKE, score_texts
from sortal.inference.table import FoldedTable
from sortal.text.signatures import Signatures
from sortal.text.strings import Strings
from sortal.text.tokens import Tokens, tokenise

if TYPE_CHECKING:
    from sortal.vectors.encoder import Encoder, Pieces


_WORDLESS = 1.7  # how much nearer to a category a text with no known word must be, since it may be gibberish


class EncoderPart(NamedTuple):
    """A sentence encoder's share of the score: its unit vector of the text, times `weights` (width, n_categories).

    With a `sure_margin`, the table has a second set of columns that score a text without the encoder. Where the best
    of those leads by that margin, they answer, and the encoder does not read the text.
    """

    encoder: "Encoder"
    weights: np.ndarray
    signatures: Signatures = Signatures()
    sure_margin: float | None = None


class Scored(NamedTuple):
    """Text i owns `terms[term_offsets[i]:term_offsets[i + 1]]`."""

    scores: np.ndarray
    statuses: np.ndarray
    tokens: Tokens
    terms: np.ndarray
    term_offsets: np.ndarray
    first_column: np.ndarray  # of those in the table that scored each text
    read: np.ndarray  # the texts in whose scores the encoder has a share
    pieces: "Pieces | None"  # those texts as it read them, if that was asked for


@dataclass(frozen=True, eq=False)
class Scorer:
    table: FoldedTable
    encoder: EncoderPart | None
    familiarity: Familiarity | None
    multi_label: bool

    @cached_property
    def width(self) -> int:
        return (self.encoder or self.table).weights.shape[1]

    def scores(self, texts: Strings) -> np.ndarray:
        """float32 (n_texts, n_categories)."""
        if self.encoder or self.table.tagged:
            return self.with_terms(texts, split=False).scores
        scores = np.zeros((len(texts.offsets) - 1, self.width), np.float32)
        score_texts(texts.utf8, texts.offsets, scores, *self.table.arguments)
        return scores

    def with_terms(self, texts: Strings, split: bool = True) -> Scored:
        tokens, table, known = self._tokens(texts), self.table, self.familiarity
        scores, statuses, terms, offsets = score_with_terms(tokens, table.arguments, table.weights.shape[1])
        first_column, read, pieces = np.zeros(len(texts), np.int64), np.zeros(0, np.int64), None
        if self.encoder:
            if self.encoder.sure_margin is not None:
                sure = (margins(scores[:, self.width :], self.multi_label) >= self.encoder.sure_margin) & (
                    statuses == SCORED
                )
                first_column[sure] = self.width
                scores = np.where(sure[:, None], scores[:, self.width :], scores[:, : self.width])
            read, pieces = self._add_encoder(texts, scores, statuses, first_column == 0, split)
        elif known:
            statuses[(statuses == SCORED) & (known.nearness(scores - table.offsets[0]) < known.least)] = UNLIKE
        return Scored(scores, statuses, tokens, terms, offsets, first_column, read, pieces)

    def profiles(self, texts: Strings) -> np.ndarray:
        """What `Familiarity` compares."""
        if self.encoder:
            return self.encoder.encoder.encode(self.encoder.signatures.removed_from(texts))
        return self.scores(texts) - self.table.offsets[0]

    def _add_encoder(
        self, texts: Strings, scores: np.ndarray, statuses: np.ndarray, wanted: np.ndarray, split: bool
    ) -> tuple[np.ndarray, "Pieces | None"]:
        """Changes `scores` and `statuses`. A text with no known word counts if the encoder finds it familiar."""
        assert self.encoder is not None
        encoder, weights, signatures, _ = self.encoder
        known = self.familiarity
        read = np.flatnonzero(wanted & np.isin(statuses, [SCORED, NO_KNOWN_WORDS] if known else [SCORED]))
        strings = signatures.removed_from(texts.take(read))
        pieces = encoder.read(strings, n_jobs=1) if split else None
        vectors = pieces.vectors if pieces else encoder.encode(strings, n_jobs=1, remember=False)
        if known:
            wordless = statuses[read] == NO_KNOWN_WORDS
            unlike = known.nearness(vectors) < known.least * np.where(wordless, _WORDLESS, 1)
            statuses[read] = np.where(unlike, np.where(wordless, NO_KNOWN_WORDS, UNLIKE), SCORED)
            scores[read[wordless & ~unlike]] = self.table.offsets[0, : self.width]
            vectors[wordless & unlike] = 0
        scores[read] += np.einsum("tw,wk->tk", vectors, weights)  # a matrix product's sums depend on the batch
        return read, pieces

    def _tokens(self, texts: Strings) -> Tokens:
        if not self.table.tagged:
            return tokenise(texts)
        from sortal.text.tagger import tagged_tokens

        return tagged_tokens(texts)


def margins(scores: np.ndarray, multi_label: bool) -> np.ndarray:
    """By how much each text's closest call is decided."""
    if multi_label:
        return np.abs(scores).min(1)
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return best - second
