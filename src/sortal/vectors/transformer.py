"""An encoder that cuts texts into pieces, runs a transformer over them, and pools its vectors."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
from tokenizers import Encoding, Tokenizer

from sortal.kernels import blocks, in_threads
from sortal.vectors.base import Encoder, to_unit
from sortal.vectors.memory import Reading
from sortal.vectors.pieces import word_records

_BATCH_PIECES = 512  # larger batches are no faster, and take more memory
_CHARACTERS_PER_PIECE = 16  # several times what any language needs


class TransformerEncoder(Encoder):
    """Reads `prefix` and then a text, up to `length` pieces.

    `network` takes the pieces' ids (n_texts, n_pieces) to their vectors. `pooling` takes those to one vector per text;
    without it, that is their mean, which can be split among the words.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        network: Callable[[np.ndarray], np.ndarray],
        prefix: str,
        length: int,
        pooling: Sequence[Callable[[np.ndarray], np.ndarray]] = (),
        lower_case: bool = False,
    ) -> None:
        self.prefix, self.length = prefix, length
        self._tokenizer = cutting_at(length, tokenizer)
        self._network, self._pooling, self._lower_case = network, pooling, lower_case
        self._most_characters = _CHARACTERS_PER_PIECE * length
        self.width = self._pool(network(np.array([tokenizer.encode("a").ids]))).shape[1]

    def _run(self, texts: list[str], n_jobs: int | None, split: bool) -> list[Reading]:
        """A batch holds texts of one length only, so nothing is spent on padding."""
        # One text at a time, since `encode_batch` uses every core whatever `n_jobs` is.
        given = [(self.prefix + text).strip() for text in texts]
        encodings = [self._tokenizer.encode(text.lower() if self._lower_case else text) for text in given]
        lengths = list(map(len, encodings))
        order = sorted(range(len(texts)), key=lengths.__getitem__, reverse=True)
        batches = []
        for length, group in groupby(order, lengths.__getitem__):
            alike = list(group)
            batches += [alike[block] for block in blocks(len(alike), max(1, _BATCH_PIECES // max(1, length)))]

        def run(batch: list[int]) -> list[Reading]:
            return self._run_batch([texts[at] for at in batch], [encodings[at] for at in batch], split)

        readings = [reading for batch in in_threads(run, batches, n_jobs) for reading in batch]
        return [readings[at] for at in np.argsort(order)]

    def _run_batch(self, texts: list[str], encodings: list[Encoding], split: bool) -> list[Reading]:
        if not len(encodings[0]):  # an empty text, where the tokenizer adds no pieces of its own
            return [Reading(bytes(4 * self.width))] * len(texts)
        states = self._network(np.array([encoding.ids for encoding in encodings]))
        vectors = [vector.tobytes() for vector in self._pool(states)]
        if self._pooling or not split:
            return list(map(Reading, vectors))
        return list(map(Reading, vectors, word_records(texts, self._spans(texts, encodings), states)))

    def _pool(self, values: np.ndarray) -> np.ndarray:
        for step in self._pooling or [lambda states: states.mean(1)]:
            values = step(values)
        return to_unit(values).astype(np.float32, copy=False)

    def _spans(self, texts: list[str], encodings: list[Encoding]) -> np.ndarray:
        """Each piece's characters in its own text, rather than in what the tokenizer was given."""
        spans = np.array([encoding.offsets for encoding in encodings])
        for own, text in zip(spans, texts, strict=True):
            whole = self.prefix + text
            own += len(whole) - len(whole.lstrip())
            if self._lower_case and "İ" in whole:  # the one letter whose lower case is longer
                own[:] = np.searchsorted(np.cumsum([0, *(len(letter.lower()) for letter in whole)]), own)
        return np.maximum(spans - len(self.prefix), 0)


def cutting_at(length: int, tokenizer: Tokenizer) -> Tokenizer:
    """The tokenizer, set to give at most `length` pieces and no padding."""
    tokenizer.no_padding()
    tokenizer.enable_truncation(length)
    return tokenizer
