"""Draw a grid world, with its values and a policy."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from mlbyhand.classroom import grid_world
from mlbyhand.classroom.grid_world import World
from mlbyhand.runtime.style import GREY, INK, ORANGE, RED
from mlbyhand.widgets.drawing.pixels import bare

_WORTH = LinearSegmentedColormap.from_list("worth", ["white", "#56a5d3"])
_FILLS = {
    grid_world.HOLE: (0.27, 0.27, 0.27, 1),
    grid_world.WALL: (0.72, 0.68, 0.62, 1),
    grid_world.GOAL: (0.62, 0.87, 0.75, 1),
}
_LABELS = {
    grid_world.START: ("start", INK),
    grid_world.GOAL: ("goal", INK),
    grid_world.HOLE: ("hole", "white"),
    grid_world.WALL: ("wall", INK),
}
_ARROWHEADS = "<v>^"


def grid_axes(axes: Axes, world: World, title: str = "") -> None:
    bare(axes, len(world[0]), len(world), title)


def centres(world: World, states: Any) -> np.ndarray:
    """The x and y of each state's centre, a row for each."""
    rows, columns = np.divmod(states, len(world[0]))
    return np.asarray(np.column_stack([columns, rows]) + 0.5)


def state_at(world: World, point: tuple[float, float]) -> int:
    column, row = np.clip(np.floor(point), 0, [len(world[0]) - 1, len(world) - 1])
    return int(row * len(world[0]) + column)


def draw_squares(axes: Axes, world: World, shading: Any = 0.0) -> None:
    """`shading` runs from 0, white, to 1, blue."""
    letters = grid_world.squares(world)
    colours = _WORTH(np.broadcast_to(np.asarray(shading, float), letters.shape))
    for letter, fill in _FILLS.items():
        colours[letters == letter] = fill
    axes.pcolormesh(colours.reshape(len(world), -1, 4), edgecolors=GREY, lw=0.6, clip_on=False)
    coins = centres(world, np.flatnonzero(letters == grid_world.COIN))
    axes.plot(*coins.T, "o", ms=22, mfc=ORANGE, mec=INK, mew=0.8)
    for state in np.flatnonzero(np.isin(letters, list(_LABELS))):
        (x, y), (label, colour) = centres(world, state)[0], _LABELS[letters[state]]
        axes.text(x, y - 0.44, label, color=colour, size=8, ha="center", va="top", zorder=6)


def draw_policy(axes: Axes, world: World, policy: np.ndarray, where: Any = True) -> None:
    shown = grid_world.is_walkable(world) & where
    for action, arrowhead in enumerate(_ARROWHEADS):
        places = centres(world, np.flatnonzero(shown & (policy == action)))
        stems = places[:, None] + np.outer([0, 0.2, np.nan], _behind(action))
        axes.plot(*stems.reshape(-1, 2).T, color=INK, lw=2, zorder=5)
        axes.plot(*places.T, arrowhead, color=INK, ms=8, zorder=5)


def draw_numbers(axes: Axes, world: World, values: np.ndarray, where: Any = True) -> None:
    states = np.flatnonzero(grid_world.is_walkable(world) & where)
    for (x, y), value in zip(centres(world, states), values[states], strict=True):
        axes.text(x, y + 0.43, f"{value:.3f}", color=INK, size=9, ha="center")


def draw_route(axes: Axes, world: World, route: list[int]) -> None:
    axes.plot(*centres(world, route).T, color=RED, lw=5, alpha=0.55, zorder=3)


def draw_solution(axes: Axes, world: World, policy: Any, values: Any, title: str) -> None:
    """A whole still picture: an arrow and a value in each square."""
    values = np.asarray(values)
    draw_squares(axes, world, values / max(1, values.max()))
    draw_policy(axes, world, np.asarray(policy))
    draw_numbers(axes, world, values)
    grid_axes(axes, world, title)


def _behind(action: int) -> tuple[int, int]:
    return ((1, 0), (0, -1), (-1, 0), (0, 1))[action]
