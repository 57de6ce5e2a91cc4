"""Free text as one number for each output: what a linear model of its words predicts."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints

_TOKEN, _DIGIT = re.compile(r"\w+|[^\w\s]"), re.compile(r"\d")
_SLOTS = 2**20  # that words are hashed into: so many that few share one
_LONGEST = 5000  # characters of a text that are read
_FEWEST_TEXTS = 2  # a word of one training text alone could only be memorised
_MOST_TERMS = 2_000_000  # in all the texts that it learns from, past which they are a sample
_LAMBDA = 1.0  # the usual ridge penalty for TF-IDF rows of length 1


@lru_cache(maxsize=8)
def count_words(texts: tuple[str, ...]) -> Any:
    """A sparse (texts and then an empty one, slots). Hashing learns nothing from the texts."""
    from sklearn.feature_extraction import FeatureHasher

    hasher = FeatureHasher(_SLOTS, input_type="string", alternate_sign=False)
    return hasher.transform(map(_terms, (*texts, "")))


def _terms(text: str) -> list[str]:
    """Words, pairs of words, and the shapes of numbers: a price is £0.00 whatever it is."""
    words = _TOKEN.findall(text[:_LONGEST].casefold())
    shapes = [_DIGIT.sub("#", word) for word in words if _DIGIT.search(word)]
    return [*words, *shapes, *map(" ".join, pairwise(words))]


@dataclass(frozen=True, eq=False)
class WordModel:
    """Ridge regression on TF-IDF. Its vocabulary is that of the training texts."""

    vocabulary: Ints  # slots
    rarity: Floats  # (vocabulary,): the inverse document frequency
    weights: Floats  # (vocabulary, outputs)

    @classmethod
    def fit(cls, counts: Any, targets: Floats) -> "WordModel":
        """`targets` is (texts, outputs), and is centred."""
        from sklearn.linear_model import ridge_regression

        step = counts.nnz // _MOST_TERMS + 1
        counts, targets = counts[::step], targets[::step]
        slots, texts = np.unique(counts.indices, return_counts=True)
        known = texts >= _FEWEST_TEXTS
        vocabulary, rarity = slots[known], 1 + np.log(len(targets) / texts[known])
        if not known.any():
            return cls(vocabulary, rarity, np.zeros((0, targets.shape[1])))
        terms = _tf_idf(counts[:, vocabulary], rarity)
        weights = ridge_regression(terms, targets, _LAMBDA, solver="lsqr", tol=1e-3)
        return cls(vocabulary, rarity, weights.reshape(targets.shape[1], -1).T)

    def __call__(self, counts: Any) -> Floats:
        return _tf_idf(counts[:, self.vocabulary], self.rarity) @ self.weights


def _tf_idf(counts: Any, rarity: Floats) -> Any:
    """Each row has length 1, so that a long text counts for no more than a short one."""
    terms, rows = counts.copy(), np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    terms.data = (1 + np.log(terms.data)) * rarity[terms.indices]
    terms.data /= np.sqrt(np.bincount(rows, np.square(terms.data)))[rows]
    return terms
