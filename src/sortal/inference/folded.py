"""A fitted model, and the answers that it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from sortal.files import StrPath
from sortal.inference.links import sigmoid, softmax
from sortal.inference.meanings import Meanings
from sortal.inference.prediction import Answers, Evidence, Prediction
from sortal.inference.reasons import BECAUSE_BYTES, TERM, score_with_reasons
from sortal.inference.review import Verdicts, judge_many, judge_one
from sortal.inference.scoring import score_texts
from sortal.inference.table import FoldedTable
from sortal.kernels import in_threads
from sortal.storage import read_only
from sortal.text.index import BEGINNING, FOUND_PER_TOKEN
from sortal.text.strings import Strings, as_texts, owners_of
from sortal.text.tokens import Tokens, character_spans, tokenise

Result = TypeVar("Result")

_PART_BYTES = 1 << 18  # small enough to share out evenly, and to bound the scores held at once
_ENCODER_PART_BYTES = 1 << 14  # an encoder is thousands of times slower
_WHOLE_TEXT = "(whole text)"


class EncoderPart(NamedTuple):
    """A sentence encoder's share of the score: its unit vector of the text, times `weights` (width, n_categories)."""

    source: str
    weights: np.ndarray


class _Scored(NamedTuple):
    scores: np.ndarray
    encoded: np.ndarray  # the encoder's share of `scores`
    statuses: np.ndarray
    category: np.ndarray  # the one that `because` is about
    terms: np.ndarray
    term_offsets: np.ndarray
    because: Strings


