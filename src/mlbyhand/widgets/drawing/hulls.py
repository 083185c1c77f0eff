"""Convex hulls of a few points in the plane, and the line that best keeps two of them apart."""

import numpy as np


def outline(points: np.ndarray) -> np.ndarray:
    """The corners of the convex hull, in order, with the first repeated at the end."""
    ordered = [complex(x, y) for x, y in sorted(points.tolist())]
    corners = _left_turns(ordered)[:-1] + _left_turns(ordered[::-1])
    return np.column_stack([np.real(corners), np.imag(corners)])


def widest_separator(below: np.ndarray, above: np.ndarray) -> tuple[np.ndarray, float] | None:
    """(w, b) for the line down the middle of the widest gap, or None if the hulls meet."""
    # The shortest way between two hulls joins two corners, or meets an edge at a right angle.
    points = np.vstack([below, above])
    joins = (points[:, None] - points).reshape(-1, 2)
    joins = joins[joins.any(axis=1)]
    normals = np.vstack([joins, joins[:, ::-1] * [1, -1]])
    normals = normals / np.hypot(*normals.T)[:, None]
    floors, ceilings = (below @ normals.T).max(axis=0), (above @ normals.T).min(axis=0)
    best = np.argmax(ceilings - floors)
    if ceilings[best] - floors[best] < 1e-9:
        return None
    return normals[best], -float(floors[best] + ceilings[best]) / 2


def _left_turns(points: list[complex]) -> list[complex]:
    """Half of the hull, by Andrew's monotone chain."""
    chain: list[complex] = []
    for point in points:
        while (
            len(chain) > 1 and ((chain[-1] - chain[-2]).conjugate() * (point - chain[-1])).imag <= 0
        ):
            chain.pop()
        chain.append(point)
    return chain
