"""The film reviews as one long run of word numbers, which is far smaller than a table of counts."""

import functools
from collections import Counter

import numpy as np

from mlbyhand.classroom import datasets

TRAINING = 9000
FEWEST_USES = 5


class Corpus:
    """Split as in 10_naive_bayes, and with the same vocabulary."""

    def __init__(self) -> None:
        texts, self._labels = datasets.film_reviews()
        documents = [datasets.split_words(text) for text in texts]
        self.uses: tuple[Counter[str], Counter[str]] = (Counter(), Counter())
        for document, label in zip(documents[:TRAINING], self._labels.tolist(), strict=False):
            self.uses[label].update(document)
        overall = self.uses[0] + self.uses[1]
        vocabulary = sorted(word for word in overall if overall[word] >= FEWEST_USES)
        self.columns = {word: d for d, word in enumerate(vocabulary)}

        words = np.array([self.columns.get(word, -1) for words in documents for word in words])
        owners = np.repeat(np.arange(len(documents)), [len(words) for words in documents])
        self._words, self._owners = words[words >= 0], owners[words >= 0]

    def counts(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Among the first `size` reviews, how many have each verdict, and its uses of each word."""
        end, D = np.searchsorted(self._owners, size), len(self.columns)
        cells = self._labels[self._owners[:end]] * D + self._words[:end]
        return np.bincount(self._labels[:size]), np.bincount(cells, minlength=2 * D).reshape(2, D)

    def validation_error(self, weights: np.ndarray, bias: float) -> float:
        """Of the rule that says positive when the bias and the words' weights add up to over 0."""
        start = np.searchsorted(self._owners, TRAINING)
        sums = np.bincount(self._owners[start:], weights[self._words[start:]], len(self._labels))
        return float(np.mean((bias + sums > 0)[TRAINING:] != self._labels[TRAINING:]))


@functools.cache
def corpus() -> Corpus:
    return Corpus()
