"""Decision regions, found by asking a classifier mostly about points near its boundary."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from mlbyhand.runtime.style import CLASS_COLOURS, INK, LEANING

_BATCH = 300  # points a call: few enough for a double loop in Python


def decision_regions(
    predict: Callable[[np.ndarray], Any],
    axes: Axes,
    X: np.ndarray,
    y: np.ndarray,
    coarsest: tuple[int, int] = (13, 21),
    halvings: int = 4,
) -> Iterator[np.ndarray]:
    """Ever finer lattices of labels over `axes`. X and y show where small islands may lie.

    `coarsest` gives the first lattice's rows and columns.
    """
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    origin, size = np.array([left, bottom]), np.array([right - left, top - bottom])

    def labels_at(places: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        points = origin + size * places[:, ::-1] / (np.array(shape[::-1]) - 1)
        return np.asarray(predict(points)).astype(int).reshape(len(points))

    everywhere = np.argwhere(np.ones(coarsest))
    labels = labels_at(everywhere, coarsest).reshape(coarsest)
    for _ in range(halvings):
        yield labels
        doubtful = _doubtful_cells(labels, (X - origin) / size, y)
        finer = labels.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
        places = _new_points_of(doubtful)
        for start in range(0, len(places), _BATCH):
            batch = places[start : start + _BATCH]
            finer[tuple(batch.T)] = labels_at(batch, finer.shape)
            yield labels
        labels = finer
    yield labels


def draw_regions(axes: Axes, labels: np.ndarray) -> None:
    """As one thin box for each run of a label along a row, which is far quicker than contours."""
    last_place = np.array(labels.shape[::-1]) - 1
    for label, colour in enumerate(CLASS_COLOURS):
        inside = np.pad(labels == label, ((0, 0), (1, 1)))
        rows, columns = np.nonzero(inside[:, 1:] != inside[:, :-1])
        top, left, right = rows[::2] + 1, columns[::2], columns[1::2]
        corners = np.array([(left, top - 1), (right, top - 1), (right, top), (left, top)])
        boxes = Path.make_compound_path_from_polys((corners.transpose(2, 0, 1) - 0.5) / last_place)
        axes.add_artist(
            PathPatch(
                boxes, fc=colour, alpha=0.2, lw=0, aa=False, zorder=0, transform=axes.transAxes
            )
        )


def lattice(axes: Axes, rows: int = 45, columns: int = 60) -> np.ndarray:
    """Points that cover `axes`, with shape (rows, columns, 2)."""
    xs, ys = np.linspace(*axes.get_xlim(), columns), np.linspace(*axes.get_ylim(), rows)
    return np.stack(np.meshgrid(xs, ys), axis=-1)


def draw_leaning(axes: Axes, points: np.ndarray, leaning: Any, boundary: bool = True) -> None:
    """Shade a lattice from class 0's colour, at -1, through white to class 1's, at +1.

    The shading is opaque, so draw the examples with `on_top`.
    """
    xs, ys = points[..., 0], points[..., 1]
    heights = np.clip(np.nan_to_num(np.reshape(leaning, xs.shape)), -0.999, 0.999)
    axes.contourf(xs, ys, heights, np.linspace(-1, 1, 11), cmap=LEANING, zorder=0)
    if boundary and heights.min() < 0 < heights.max():
        axes.contour(xs, ys, heights, [0], colors=INK, linewidths=1.4, zorder=1)


def _doubtful_cells(labels: np.ndarray, fractions: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Cells whose corners disagree with each other, or with an example inside."""
    corner = labels[:-1, :-1]
    doubtful = (
        (corner != labels[1:, :-1]) | (corner != labels[:-1, 1:]) | (corner != labels[1:, 1:])
    )
    last = np.array(corner.shape) - 1
    rows, columns = np.clip((fractions[:, ::-1] * corner.shape).astype(int), 0, last).T
    misfits = corner[rows, columns] != y
    doubtful[rows[misfits], columns[misfits]] = True
    return np.asarray(doubtful)


def _new_points_of(cells: np.ndarray) -> np.ndarray:
    """The centres and edge midpoints of these cells, as places on the next lattice."""
    wanted = np.zeros((2 * cells.shape[0] + 1, 2 * cells.shape[1] + 1), dtype=bool)
    centre_rows, centre_columns = 2 * np.argwhere(cells).T + 1
    for down, across in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)):
        wanted[centre_rows + down, centre_columns + across] = True
    return np.argwhere(wanted)
