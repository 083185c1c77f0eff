"""Lay out and draw the nested dictionaries of 01_decision_trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlbyhand.classroom.datasets import PARTIES
from mlbyhand.runtime.style import CLASS_COLOURS, CLASS_MARKERS, GREY, INK

Tree = dict[str, Any]
Route = tuple[int, ...]  # the answers that lead to a node

PALE = "#dddddd"
ANSWERS = ("no", "yes", "?")
ON_WHITE = {"fc": "white", "ec": "none", "pad": 0.8}


@dataclass(frozen=True)
class Place:
    across: float  # from 0 to 1
    examples: int


def cut_off(tree: Tree, depth: int) -> Tree:
    if depth == 0 or "feature" not in tree:
        return {"label": tree["label"]}
    return tree | {"branches": {v: cut_off(sub, depth - 1) for v, sub in tree["branches"].items()}}


def nodes_of(tree: Tree, route: Route = ()) -> dict[Route, Tree]:
    """Each node before its subtrees, and those in the order of their answers."""
    nodes = {route: tree}
    for value, subtree in sorted(tree.get("branches", {}).items()):
        nodes |= nodes_of(subtree, (*route, int(value)))
    return nodes


def leaves_of(tree: Tree) -> list[Route]:
    return [route for route, node in nodes_of(tree).items() if "feature" not in node]


def rows_reaching(nodes: dict[Route, Tree], X: np.ndarray) -> dict[Route, np.ndarray]:
    rows: dict[Route, np.ndarray] = {(): np.arange(len(X))}
    for route in list(nodes)[1:]:
        above = rows[route[:-1]]
        rows[route] = above[X[above, nodes[route[:-1]]["feature"]] == route[-1]]
    return rows


def lay_out(tree: Tree, X: np.ndarray) -> dict[Route, Place]:
    """Leaves side by side, with more room for large or high ones, and a question above its own."""
    nodes, leaves = nodes_of(tree), leaves_of(tree)
    sizes = {route: len(rows) for route, rows in rows_reaching(nodes, X).items()}
    room = np.array([4 + sizes[leaf] ** 0.5 + 32 / 2 ** len(leaf) for leaf in leaves])
    across = dict(zip(leaves, (room.cumsum() - room / 2) / room.sum(), strict=True))
    for route in reversed(nodes):
        if below := [across[(*route, int(v))] for v in nodes[route].get("branches", ())]:
            across[route] = (min(below) + max(below)) / 2
    return {route: Place(across[route], sizes[route]) for route in nodes}


def tree_axes(axes: Axes, deepest: int) -> None:
    axes.set(xlim=(-0.02, 1.02), ylim=(deepest + 0.5, -1), ylabel="questions asked", xticks=[])
    axes.set_yticks(range(0, deepest + 1, 2))
    axes.spines["bottom"].set_visible(False)
    for party, colour, marker in zip(PARTIES, CLASS_COLOURS, CLASS_MARKERS, strict=False):
        axes.plot([], [], marker, color=colour, label=f"leaf: {party}")


def draw_branches(
    axes: Axes, routes: Sequence[Route], places: dict[Route, Place], colour: str
) -> None:
    points: list[tuple[float, float]] = []
    for route in filter(None, routes):
        points += [(places[end].across, len(end)) for end in (route[:-1], route)]
        points.append((np.nan, np.nan))
    axes.plot(*np.reshape(points, (-1, 2)).T, color=colour, lw=0.9, zorder=1)


def draw_tree(axes: Axes, tree: Tree, places: dict[Route, Place], bills: Sequence[str]) -> None:
    """With the first question and its answers named. Lower down there is no room for words."""
    nodes = nodes_of(tree)
    draw_branches(axes, list(nodes), places, GREY)
    for label in range(len(PARTIES)):
        leaves = [
            r for r, node in nodes.items() if "feature" not in node and node["label"] == label
        ]
        axes.scatter(
            [places[leaf].across for leaf in leaves],
            [len(leaf) for leaf in leaves],
            [14 + 2.2 * places[leaf].examples for leaf in leaves],
            color=CLASS_COLOURS[label],
            marker=CLASS_MARKERS[label],
            linewidths=0,
            zorder=3,
        )
    if "feature" in tree:
        root = places[()].across
        style: dict[str, Any] = {"ha": "center", "va": "center", "color": INK, "size": 9}
        axes.text(root, -0.45, f"{bills[tree['feature']]}?", **style)
        for value in map(int, tree["branches"]):
            across = 0.4 * root + 0.6 * places[(value,)].across
            axes.text(across, 0.5, ANSWERS[value], bbox=ON_WHITE, zorder=2, **style)
