"""Draw arrays as pictures, cheaply enough for a frame."""

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap

from mlbyhand.runtime.style import BLUE, RED

SIGNED = LinearSegmentedColormap.from_list("signed", [BLUE, "white", RED])


def bare(axes: Axes, width: float, height: float, title: str = "") -> None:
    """Square pixels, counted from the top left, with no ticks or frame."""
    axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal", title=title)
    axes.set_axis_off()


def shades(values: np.ndarray, colours: str | Colormap, low: float, high: float) -> np.ndarray:
    """Red, green, blue and opacity, as bytes on a new last axis."""
    scale = matplotlib.colormaps.get_cmap(colours)
    return np.asarray(scale((values - low) / (high - low), bytes=True))


def draw_pixels(axes: Axes, picture: np.ndarray) -> None:
    height, width = picture.shape[:2]
    axes.imshow(picture, extent=(0, width, height, 0), interpolation="nearest")
