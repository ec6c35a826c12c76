"""Phrases that give a text its category, whatever the model thinks."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sortal.inference.prediction import Evidence
from sortal.text import tokens as tk
from sortal.text.characters import fold
from sortal.text.index import phrase_key
from sortal.text.languages import function_words, stem_words
from sortal.text.strings import Strings
from sortal.text.tokens import Tokens, character_spans, hash_words, tokenise

CERTAIN = 12  # the lead in logits that a rule gives
_ACCENTS = re.compile("[\u0300-\u036f]")


class Ruling(NamedTuple):
    reason: str  # for `because`
    evidence: Evidence  # the words that matched, weighing what the rule added to the score


class Matches(NamedTuple):
    """Each rule's first place in each text that has it, by text. Starts and ends are bytes of the texts' buffer."""

    texts: np.ndarray
    rules: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


@dataclass(frozen=True, eq=False)
class Rules:
    """Words match by their stems. A rule on a parent has all the categories under it, and the model picks one."""

    phrases: Sequence[str]
    categories: Sequence[Sequence[int]]  # per rule: places among the model's categories
    language: str
    irregular: Mapping[str, str]  # the irregular forms of the phrases' words, such as "paid" for "pay"

    def apply(
        self, texts: Strings, scores: np.ndarray, permitted: np.ndarray, multi_label: bool
    ) -> tuple[dict[tuple[int, int], Ruling], np.ndarray]:
        """Raise, in place, the `scores` of the categories that rules give, as far as those are `permitted`.

        Returns the rulings by text and category, and for each text a category whose rule lost a clash, or -1.
        """
        found = self.find(texts)
        allowed = self.allowed(scores.shape[1])[found.rules] & permitted[found.texts]
        rows, rules, starts, ends, allowed = (column[allowed.any(1)] for column in (*found, allowed))
        own = scores[rows]
        best, clashes = np.where(allowed, own, -np.inf).argmax(1), np.full(len(texts), -1)
        winners = every = np.arange(len(rows))
        if not multi_label:  # the narrowest rule wins, and of equals the one whose category the model likes best
            order = np.lexsort((-own[every, best], allowed.sum(1), rows))
            winners = order[np.unique(rows[order], return_index=True)[1]]
            beaten = ~allowed[every, best[winners][np.searchsorted(rows[winners], rows)]]
            clashes[rows[beaten]] = best[beaten]
        words, (starts, ends), rulings = texts.spans(starts, ends), character_spans(texts, rows, starts, ends), {}
        for at in winners.tolist():
            if (key := (int(rows[at]), int(best[at]))) not in rulings:
                lead = own[at, best[at]] - (0 if multi_label else own[at, ~allowed[at]].max(initial=-np.inf))
                lift = max(float(CERTAIN - lead), 0)
                scores[rows[at], best[at] if multi_label else allowed[at]] += lift
                evidence = Evidence(int(starts[at]), int(ends[at]), words[at], None, None, lift)
                rulings[key] = Ruling(f'rule "{self.phrases[rules[at]]}"', evidence)
        return rulings, clashes

    def find(self, texts: Strings) -> Matches:
        tokens = tokenise(texts)
        stems, owners = self._stems(tokens), tokens.owners()
        breaks = np.append(0, np.cumsum(tokens.flags & tk.AFTER_BREAK > 0))
        found = [np.zeros((0, 3), np.int64)]
        keys = stems
        for length in range(1, min(max(self._by_length, default=0), len(tokens)) + 1):
            keys = phrase_key.py_func(keys[:-1], stems[length - 1 :]) if length > 1 else keys
            rules = self._by_length.get(length, {})
            firsts = np.flatnonzero(np.isin(keys, list(rules)) & (owners[: len(keys)] == owners[length - 1 :]))
            for key in np.unique(keys[firsts]).tolist():
                own = firsts[keys[firsts] == key]
                for rule, n_breaks in rules[key]:  # "charge. Back then" is no "charge back"
                    whole = own[breaks[own + length] - breaks[own + 1] <= n_breaks]
                    whole = self._spelled_alike(self.phrases[rule], tokens, whole, length)
                    found.append(np.stack(np.broadcast_arrays(rule, whole, whole + length - 1), 1))
        rules, firsts, lasts = np.concatenate(found).T
        kept = np.unique(owners[firsts] * len(self.phrases) + rules, return_index=True)[1]
        first, last = tokens.records[firsts[kept]], tokens.records[lasts[kept]]
        return Matches(owners[firsts[kept]], rules[kept], first["start"], last["start"] + last["size"])

    def allowed(self, n_categories: int) -> np.ndarray:
        """bool (n_rules, n_categories)."""
        allowed = np.zeros((len(self.phrases), n_categories), bool)
        for row, categories in zip(allowed, self.categories, strict=True):
            row[list(categories)] = True
        return allowed

    def _stems(self, tokens: Tokens) -> np.ndarray:
        numbers, firsts = tokens.distinct()
        words = [self.irregular.get(word, word) for word in map(fold, tokens.spellings(firsts))]
        stems = stem_words(words, self.language)
        if self.language != "en":  # capitals often go without accents, and some stemmers leave a plural's s
            stems = [_ACCENTS.sub("", unicodedata.normalize("NFD", stem)).removesuffix("s") or stem for stem in stems]
        return hash_words(stems)[numbers]

    def _spelled_alike(self, phrase: str, tokens: Tokens, firsts: np.ndarray, length: int) -> np.ndarray:
        """Of the matches at `firsts`, those that have what stems miss: "IT" is not "it", and "C++" is not "C"."""
        if phrase.isupper() and phrase.lower() in function_words(self.language):
            firsts = firsts[tokens.flags[firsts] & tk.HAS_LOWER == 0]
        if signs := phrase[len(phrase.rstrip("+#")) :]:
            last = tokens.records[firsts + length - 1]
            ends = last["start"] + last["size"]
            firsts = firsts[np.array([each == signs for each in tokens.texts.spans(ends, ends + len(signs))], bool)]
        return firsts

    @cached_property
    def _by_length(self) -> dict[int, dict[int, list[tuple[int, int]]]]:
        """By number of words and then by key, each rule with the number of breaks inside its phrase."""
        tokens, table = tokenise(Strings.of(self.phrases)), {}  # type: ignore[var-annotated]
        stems = self._stems(tokens)
        for rule, (start, end) in enumerate(zip(tokens.offsets[:-1], tokens.offsets[1:], strict=True)):
            key = stems[start : start + 1]
            for stem in stems[start + 1 : end]:
                key = phrase_key.py_func(key, stem)
            n_breaks = np.count_nonzero(tokens.flags[start + 1 : end] & tk.AFTER_BREAK)
            table.setdefault(int(end - start), {}).setdefault(int(key[0]), []).append((rule, n_breaks))
        return table
