"""A number for each character of a text, drawn as a line above the characters, row by row."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from mlbyhand.runtime.style import BLUE, GREY, INK, ORANGE

ROW_LENGTH = 70
_ROW_HEIGHT, _BASELINE = 3.4, -1.6
_LETTER_SIZE = (1.62, 0.52)  # of the font's square, in characters across and in state upwards


def set_up_rows(axes: Axes, rows: int, ylabel: str) -> None:
    middles = -_ROW_HEIGHT * np.arange(rows)
    axes.set(xlim=(-0.5, ROW_LENGTH + 0.5), ylim=(middles[-1] - 1.9, 1.2), ylabel=ylabel)
    axes.set(xticks=[], xlabel="the character just read (quotations are shaded)", frame_on=False)
    axes.set_yticks(np.add.outer(middles, [-1, 0, 1]).ravel(), ["−1", "0", "1"] * rows)
    axes.hlines(middles, 0, ROW_LENGTH, color=GREY, lw=0.6)


def inside_quotation(text: str) -> np.ndarray:
    """For each character, whether a quotation is open after it. A paragraph's end closes one."""
    inside = [False]
    for character in text:
        inside.append(character != "¶" and inside[-1] != (character in '"“”'))
    return np.array(inside[1:], bool)


def draw_text(axes: Axes, text: str) -> None:
    """As one patch of outlines, which is quicker than text and keeps each letter in its place."""
    corners = _corners(len(text))
    letters = [(_outline(c), at) for c, at in zip(text, corners, strict=True) if c != " "]
    outlines = [Path(np.add(p.vertices, at), p.codes) for p, at in letters]
    axes.add_artist(PathPatch(Path.make_compound_path(*outlines), fc=INK, lw=0))
    boxes = corners[inside_quotation(text), None] + [(0, -1), (1, -1), (1, 1), (0, 1)]
    shading = Path.make_compound_path_from_polys(boxes)
    axes.add_artist(PathPatch(shading, fc=ORANGE, alpha=0.2, lw=0, zorder=0))


def draw_trace(axes: Axes, values: np.ndarray) -> None:
    points = _corners(len(values)) + np.column_stack([np.full(len(values), 0.5), values])
    broken = np.insert(points, range(ROW_LENGTH, len(points), ROW_LENGTH), np.nan, axis=0)
    axes.plot(*broken.T, ".-", color=BLUE, lw=1.5, ms=4)


def _corners(length: int) -> np.ndarray:
    rows, columns = np.divmod(np.arange(length), ROW_LENGTH)
    return np.column_stack([columns, -_ROW_HEIGHT * rows])


@cache
def letter_outline(character: str) -> Path:
    """In a monospaced font of size 1."""
    return TextPath((0, 0), character, size=1, prop=FontProperties("DejaVu Sans Mono"))


@cache
def _outline(character: str) -> Path:
    letter = letter_outline(character)
    return Path(np.multiply(letter.vertices, _LETTER_SIZE) + (0, _BASELINE), letter.codes)
