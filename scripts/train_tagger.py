"""Train the tagger's weights: python scripts/train_tagger.py ../shared/data/ewt

The folder holds the UD English Web Treebank (Universal Dependencies contributors, CC BY-SA 4.0) as train.tsv.gz and
dev.tsv.gz: a "# text = " line, then a line of word, lemma and universal tag per word, then an empty line.
"""

import gzip
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sortal.files import replacing
from sortal.kernels import kernel
from sortal.text import tagger
from sortal.text.characters import characters
from sortal.text.strings import Strings
from sortal.text.tagger import AFTER_TAG, N_ROWS, N_TAGS, TAGS, best_path, features
from sortal.text.tokens import tokenise

EPOCHS = 12
MARGIN = 30  # by which the right tag must win
DROPOUT = 0.2  # hiding features at random makes the endings and the context learn what a known word would settle alone
SENTENCES_PER_TEXT = 3  # running text is tagged whole, so the tagger must see sentences meet


class Sentence(NamedTuple):
    text: str
    words: list[str]
    tags: list[str]


def read_treebank(path: Path) -> list[Sentence]:
    sentences = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        heading, *lines = block.split("\n")
        words, _, tags, *_ = zip(*(line.split("\t") for line in lines), strict=True)
        sentences.append(Sentence(heading.removeprefix("# text = "), list(words), list(tags)))
    return sentences


def as_given(sentence: Sentence) -> tuple[np.ndarray, np.ndarray]:
    """Features and tags of the treebank's own words."""
    words = Strings.of(sentence.words)
    rows = features(words.utf8, words.offsets[:-1], words.offsets[1:], characters())
    return rows, np.array([TAGS.index(tag) for tag in sentence.tags], np.uint8)


def as_tokenised(sentences: list[Sentence]) -> tuple[np.ndarray, np.ndarray]:
    """Features and tags of the tokeniser's tokens, each with the tag of the treebank's word in which it starts."""
    text = " ".join(sentence.text for sentence in sentences)
    tag_at, at = np.zeros(len(text), np.uint8), 0
    for sentence in sentences:
        for word, tag in zip(sentence.words, sentence.tags, strict=True):
            at = text.index(word, at) + len(word)
            tag_at[at - len(word) : at] = TAGS.index(tag)
    tokens = tokenise(Strings.of([text]), punctuation=True)
    starts = tokens.records["start"].copy()
    rows = features(tokens.texts.utf8, starts, starts + tokens.records["size"], characters())
    return rows, tag_at[tokens.character_spans()[0]]


@kernel
def learn(rows: np.ndarray, gold: np.ndarray, weights: np.ndarray, timed: np.ndarray, step: int) -> None:
    """One perceptron update. `timed` sums each change times its step, from which the average follows."""
    scores, guess = np.zeros((len(gold) + 1, N_TAGS), np.int32), np.empty_like(gold)
    for word in range(len(gold)):
        scores[word, gold[word]] = -MARGIN
    best_path(rows, weights, scores, guess)
    for tags, change in ((gold, 1), (guess, -1)):
        for word, tag in enumerate(tags):
            before = AFTER_TAG + (tags[word - 1] if word else N_TAGS)
            weights[before, tag] += change
            timed[before, tag] += change * step
            if gold[word] != guess[word]:
                for row in rows[word]:
                    weights[row, tag] += change
                    timed[row, tag] += change * step
    weights[0], timed[0] = 0, 0  # hidden features point here


def train(sentences: list[Sentence]) -> np.ndarray:
    """int8 (N_ROWS, N_TAGS): the weights, averaged over all steps."""
    texts = [sentences[start : start + SENTENCES_PER_TEXT] for start in range(0, len(sentences), SENTENCES_PER_TEXT)]
    examples = [*map(as_given, sentences), *map(as_tokenised, texts)]
    weights, timed = np.zeros((N_ROWS, N_TAGS), np.int32), np.zeros((N_ROWS, N_TAGS), np.int64)
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(EPOCHS)])
    for step, example in enumerate(order):
        rows, gold = examples[example]
        learn(rows * (random.random(rows.shape) > DROPOUT), gold, weights, timed, step)
    average = weights - timed / len(order)
    average[np.abs(average) < 1] = 0  # most weights; the file shrinks, at no cost in accuracy
    return np.rint(average * 127 / np.abs(average).max()).astype(np.int8)


def accuracy(sentences: list[Sentence]) -> float:
    return float(np.concatenate([np.equal(tagger.tag(words), tags) for _, words, tags in sentences]).mean())


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    trained = train(read_treebank(folder / "train.tsv.gz"))
    with replacing(tagger.WEIGHTS_FILE) as temporary, temporary.open("wb") as stream:
        np.savez_compressed(stream, weights=trained)
    print(f"Accuracy on the development set: {accuracy(read_treebank(folder / 'dev.tsv.gz')):.2%}")
