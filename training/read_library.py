"""Save what a default encoder makes of the library: each category's names and examples, and a model of tone.

./run python -m training.read_library english
"""

import argparse
import random

import numpy as np
from sklearn.linear_model import LogisticRegression

from sortal.inference.prediction import NEGATIVE, POSITIVE, SENTIMENTS
from sortal.matrices import to_bytes
from sortal.storage import save_arrays
from sortal.text.strings import Strings
from sortal.vectors.defaults import DIFFERENCES, open_english, open_multilingual
from training.library import Entry, codebooks

TONES = {name: place for place, name in enumerate(SENTIMENTS[:3])}
TONES |= dict.fromkeys(["praise", "compliment", "satisfied"], POSITIVE)
TONES |= dict.fromkeys(["complaint", "dissatisfied"], NEGATIVE)
# The library's toned texts cover few subjects, so each of many subjects is also put in each tone.
FRAMES = [
    "{} is great|I love the {}|really good {}|{} works well for me|no complaints about {}|very happy with the {}|"
    "{} has been excellent|can't fault the {}",
    "{} is terrible|I hate the {}|poor {}|{} doesn't work for me|not enough {}|unhappy with the {}|"
    "{} is always a problem|the {} is late",
    "{} is on the second floor|a question about {}|we discussed {} on Monday|the {} is listed in the handbook|"
    "{} starts at nine|see the page on {}|how does {} work?|they sent the details of the {}",
]
SUBJECTS = 600
EXAMPLES = 8  # of each category; more hardly move their mean


def toned_texts(entries: list[Entry]) -> tuple[list[str], list[int]]:
    names, draw = [entry.names[0].lower() for entry in entries], random.Random(0)
    pairs = [
        (text, TONES[name]) for name, e in zip(names, entries, strict=True) if name in TONES for text in e.examples
    ]
    for subject in draw.sample(sorted(set(names) - set(TONES)), SUBJECTS):
        pairs += [(draw.choice(frames.split("|")).format(subject), tone) for tone, frames in enumerate(FRAMES)]
    return [text for text, _ in pairs], [tone for _, tone in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", choices=["english", "multilingual"])
    name = parser.parse_args().encoder
    encoder = open_english() if name == "english" else open_multilingual()
    entries = [entry for book in codebooks() for entry in book if not entry.is_catch_all]

    def means(groups: list[list[str]]) -> np.ndarray:
        vectors = iter(encoder.encode([text for group in groups for text in group], remember=False))
        rows = [np.mean([next(vectors) for _ in group], 0) for group in groups]
        return to_bytes(np.array(rows, np.float32).reshape(len(groups), encoder.width))[0]

    texts, tones = toned_texts(entries)
    regression = LogisticRegression(class_weight="balanced").fit(encoder.encode(texts), tones)
    kept: dict[tuple[str, ...], list[str]] = {}  # categories with the same names share a row
    for entry in entries if name == "english" else []:  # a second set of them would double what is committed
        kept.setdefault(tuple(entry.names[:2]), []).extend(entry.examples[:EXAMPLES])
    arrays = {
        **Strings.of(names[0] for names in kept).to_arrays("names"),
        "keys": means(list(map(list, kept))),
        "centres": means(list(kept.values())),
        "tones": np.vstack([regression.coef_.T, regression.intercept_]).astype(np.float32),
    }
    save_arrays(DIFFERENCES / f"{name}-library.safetensors", arrays)


if __name__ == "__main__":
    main()
