"""Save what a default encoder makes of the library: each category's names and examples, and a model of tone.

./run python -m training.read_library english
"""

import argparse

import numpy as np
from sklearn.linear_model import LogisticRegression

from sortal.inference.prediction import SENTIMENTS
from sortal.matrices import to_bytes
from sortal.storage import save_arrays
from sortal.text.strings import Strings
from sortal.vectors.defaults import DIFFERENCES, open_english, open_multilingual
from training.library import codebooks

TONES = SENTIMENTS[:3]
EXAMPLES = 8  # of each category; more hardly move their mean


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

    toned = [entry for entry in entries if entry.names[0].lower() in TONES]
    tones = [TONES.index(entry.names[0].lower()) for entry in toned for _ in entry.examples]
    vectors = encoder.encode([text for entry in toned for text in entry.examples])
    regression = LogisticRegression(C=1).fit(vectors, tones)
    kept = entries if name == "english" else []  # a second set of them would double what is committed
    arrays = {
        **Strings.of(entry.names[0] for entry in kept).to_arrays("names"),
        "keys": means([entry.names[:2] for entry in kept]),
        "centres": means([entry.examples[:EXAMPLES] for entry in kept]),
        "tones": np.vstack([regression.coef_.T, regression.intercept_]).astype(np.float32),
    }
    save_arrays(DIFFERENCES / f"{name}-library.safetensors", arrays)


if __name__ == "__main__":
    main()
