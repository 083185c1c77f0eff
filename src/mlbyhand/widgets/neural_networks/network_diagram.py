"""A network of two inputs, drawn with each unit as a small map of its output over the plane."""

import functools
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgb
from matplotlib.path import Path

from mlbyhand.runtime.style import BLUE, GREY, INK, ORANGE
from mlbyhand.widgets.toolkit.controls import Point

Unit = tuple[int, int]  # its layer, with 0 for the inputs, and its place in that layer

WIDTH, HEIGHT = 5.7, 5.0  # inches, which are also the diagram's coordinates
SIDE, PITCH = 0.44, 0.53
LEFT, RIGHT, MIDDLE = 0.55, 5.3, 2.55
VIVID = LinearSegmentedColormap.from_list("vivid", [BLUE, "white", ORANGE])
_OUTLINE = SIDE / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1), (np.nan, np.nan)])
_POSITIVE, _NEGATIVE = to_rgb("#c98500"), to_rgb(BLUE)
_DASHES = (5.0, 2.5)


class Maps(Artist):
    """Square maps of values from -1 to 1, painted pixel for pixel: `imshow` is far slower."""

    def __init__(
        self, axes: Axes, values: np.ndarray, centres: np.ndarray, side: float, colours: Colormap
    ) -> None:
        super().__init__()
        self._corners = axes.transData.transform(centres - side / 2).round()
        pixels = round(np.ptp(axes.transData.transform([(0, 0), (side, 0)])[:, 0]))
        stretch = _stretching(values.shape[-1], pixels)
        self._values = stretch @ np.nan_to_num(values).clip(-1, 1).astype(np.float32) @ stretch.T
        palette = np.asarray(colours(np.arange(256), bytes=True))
        self._images = palette.take((127.5 * self._values + 127.75).astype(np.uint8), axis=0)

    def mark_boundary(self) -> None:
        """Ink the pixels that have negative values on one side and none on the other."""
        negative = np.pad(self._values < 0, ((0, 0), (1, 1), (1, 1)), mode="edge")
        across = negative[:, 1:-1, 2:] != negative[:, 1:-1, :-2]
        upwards = negative[:, 2:, 1:-1] != negative[:, :-2, 1:-1]
        self._images.reshape(-1, 4)[np.flatnonzero(across | upwards), :3] = 255 * np.array(
            to_rgb(INK)
        )

    def draw(self, renderer: Any) -> None:
        context = renderer.new_gc()
        for (left, bottom), image in zip(self._corners, self._images, strict=True):
            renderer.draw_image(context, left, bottom, image)
        context.restore()


class _Connections(Artist):
    """A line for each weight. `LineCollection` would spend longer scaling dashes than drawing."""

    def __init__(self, ends: np.ndarray, weights: np.ndarray) -> None:
        super().__init__()
        self._ends, self._strengths = ends, np.tanh(np.nan_to_num(weights) / 3).tolist()

    def draw(self, renderer: Any) -> None:
        context, transform = renderer.new_gc(), self.get_transform().frozen()
        for ends, strength in zip(self._ends, self._strengths, strict=True):
            colour, dashes = (_POSITIVE, None) if strength >= 0 else (_NEGATIVE, _DASHES)
            context.set_foreground((*colour, 0.35 + 0.6 * abs(strength)), isRGBA=True)
            context.set_linewidth(0.3 + 2.4 * abs(strength))
            context.set_dashes(0, dashes)
            renderer.draw_path(context, Path(ends), transform)
        context.restore()


def label_diagram(axes: Axes) -> None:
    axes.set(xlim=(0, WIDTH), ylim=(0, HEIGHT))
    axes.set_axis_off()
    for x, heading in [(LEFT, "inputs"), ((LEFT + RIGHT) / 2, "hidden units"), (RIGHT, "output")]:
        axes.text(x, HEIGHT - 0.2, heading, ha="center", va="center")
    for (x, y), name in zip(_centres([2, 1])[0], ["x₁", "x₂"], strict=True):
        axes.text(x - 0.3, y, name, ha="right", va="center")
    axes.plot([], [], lw=2, color=_POSITIVE, label="positive weight")
    axes.plot([], [], "--", lw=2, color=_NEGATIVE, label="negative weight")
    axes.legend(ncols=2, loc="lower center", borderaxespad=0.1)


def unit_nearest(point: Point, sizes: list[int]) -> Unit:
    distances = {
        (layer, place): np.hypot(*(centre - point))
        for layer, column in enumerate(_centres(sizes))
        for place, centre in enumerate(column)
    }
    return min(distances, key=distances.__getitem__)


def draw_network(
    axes: Axes, weights: list[np.ndarray], maps: list[np.ndarray], chosen: Unit
) -> None:
    """`maps` has an array of shape (units, rows, columns) for the inputs and for each layer."""
    columns = _centres([len(layer) for layer in maps])
    _draw_connections(axes, weights, columns)
    centres = np.vstack(columns)
    tiles = Maps(axes, np.vstack(maps), centres, SIDE, VIVID)
    tiles.set_zorder(3)
    axes.add_artist(tiles)
    axes.plot(*(centres[:, None] + _OUTLINE).reshape(-1, 2).T, color=GREY, lw=0.8, zorder=4)
    ring = columns[chosen[0]][chosen[1]] + 1.06 * _OUTLINE
    axes.plot(*ring.T, color=INK, lw=2.2, zorder=5)


def _draw_connections(axes: Axes, weights: list[np.ndarray], columns: list[np.ndarray]) -> None:
    half = np.array([SIDE / 2, 0])
    ends = np.vstack(
        [
            np.stack(np.broadcast_arrays(left[:, None] + half, right - half), 2).reshape(-1, 2, 2)
            for left, right in zip(columns, columns[1:], strict=False)
        ]
    )
    axes.add_artist(_Connections(ends, np.concatenate([W.ravel() for W in weights])))


def _centres(sizes: list[int]) -> list[np.ndarray]:
    return [
        np.column_stack([np.full(n, x), MIDDLE + PITCH * ((n - 1) / 2 - np.arange(n))])
        for x, n in zip(np.linspace(LEFT, RIGHT, len(sizes)), sizes, strict=True)
    ]


@functools.cache
def _stretching(points: int, pixels: int) -> np.ndarray:
    """The matrix that interpolates linearly from evenly spaced points to pixels."""
    places = np.linspace(0, points - 1, pixels)
    return np.asarray(np.clip(1 - np.abs(places[:, None] - np.arange(points)), 0, 1), np.float32)
