"""A fitted model, and the answers that it gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from sortal.files import StrPath
from sortal.inference.batch import Batch, Given
from sortal.inference.fitted import Fitted
from sortal.inference.prediction import Answers, Prediction
from sortal.kernels import in_threads, thread_count
from sortal.progress import track
from sortal.text.strings import Strings, as_texts
from sortal.text.tokens import hash_words

Result = TypeVar("Result")

_PART_BYTES = 1 << 18  # small enough to share out evenly, and to bound the scores held at once
# An encoder is thousands of times slower, but the more texts a part has, the more of one length share a batch.
_ENCODER_PART_BYTES = 1 << 14, 1 << 17
_STEP_BYTES, _ENCODER_STEP_BYTES = 1 << 24, 1 << 17  # for each thread, in one step of the progress bar
_DRIFT_SAMPLE, _DRIFT_BYTES = 200, 2_000


@dataclass(frozen=True, eq=False)
class Model(Fitted):
    """`advice` is empty, or says that the categories could not be told apart. `notes` is JSON for jobs to keep.

    Where a method takes `given`, that is the labels which the texts came with, as the fields of `Given`. Such rows keep
    their labels, and are flagged if those look wrong.
    """

    advice: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)  # the estimator's, as JSON
    notes: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def load(path: StrPath) -> "Model":
        from sortal.inference.file import load_fields

        return load_fields(path, Model)

    def save(self, path: StrPath) -> None:
        from sortal.inference.file import save_fields

        save_fields(self, path, {"advice": self.advice, "parameters": self.parameters, "notes": self.notes})

    def scores(self, texts: Any, n_jobs: int | None = None) -> np.ndarray:
        """float32 (n_texts, n_categories)."""
        return self._by_part(lambda _, part: self._scores(part), np.concatenate, texts, n_jobs)

    def probabilities(self, texts: Any, n_jobs: int | None = None) -> np.ndarray:
        """float64 (n_texts, n_categories)."""
        return self.link(self.scores(texts, n_jobs).astype(np.float64))

    def predict(self, texts: Any, n_jobs: int | None = None) -> Any:
        """An array of categories; if multi-label, a list of lists of them."""
        if self.multi_label:
            chosen = self._by_part(lambda _, part: self.choose(self._scores(part)), np.concatenate, texts, n_jobs)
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
            return Batch(self, part, given and Given(*given).part(rows)).answers(min_confidence)

        return self._by_part(answer_part, Answers.concatenate, texts, n_jobs)

    def explain(self, texts: Any, n_jobs: int | None = None, given: Any = None) -> list[Prediction]:
        """One `Prediction` per text, with every term's weight."""

        def explain_part(rows: slice, part: Strings) -> list[Prediction]:
            return Batch(self, part, given and Given(*given).part(rows)).predictions()

        return self._by_part(explain_part, lambda parts: list(chain.from_iterable(parts)), texts, n_jobs)

    def drift(self, texts: Any) -> str:
        """Empty, or a sentence saying that these texts differ from those that the model learned on."""
        strings = as_texts(texts)
        distinct = np.unique(hash_words(strings), return_index=True)[1]
        sample = strings.take(distinct[np.diff(strings.offsets)[distinct] > 0][:_DRIFT_SAMPLE], _DRIFT_BYTES)
        if self.familiarity is None or not self.familiarity.has_shifted(self.scorer.profiles(sample)):
            return ""
        return "These texts differ from those that the model learned on, so its answers may be less often right."

    @cached_property
    def _scores(self) -> Callable[[Strings], np.ndarray]:
        if self.rules or self.clause_penalty is not None:
            return lambda texts: Batch(self, texts, None, with_reasons=False).scores
        return self.scorer.scores

    def _by_part(
        self,
        work: Callable[[slice, Strings], Result],
        join: Callable[[list[Result]], Result],
        texts: Any,
        n_jobs: int | None,
    ) -> Result:
        strings, part_bytes, step_bytes = as_texts(texts), _PART_BYTES, _STEP_BYTES
        if self.encoder or self.tones:
            share = (strings.offsets[-1] - strings.offsets[0]) // (4 * thread_count(n_jobs))
            part_bytes, step_bytes = int(np.clip(share, *_ENCODER_PART_BYTES)), _ENCODER_STEP_BYTES
        parts = strings.parts(part_bytes)
        if len(parts) == 1:
            return work(slice(None), parts[0])
        stops = np.cumsum([len(part) for part in parts]).tolist()
        jobs = [(slice(stop - len(part), stop), part) for stop, part in zip(stops, parts, strict=True)]
        _ = self.table.arguments  # built once, not by each thread
        size = step_bytes // part_bytes * thread_count(n_jobs)
        steps = [jobs[start : start + size] for start in range(0, len(jobs), size)]
        done = (in_threads(lambda job: work(*job), step, n_jobs) for step in track(steps, "Sorting", len(steps)))
        return join(list(chain.from_iterable(done)))
