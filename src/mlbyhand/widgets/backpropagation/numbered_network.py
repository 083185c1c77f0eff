"""A diagram of a network so small that every number can be written on it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlbyhand.runtime.style import GREY, INK

Layers = list[tuple[np.ndarray, np.ndarray]]
_BACKING = {"fc": "white", "ec": "none", "pad": 1.2}


def copy_layers(layers: Any) -> Layers:
    """As fresh arrays, since a student's function may return lists, or change what it is given."""
    return [(np.array(W), np.array(b)) for W, b in layers]


def figures(value: float, places: int = 2) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


class NumberedNetwork:
    """Column 0 holds the inputs. Layer l's weights run from column l - 1 to column l."""

    def __init__(self, axes: Axes, layers: Layers, names: Sequence[Sequence[str]]) -> None:
        self._axes, self._names = axes, names
        axes.set(xlim=(-0.25, len(layers) + 0.35), ylim=(-1.85, 1.85))
        axes.set_axis_off()
        for layer, (W, b) in enumerate(layers, start=1):
            self.draw_links(layer, np.ndindex(W.shape), GREY, 1)
            for (i, j), weight in np.ndenumerate(W):
                self.write_on_link(layer, i, j, 0.3, figures(weight), animated=True)
            for j, bias in enumerate(b):
                self.write_at_unit(layer, j, -0.47, f"bias {figures(bias)}", size=9)
        for column, units in enumerate(names):
            self.draw_units(column, range(len(units)), INK, 1)
            for unit, name in enumerate(units):
                self.write_at_unit(column, unit, 0.45, name, weight="bold")

    def draw_links(
        self, layer: int, links: Iterable[tuple[int, ...]], colour: str, width: float
    ) -> None:
        points = [
            point
            for i, j in links
            for point in (self._along(layer, i, j, 0), self._along(layer, i, j, 1), [np.nan] * 2)
        ]
        self._axes.plot(*np.array(points).T, color=colour, lw=width, zorder=1)

    def draw_units(self, column: int, units: Iterable[int], colour: str, width: float) -> None:
        places = np.transpose([self._place(column, unit) for unit in units])
        self._axes.plot(*places, "o", ms=38, mfc="white", mec=colour, mew=width, zorder=2)

    def draw_values(self, column: int, values: np.ndarray) -> None:
        """Also draws the units afresh, over the ends of any links that a frame has painted."""
        self.draw_units(column, range(len(values)), INK, 1)
        for unit, value in enumerate(values):
            self.write_at_unit(column, unit, 0, figures(value))

    def write_at_unit(self, column: int, unit: int, rise: float, text: str, **style: Any) -> None:
        x, y = self._place(column, unit)
        self._axes.text(x, y + rise, text, ha="center", va="center", **style)

    def write_on_link(
        self, layer: int, i: int, j: int, share: float, text: str, **style: Any
    ) -> None:
        x, y = self._along(layer, i, j, share)
        style.setdefault("bbox", _BACKING)
        self._axes.text(x, y, text, ha="center", va="center", size=9.5, **style)

    def _place(self, column: int, unit: int) -> np.ndarray:
        return np.array([column, len(self._names[column]) - 1 - 2 * unit])

    def _along(self, layer: int, i: int, j: int, share: float) -> np.ndarray:
        start, end = self._place(layer - 1, i), self._place(layer, j)
        return np.asarray(start + share * (end - start))
