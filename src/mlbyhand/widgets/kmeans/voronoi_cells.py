"""The parts into which some sites divide a plot, each lying on its own side of every bisector."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path

from mlbyhand.runtime.style import INK


def territories(axes: Axes, sites: np.ndarray) -> list[np.ndarray]:
    """For each site, the corners of its polygon, with the first repeated at the end."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    whole = np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])
    polygons = []
    for site in sites:
        polygon = whole
        for rival in sites:
            polygon = _cut(polygon, (polygon - (site + rival) / 2) @ (rival - site))
        polygons.append(polygon)
    return polygons


def owners(polygons: list[np.ndarray], points: np.ndarray) -> np.ndarray:
    """The number of the first polygon that holds each point."""
    return np.asarray(np.argmax([Path(p).contains_points(points) for p in polygons], axis=0))


def draw_borders(axes: Axes, polygons: list[np.ndarray]) -> None:
    line = np.vstack([part for polygon in polygons for part in (polygon, [[np.nan, np.nan]])])
    axes.plot(*line.T, color=INK, lw=0.7)


def _cut(polygon: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The part of a convex polygon where a linear function, given at its corners, is at most 0."""
    kept = []
    for i in range(len(polygon) - 1):
        here, there = heights[i : i + 2]
        if here <= 0:
            kept.append(polygon[i])
        if here * there < 0:
            kept.append(polygon[i] + here / (here - there) * (polygon[i + 1] - polygon[i]))
    return np.reshape(kept + kept[:1], (-1, 2))
