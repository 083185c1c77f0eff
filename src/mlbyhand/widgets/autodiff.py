"""Widgets for 14_autodiff."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mlbyhand.classroom.computation_graph import graph_from_arrows
from mlbyhand.runtime.style import BLUE, GREEN, GREY, INK, ORANGE, RED
from mlbyhand.widgets.toolkit import Answer, Board, widget
from mlbyhand.widgets.toolkit.marks import draw_arrow, log_x_axis, log_y_axis

STEP_SIZES = [10 ** (-half / 2) for half in range(35)]
PRECISIONS: dict[str, Any] = {"64 bits": np.float64, "32 bits": np.float32}

# Each node's label, place and true gradient; then each arrow's parent, child and local derivative.
NODES = {
    "x": ("x = 3", (0.8, 2.9), 36),
    "y": ("y = 2", (0.8, 0.9), 45),
    "u": ("u = xy = 6", (3.6, 0.9), 15),
    "v": ("v = u + x = 9", (5.8, 2.9), 6),
    "ℓ": ("ℓ = uv = 54", (8.2, 0.9), 1),
}
ARROWS = [("x", "u", 2), ("y", "u", 3), ("u", "v", 1), ("x", "v", 1), ("u", "ℓ", 9), ("v", "ℓ", 6)]
HALF_BOX = np.array([0.72, 0.36])

INPUT_COUNTS = [1, 2, 4, 8, 16, 32]
METHODS = {
    "central differences": ("s-", ORANGE, 9),
    "forward mode": ("^--", GREEN, 6),
    "reverse mode": ("o-", BLUE, 6),
}


@widget(
    "Left: a close-up of exp as a computer holds it, and the chord that estimates its slope. "
    "Right: the estimate's error against the step."
)
def shrinking_step(board: Board) -> None:
    close_up, errors = board.axes(4.2, 4.8, height=3.5)
    along = np.linspace(-0.3, 1.3, 400)
    close_up.plot(along, along, ":", color=GREY, label="true slope")
    close_up.plot([], [], color=BLUE, label="computed f")
    close_up.plot([], [], "o--", color=RED, label="estimate")
    close_up.set(xlim=(-0.3, 1.3), ylim=(-0.5, 2.6), xlabel="w / h", ylabel="(f(w) − f(0)) / h")
    close_up.legend(loc="upper left")
    log_x_axis(errors, 3, 3e-18)
    log_y_axis(errors, 1e-10, 5)
    errors.set(xlabel="step, h (smaller to the right)", ylabel="error in the slope")
    errors.set_xticks([1, 1e-4, 1e-8, 1e-12, 1e-16])
    step = board.slider("step h", STEP_SIZES, STEP_SIZES[8], "{:.0e}".format)
    precision = board.choice("numbers", list(PRECISIONS))

    def rise_to(w: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(w).astype(PRECISIONS[precision.value]).astype(float) - 1)

    @board.frame
    def draw() -> str:
        h, tried = step.value, np.array(STEP_SIZES[: STEP_SIZES.index(step.value) + 1])
        slopes = rise_to(tried) / tried
        misses = np.abs(slopes - 1)
        close_up.plot(along, rise_to(along * h) / h, color=BLUE, lw=2)
        close_up.plot([0, 1], [0, slopes[-1]], "o--", color=RED)
        errors.plot(tried, np.maximum(misses, 1e-10), ".-", color=RED)
        errors.plot(h, max(misses[-1], 1e-10), "o", color=RED, mec=INK, ms=8)
        if slopes[-1] == 0:
            cause = "The two values of f have been rounded to the same number."
        elif h * h < np.finfo(PRECISIONS[precision.value]).eps:
            cause = (
                "Rounding now matters: the two values of f share most of the digits that are kept."
            )
        else:
            cause = "The error comes from the bend in the curve."
        return f"h = {h:.0e}: the estimate is {slopes[-1]:.10f}, off by {misses[-1]:.0e}. {cause}"


@widget(
    "A graph of five nodes, with each one's total as the gradient is handed back from the loss."
)
def backward_sweep(board: Board, reverse_sweep: Answer) -> None:
    (axes,) = board.axes(9, height=3.3)
    _draw_graph(axes)
    visits = board.player("visits", 3, milliseconds=1500, value=0)
    hasty = board.switch("visit u before v")

    def totals_after(order: str, count: int) -> dict[str, float]:
        # The sweep always runs to its end, so nodes that are yet to be visited hand back nothing.
        nodes = graph_from_arrows([(p, c, d * (c in order[:count])) for p, c, d in ARROWS])
        found = reverse_sweep([nodes[name] for name in reversed(order)])
        return {name: float(found.get(node, 0)) for name, node in nodes.items()}

    @board.frame
    def draw() -> str:
        order, count = "ℓuvyx" if hasty.value else "ℓvuyx", visits.value
        totals = totals_after(order, count)
        axes.text(8.9, 3.2, f"order: {', '.join(order[:3])}", ha="right", size=11)
        wrong = [name for name in NODES if count == 3 and totals[name] != NODES[name][2]]
        for name, (_, (x, y), truth) in NODES.items():
            text = f"{totals[name]:g}, not {truth}" if name in wrong else f"total {totals[name]:g}"
            colour = RED if name in wrong else BLUE
            axes.text(x, y - 0.16, text, ha="center", va="center", color=colour, weight="bold")
        if not count:
            return (
                "Each arrow is marked with its local derivative. The loss starts with a total of 1."
            )

        visited, before, handed = order[count - 1], totals_after(order, count - 1), []
        for parent, child, _ in ARROWS:
            if child == visited:
                share = totals[parent] - before[parent]
                _draw_share(axes, child, parent, share)
                handed.append(f"{share:g} to {parent}")
        caption = (
            f"{visited} has a total of {before[visited]:g}, and hands back {' and '.join(handed)}."
        )
        if visited == "u" and hasty.value:
            return f"{caption} But its child v has not been visited yet."
        if wrong:
            return f"{caption} The sweep is over, and these are wrong: {', '.join(wrong)}."
        return f"{caption} The sweep is over, and every total is right." if count == 3 else caption


def _draw_graph(axes: Axes) -> None:
    axes.set(xlim=(0, 9), ylim=(0.3, 3.5))
    axes.set_axis_off()
    corners = HALF_BOX * [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    for label, (x, y), _ in NODES.values():
        axes.fill(*(corners + (x, y)).T, fc="#f4f4f4", ec=INK, lw=1)
        axes.text(x, y + 0.15, label, ha="center", va="center", size=11)
    for parent, child, derivative in ARROWS:
        start, end, aside = _between(parent, child)
        draw_arrow(axes, start, end, GREY)
        x, y = (start + end) / 2 + 0.22 * aside
        axes.text(x, y, f"× {derivative}", ha="center", va="center")


def _draw_share(axes: Axes, child: str, parent: str, share: float) -> None:
    start, end, aside = _between(parent, child)
    near_child, near_parent = (start + part * (end - start) - 0.14 * aside for part in (0.85, 0.15))
    draw_arrow(axes, near_child, near_parent, RED, width=2.4)
    x, y = (start + end) / 2 - 0.42 * aside
    axes.text(x, y, f"{share:+g}", ha="center", va="center", color=RED, weight="bold")


def _between(parent: str, child: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where an arrow leaves one box and meets the other, and the unit vector to its left."""
    start, end = np.array(NODES[parent][1]), np.array(NODES[child][1])
    way = (end - start) / np.linalg.norm(end - start)
    inside = way * (0.05 + 1 / np.max(np.abs(way) / HALF_BOX))
    return start + inside, end - inside, np.array([-way[1], way[0]])