@dataclass(frozen=True, eq=False)
class Model:
    """Scores are logits: of a softmax, or if `multi_label`, of each category alone, which is chosen if over 0.

    Where a method takes `given`, that is the labels which the texts came with, as sparse bool (n_texts, n_categories)
    and bool (n_texts,) for which rows are labelled. Such rows keep their labels, and are flagged if those look wrong.
    """

    categories: list[Any]
    table: FoldedTable
    meanings: Meanings
    method: str = "concept"  # which estimator made it
    multi_label: bool = False
    other: int = -1  # the catch-all's place in `categories`
    encoder: EncoderPart | None = None

    def __post_init__(self) -> None:
        terms, width = self.table.weights.shape
        sound = (
            -1 <= self.other < len(self.categories) == width > 0
            and len(self.meanings.senses) == terms
            and (self.encoder is None or self.encoder.weights.shape[1:] == (width,))
        )
        if not sound:
            raise ValueError("The model's parts do not fit each other.")

    @staticmethod
    def load(path: StrPath) -> "Model":
        from sortal.inference.file import load_model

        return load_model(path)

    def save(self, path: StrPath) -> None:
        from sortal.inference.file import save_model

        save_model(self, path)

    @cached_property
    def classes(self) -> np.ndarray:
        """`categories` as an array: of numbers if all are numbers of one type, else of objects."""
        kinds = set(map(type, self.categories))
        return np.array(self.categories, object if len(kinds) > 1 or str in kinds else None)

    def scores(self, texts: Any, n_jobs: int | None = None) -> np.ndarray:
        """float32 (n_texts, n_categories)."""
        return self._by_part(lambda _, part: self._scores(part), np.concatenate, texts, n_jobs)

    def probabilities(self, texts: Any, n_jobs: int | None = None) -> np.ndarray:
        """float64 (n_texts, n_categories)."""
        return self._probabilities(self.scores(texts, n_jobs).astype(np.float64))

    def predict(self, texts: Any, n_jobs: int | None = None) -> Any:
        """An array of categories; if multi-label, a list of lists of them."""
        if self.multi_label:
            chosen = self._by_part(lambda _, part: self._scores(part) > 0, np.concatenate, texts, n_jobs)
            return [self.classes[row].tolist() for row in chosen]
        strings = as_texts(texts)
        if len(strings.offsets) == 2:  # for one text, sharing out the work would be a good part of the time
            return self.classes.take(self._scores(strings).argmax(1))
        return self.classes[
            self._by_part(lambda _, part: self._scores(part).argmax(1), np.concatenate, strings, n_jobs)
        ]

    def answer(self, texts: Any, min_confidence: float = 0.0, n_jobs: int | None = None, given: Any = None) -> Answers:
        """Category, confidence, `because` and `review` in columns. Texts that say nothing get no category."""

        def answer_part(rows: slice, part: Strings) -> Answers:
            scored, verdicts = self._judge(part, given, rows)
            return verdicts.answers(scored.because, self.categories, self.other, min_confidence)

        return self._by_part(answer_part, Answers.concatenate, texts, n_jobs)

    def explain(self, texts: Any, n_jobs: int | None = None, given: Any = None) -> list[Prediction]:
        """One `Prediction` per text, with every term's weight."""

        def explain_part(rows: slice, part: Strings) -> list[Prediction]:
            return self._explain(part, *self._judge(part, given, rows))

        return self._by_part(explain_part, lambda parts: list(chain.from_iterable(parts)), texts, n_jobs)

    def _by_part(
        self,
        work: Callable[[slice, Strings], Result],
        join: Callable[[list[Result]], Result],
        texts: Any,
        n_jobs: int | None,
    ) -> Result:
        parts = as_texts(texts).parts(_ENCODER_PART_BYTES if self.encoder else _PART_BYTES)
        if len(parts) == 1:
            return work(slice(None), parts[0])
        stops = np.cumsum([len(part) for part in parts]).tolist()
        jobs = [(slice(stop - len(part), stop), part) for stop, part in zip(stops, parts, strict=True)]
        _ = self.table.arguments  # built once, not by each thread
        return join(in_threads(lambda job: work(*job), jobs, n_jobs))

    def _probabilities(self, scores: np.ndarray) -> np.ndarray:
        return sigmoid(scores) if self.multi_label else softmax(scores)

    def _encoded(self, texts: Strings) -> np.ndarray:
        if self.encoder is None:
            return np.zeros((len(texts.offsets) - 1, len(self.categories)), np.float32)
        from sortal.vectors.encoder import open_encoder

        return open_encoder(self.encoder.source).encode(texts.tolist(), n_jobs=1) @ self.encoder.weights

    def _scores(self, texts: Strings) -> np.ndarray:
        if self.table.tagged:
            return self._score_with_reasons(texts, np.zeros(len(texts), np.int32)).scores
        scores = self._encoded(texts)
        score_texts(texts.utf8, texts.offsets, scores, *self.table.arguments)
        return scores

    def _tokens(self, texts: Strings) -> Tokens:
        if not self.table.tagged:
            return tokenise(texts)
        from sortal.text.tagger import tagged_tokens

        return tagged_tokens(texts)

    @cached_property
    def _hints(self) -> tuple[np.ndarray, ...]:
        return self.meanings.hints()

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def _score_with_reasons(self, texts: Strings, wanted: np.ndarray) -> _Scored:
        tokens, encoded, count = self._tokens(texts), self._encoded(texts), len(texts)
        scores, statuses = encoded.copy(), np.empty(count, np.int8)
        terms, because = np.empty(FOUND_PER_TOKEN * len(tokens), TERM), np.empty(BECAUSE_BYTES * count, np.uint8)
        term_offsets, because_offsets = np.zeros((2, count + 1), np.int64)
        score_with_reasons(
            (texts.utf8, texts.offsets, tokens.records, read_only(tokens.offsets)),
            self.table.arguments,
            self._hints,
            wanted,
            scores,
            (statuses, terms, term_offsets, because, because_offsets),
        )
        because_strings = Strings(because[: because_offsets[-1]].copy(), because_offsets)
        return _Scored(scores, encoded, statuses, wanted, terms[: term_offsets[-1]], term_offsets, because_strings)

    def _judge(self, texts: Strings, given: Any, rows: slice) -> tuple[_Scored, Verdicts]:
        wanted = np.full(len(texts), -1, np.int32)
        labels, labelled = (None, wanted >= 0) if given is None else (given[0][rows].toarray(), given[1][rows])
        if labels is not None:
            wanted[:] = np.where(labelled & labels.any(1), labels.argmax(1), -1)
        scored = self._score_with_reasons(texts, wanted)
        judge = judge_many if self.multi_label else judge_one
        return scored, judge(self._probabilities(scored.scores), scored.category, scored.statuses, labels, labelled)

    def _explain(self, texts: Strings, scored: _Scored, verdicts: Verdicts) -> list[Prediction]:
        owners = owners_of(scored.term_offsets)
        weights = self.table.weights[scored.terms["term"], scored.category[owners]] * self.table.scale
        weights = weights * scored.terms["amount"]
        order = np.lexsort((-weights, owners))
        terms = scored.terms[order]
        starts, ends = character_spans(texts, owners, terms["start"], terms["end"])
        # An unknown word borrows the weights of the word that it begins with, but need not have its meaning.
        concepts, broader = self.meanings.of_terms(np.where(terms["kind"] == BEGINNING, -1, terms["term"]))
        words = texts.spans(terms["start"], terms["end"])
        columns = zip(starts.tolist(), ends.tolist(), words, concepts, broader, weights[order].tolist(), strict=True)
        all_evidence, bounds = list(map(Evidence._make, columns)), scored.term_offsets.tolist()

        predictions = []
        reviews = verdicts.messages(self.categories)
        for text, (category, review) in enumerate(zip(scored.category.tolist(), reviews, strict=True)):
            evidence = all_evidence[bounds[text] : bounds[text + 1]]
            baseline = float(self.table.offsets[0 if evidence else 1, category])
            if self.encoder and evidence:
                share = Evidence(0, len(texts[text]), _WHOLE_TEXT, None, None, float(scored.encoded[text, category]))
                evidence = sorted([share, *evidence], key=lambda item: -item.weight)
            chosen = [category] if verdicts.chosen is None else verdicts.chosen[text]
            predictions.append(
                Prediction(
                    category=self.categories[category],
                    confidence=float(verdicts.confidence[text]),
                    review=review,
                    because=scored.because[text],
                    categories=self.classes[chosen].tolist(),
                    score=float(scored.scores[text, category]),
                    baseline=baseline,
                    evidence=evidence,
                )
            )
        return predictions
