"""The playground's training runs, which go only as far as they have been asked to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np

from mlbyhand.classroom.gradients import value_and_grad

Layers = list[tuple[np.ndarray, np.ndarray]]
Examples = tuple[np.ndarray, np.ndarray]
Forward = Callable[[np.ndarray, Layers], np.ndarray]

STEPS_AN_EPOCH = 4


@dataclass(frozen=True)
class Snapshot:
    """The network after a whole number of epochs. Pairs are (training, validation)."""

    layers: Layers
    losses: tuple[float, ...]
    errors: tuple[float, ...]


def random_layers(sizes: list[int], rng: np.random.Generator) -> Layers:
    """The first layer is the boldest, so that its lines begin spread over the map."""
    spreads = [(1.4, 0.7)] + [(0.45, 0.1)] * len(sizes)
    return [
        (rng.normal(0, of_weights, (inputs, outputs)), rng.normal(0, of_biases, outputs))
        for inputs, outputs, (of_weights, of_biases) in zip(sizes, sizes[1:], spreads, strict=False)
    ]


class Run:
    """SGD on the logistic loss, with a snapshot after every epoch."""

    def __init__(
        self, forward: Forward, layers: Layers, training: Examples, validation: Examples, lr: float
    ) -> None:
        self._forward, self._sets, self._lr = forward, (training, validation), lr
        self._snapshots = [self._snapshot(layers)]
        self._steps = self._descend(layers)

    def up_to(self, epoch: int) -> Iterator[list[Snapshot]]:
        """Ever longer histories, one for each step that is still to take, and then the whole."""
        while len(self._snapshots) <= epoch:
            yield self._snapshots[:]
            next(self._steps)
        yield self._snapshots[: epoch + 1]

    def _descend(self, layers: Layers) -> Iterator[None]:
        (X, y), rng = self._sets[0], np.random.default_rng(0)
        slope = value_and_grad(lambda layers, X, y: _mean_loss(self._scores(X, layers), y))
        while True:
            for rows in np.array_split(rng.permutation(len(y)), STEPS_AN_EPOCH):
                _, gradients = slope(layers, X[rows], y[rows])
                layers = [
                    (W - self._lr * of_W, b - self._lr * of_b)
                    for (W, b), (of_W, of_b) in zip(layers, gradients, strict=True)
                ]
                yield
            self._snapshots.append(self._snapshot(layers))

    def _scores(self, X: np.ndarray, layers: Layers) -> np.ndarray:
        scores: np.ndarray = anp.reshape(self._forward(X, layers), len(X))
        return scores

    def _snapshot(self, layers: Layers) -> Snapshot:
        scored = [(self._scores(X, layers), y) for X, y in self._sets]
        losses = tuple(float(_mean_loss(scores, y)) for scores, y in scored)
        errors = tuple(float(np.mean((scores >= 0) != y)) for scores, y in scored)
        return Snapshot(layers, losses, errors)


def _mean_loss(scores: np.ndarray, y: np.ndarray) -> float:
    loss: float = anp.sum(anp.logaddexp(0, (1 - 2 * y) * scores)) / len(y)
    return loss
