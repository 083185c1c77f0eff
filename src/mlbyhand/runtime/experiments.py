"""Run an experiment and show the figures that it draws."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np

from mlbyhand.runtime.output import show_figure

Experiment = Callable[[np.random.Generator], None]


def run_experiment(experiment: Experiment, alt: str, seed: int) -> None:
    earlier = set(plt.get_fignums())
    experiment(np.random.default_rng(seed))
    for number in sorted(set(plt.get_fignums()) - earlier):
        show_figure(plt.figure(number), alt)
        plt.close(number)