class _Program:
    """Three operations for each input, which it counts."""

    def __init__(self) -> None:
        self.operations = 0

    def __call__(self, inputs: Any) -> Any:
        result = inputs[0]
        for entry in inputs:
            result = np.log(np.exp(result) + entry)
        self.operations += 3 * len(inputs)
        return result


@widget(
    "The work and the time that a gradient takes by three methods, against the number of inputs."
)
def cost_of_a_gradient(
    board: Board,
    central_differences: Answer,
    Dual: Answer,
    Tensor: Answer,
    topological_order: Answer,
    reverse_sweep: Answer,
) -> None:
    counted, timed = board.axes(4.5, 4.5, height=3.6)
    for axes, label, top in [(counted, "work", 100), (timed, "time on this computer", 5000)]:
        log_x_axis(axes, 0.85, 38)
        log_y_axis(axes, 1, top)
        axes.set(xticks=INPUT_COUNTS, xlabel="inputs, D", ylabel=f"{label}, in plain runs")
    for name, (style, colour, size) in METHODS.items():
        counted.plot([], [], style, color=colour, ms=size, label=name)
    counted.legend(loc="upper left")
    inputs = board.slider("inputs", INPUT_COUNTS, 4)

    # Each returns the gradient, and the number of derivative rules that it applied.
    def by_nudging(program: _Program, w: np.ndarray) -> tuple[Any, int]:
        return central_differences(program, w, 1e-5), 0

    def forwards(program: _Program, w: np.ndarray) -> tuple[Any, int]:
        runs = [program(list(map(Dual, w, slopes))) for slopes in np.eye(len(w))]
        return [run.slope for run in runs], program.operations

    def backwards(program: _Program, w: np.ndarray) -> tuple[Any, int]:
        leaves = list(map(Tensor, w))
        order = list(topological_order(program(leaves)))
        found = reverse_sweep(order)
        return [found[leaf] for leaf in leaves], sum(len(node.rules) for node in order)

    @board.cached
    def measured(D: int) -> tuple[np.ndarray, float]:
        return _measure([by_nudging, forwards, backwards], D)

    @board.gradual
    def costs_up_to(largest: int) -> Iterator[list[tuple[np.ndarray, float]]]:
        for count in range(1, INPUT_COUNTS.index(largest) + 2):
            yield [measured(D) for D in INPUT_COUNTS[:count]]

    @board.frame
    def draw() -> str:
        costs, gaps = zip(*costs_up_to(inputs.value), strict=True)
        sizes, table = INPUT_COUNTS[: len(costs)], np.array(costs)
        for column, (style, colour, size) in enumerate(METHODS.values()):
            counted.plot(sizes, table[:, column, 0], style, color=colour, ms=size)
            timed.plot(sizes, table[:, column, 1], style, color=colour, ms=size)
        works = ", ".join(
            f"{m} {work:.3g}" for m, (work, _) in zip(METHODS, table[-1], strict=True)
        )
        verdict = "agree" if gaps[-1] < 1e-6 else "do not agree"
        return f"D = {sizes[-1]}. Work, in plain runs: {works}. The three gradients {verdict}."


def _measure(
    methods: Sequence[Callable[[_Program, np.ndarray], tuple[Any, int]]], D: int
) -> tuple[np.ndarray, float]:
    """A row of work and time for each method, in plain runs, and the widest gap between gradients."""
    w, rows, gradients = np.linspace(1, 2, D), [], []
    plain = min(_timed(_Program(), w)[1] for _ in range(5))
    for method in methods:
        program = _Program()
        (gradient, rules), seconds = _timed(method, program, w)
        # The quicker of two runs, since other programs may disturb one.
        seconds = min(seconds, _timed(method, _Program(), w)[1])
        rows.append([(program.operations + rules) / (3 * D), seconds / plain])
        gradients.append(np.asarray(gradient, dtype=float))
    return np.array(rows), float(np.ptp(gradients, axis=0).max())


def _timed(action: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return action(*arguments), max(time.perf_counter() - start, 1e-7)
