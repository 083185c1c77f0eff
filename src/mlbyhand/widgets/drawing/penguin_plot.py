"""The plot of penguins' bills that several lessons begin from."""

import numpy as np
from matplotlib.axes import Axes

from mlbyhand.classroom.datasets import SPECIES
from mlbyhand.widgets.toolkit.marks import draw_classes

BILL = ("bill_length_mm", "bill_depth_mm")


def draw_bills(
    axes: Axes, X: np.ndarray, y: np.ndarray, depths: tuple[float, float] = (11.5, 23)
) -> None:
    """On equal scales, so that what looks nearest is nearest."""
    draw_classes(axes, X, y, SPECIES)
    axes.set(xlim=(31, 61), ylim=depths, aspect="equal")
    axes.set(xlabel="bill length (mm)", ylabel="bill depth (mm)")
