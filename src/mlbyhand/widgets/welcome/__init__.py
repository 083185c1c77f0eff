"""Widgets for 00_welcome."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from mlbyhand.classroom import datasets
from mlbyhand.runtime.style import BLUE, CLASS_COLOURS, GREEN, GREY, INK, ORANGE
from mlbyhand.widgets.drawing.penguin_plot import BILL, draw_bills
from mlbyhand.widgets.toolkit import Answer, Board, widget
from mlbyhand.widgets.toolkit.marks import draw_handle, draw_rings
from mlbyhand.widgets.toolkit.regions import decision_regions, draw_regions
from mlbyhand.widgets.welcome.progress_map import course_map

__all__ = ["broadcasting", "course_map", "prototypes", "rule_by_hand"]

SHAPES = {str(shape): shape for shape in [(), (3,), (4,), (1, 4), (3, 1), (4, 1), (3, 4), (4, 3)]}


@widget("Penguins by bill length and depth. A draggable star divides the plot into three boxes.")
def rule_by_hand(board: Board) -> None:
    (axes,) = board.axes(8.5, height=3.9)
    X, y = datasets.penguins(*BILL)
    draw_bills(axes, X, y)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    star = board.handle(axes, 48, 19)

    @board.frame
    def draw() -> str:
        length, depth = star.value
        boxes = [
            (left, length, bottom, top),
            (length, right, depth, top),
            (length, right, bottom, depth),
        ]
        for (x0, x1, y0, y1), colour in zip(boxes, CLASS_COLOURS, strict=True):
            axes.add_artist(Rectangle((x0, y0), x1 - x0, y1 - y0, fc=colour, alpha=0.2))
        wrong = X[y != np.where(X[:, 0] < length, 0, np.where(X[:, 1] > depth, 1, 2))]
        draw_rings(axes, wrong)
        draw_handle(axes, star.value)
        return (
            f"Adelie if shorter than {length:.1f} mm; otherwise Chinstrap if deeper than "
            f"{depth:.1f} mm; otherwise Gentoo. Mistakes (ringed): {len(wrong)} of {len(y)}."
        )


@widget("Two arrays as grids of numbers, with the copies that broadcasting makes, and their sum.")
def broadcasting(board: Board) -> None:
    panels = board.axes(2.8, 2.8, 2.8, height=2.9)
    for axes in panels:
        axes.set(xlim=(-0.1, 4.1), ylim=(4.1, -0.9), aspect="equal")
        axes.set_axis_off()
    shape_a = board.choice("shape of a", list(SHAPES), "(3, 4)")
    shape_b = board.choice("shape of b", list(SHAPES), "(4,)")

    @board.frame
    def draw() -> str:
        a, b = 10 * _counting(SHAPES[shape_a.value]), _counting(SHAPES[shape_b.value])
        try:
            total = a + b
        except ValueError:
            _draw_grid(panels[0], "a", a, a.shape, BLUE)
            _draw_grid(panels[1], "b", b, b.shape, ORANGE)
            panels[2].text(2, 1.5, "ValueError", ha="center", size="large")
            sizes = zip(a.shape[::-1], b.shape[::-1], strict=False)
            one, other = next(pair for pair in sizes if 1 not in pair and pair[0] != pair[1])
            return f"Aligned at the right, {one} meets {other}. They differ, and neither is 1."
        _draw_grid(panels[0], "a", a, total.shape, BLUE)
        _draw_grid(panels[1], "b", b, total.shape, ORANGE)
        _draw_grid(panels[2], "a + b", total, total.shape, GREEN)
        return f"{a.shape} with {b.shape} gives {total.shape}. Dashed cells are repeats."


@widget("Penguins with three draggable prototypes, and the region that is nearest to each.")
def prototypes(board: Board, nearest_prototype: Answer, error_rate: Answer) -> None:
    (axes,) = board.axes(8.5, height=3.9)
    X, y = datasets.penguins(*BILL)
    draw_bills(axes, X, y)
    stars = [board.handle(axes, *start) for start in [(35, 15), (46, 21), (54, 14)]]

    @board.gradual
    def regions(*places: tuple[float, float]) -> Iterator[np.ndarray]:
        return decision_regions(lambda grid: nearest_prototype(grid, np.array(places)), axes, X, y)

    @board.frame
    def draw() -> str:
        places = [star.value for star in stars]
        draw_regions(axes, regions(*places))
        predicted = np.asarray(nearest_prototype(X, np.array(places)))
        draw_rings(axes, X[predicted != y])
        for place, colour in zip(places, CLASS_COLOURS, strict=True):
            draw_handle(axes, place, colour)
        return board.diagnosis(
            f"Error rate: {error_rate(y, predicted):.3f}.", "Drag the stars to lower it."
        )


def _counting(shape: tuple[int, ...]) -> np.ndarray:
    return np.asarray(np.arange(1, np.prod(shape, dtype=int) + 1).reshape(shape))


def _draw_grid(
    axes: Axes, name: str, array: np.ndarray, shape: tuple[int, ...], colour: str
) -> None:
    array = np.asarray(array)
    rows, columns = np.atleast_2d(array).shape
    axes.text(0, -0.35, f"{name}, shape {array.shape}", size="large")
    for (row, column), value in np.ndenumerate(np.atleast_2d(np.broadcast_to(array, shape))):
        real = row < rows and column < columns
        fill, edge = (colour, 0.35 if real else 0.08), INK if real else GREY
        corner = column + 0.04, row + 0.04
        axes.add_artist(Rectangle(corner, 0.92, 0.92, fc=fill, ec=edge, ls="-" if real else "--"))
        axes.text(column + 0.5, row + 0.5, str(value), ha="center", va="center", color=edge)
