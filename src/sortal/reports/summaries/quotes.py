"""A few texts for each category: typical of it, and unlike each other."""

from typing import NamedTuple

import numpy as np
import polars as pl

from sortal.reports.summaries.coding import SENTIMENTS
from sortal.reports.summaries.sheet import SortedSheet

_QUOTES, _CANDIDATES = 3, 120
_SHORTEST, _LONGEST = 30, 300  # characters of a text that reads well as a quote
_SAME = 0.85  # the cosine from which two texts say the same


class Quotation(NamedTuple):
    row: int  # a place in the table
    text: str
    sentiment: str


def typical_quotes(sheet: SortedSheet) -> dict[str, list[Quotation]]:
    """For each category that some row names, in the summary's order."""
    if sheet.texts is None:
        return {}
    coding = sheet.coding
    confidence = np.ones(len(sheet.texts)) if sheet.confidence is None else sheet.confidence
    places = {name: place for place, name in enumerate(coding.categories)}
    named = [(answer, places[name], len(names)) for answer, names in enumerate(coding.named) for name in names]
    codes = pl.DataFrame(named, ["answer", "category", "codes"], orient="row").join(
        coding.holds, ["answer", "category"]
    )
    rows = pl.DataFrame(
        {
            "answer": coding.answers.astype(np.int64),
            "length": sheet.texts.str.len_chars(),
            "sureness": np.where(sheet.is_labelled, 1, confidence),
            "luck": np.random.default_rng(0).random(len(confidence)),
        }
    )
    # The surer half of a category is safe to quote. Only its very surest would all repeat its name.
    is_sure = pl.col("sureness") >= pl.col("sureness").median().over("category")
    merit = 4 * is_sure + 2 * (pl.col("codes") == 1) + pl.col("length").is_between(_SHORTEST, _LONGEST)
    pool = rows.with_row_index("row").filter(pl.col("length") > 0).join(codes, "answer").with_columns(merit=merit)
    best = pl.col("row", "merit", "sentiment").top_k_by(pl.col("merit") + pl.col("luck"), _CANDIDATES)
    quotes = {}
    for category, found, merits, feelings in pool.group_by("category").agg(best).sort("category").iter_rows():
        if coding.is_theme[category]:
            texts = sheet.texts.gather(found).to_list()
            quotes[coding.categories[category]] = [
                Quotation(found[at], texts[at], (*SENTIMENTS, "")[feelings[at]])
                for at in _typical_and_varied(texts, np.array(merits))
            ]
    return quotes


def _typical_and_varied(texts: list[str], merits: np.ndarray) -> list[int]:
    """Each pick is the text that does most to give the others something like themselves (facility location)."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    # Runs of letters serve in every language, with spaces between its words or not.
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True)
    rows = vectors.fit_transform([f"{text[: 2 * _LONGEST]} ." for text in texts])
    likeness = (rows @ rows.T).toarray()
    covered, is_free, picks = np.zeros(len(texts)), np.ones(len(texts), bool), list[int]()
    while len(picks) < _QUOTES and is_free.any():
        gains = (likeness - covered).clip(0).mean(1)
        picks.append(int(np.where(is_free, merits + gains, -1).argmax()))
        covered = np.maximum(covered, likeness[picks[-1]])
        is_free &= likeness[picks[-1]] < _SAME
    return picks
