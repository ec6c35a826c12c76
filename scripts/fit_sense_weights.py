"""Fit the default disambiguation's weights to one file: python scripts/fit_sense_weights.py senseval2.tsv.gz

Prints the `Weights` under which the gold senses are likeliest, to be copied into sortal/senses/disambiguation.py.
"""

import sys

import numpy as np
from scipy.optimize import minimize

from sortal.senses.disambiguation import Disambiguator, Weights
from sortal.senses.mentions import in_sentences
from sortal.theses.ifrim.senses_study import read_annotated


def signals_and_answers(path: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per candidate sense of a scored word: its signals, whether it is right, and which word it belongs to."""
    chooser, words = Disambiguator(), []
    ones = np.ones(len(Weights._fields))
    for document in read_annotated(path):
        mentions = in_sentences(document.sentences(), chooser.thesaurus)
        (offsets, concepts), scores = chooser.scores(mentions, Weights(*ones))
        # Scores are linear in the weights, so one more of a weight adds its signal.
        signals = np.stack([chooser.scores(mentions, Weights(*row))[1] - scores for row in ones + np.diag(ones)], 1)
        for place, start, stop in zip(mentions.records["place"], offsets, offsets[1:], strict=False):
            right = np.isin(
                chooser.thesaurus.ids.take(concepts[start:stop]).tolist(), document.tokens[place].gold.split()
            )
            if right.any():
                words.append((signals[start:stop], right, np.full(stop - start, len(words))))
    return tuple(map(np.concatenate, zip(*words, strict=True)))


def fit(signals: np.ndarray, right: np.ndarray, words: np.ndarray) -> Weights:
    def loss(weights: np.ndarray) -> float:
        odds = np.exp(signals @ weights)
        return -np.log(np.bincount(words, odds * right) / np.bincount(words, odds)).mean()

    return Weights(*minimize(loss, np.zeros(signals.shape[1])).x.round(2).tolist())


if __name__ == "__main__":
    print(fit(*signals_and_answers(sys.argv[1])))
