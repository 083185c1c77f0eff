"""Widgets for 15_optimizers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from mlbyhand.runtime.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED
from mlbyhand.widgets.drawing.loss_surfaces import FLOOR, Surface, drawable, loss_axes, two_hollows
from mlbyhand.widgets.toolkit import Answer, Board, widget
from mlbyhand.widgets.toolkit.marks import draw_handle, legend_above, log_y_axis

CURVATURES = np.array([1.0, 100.0])
MOMENTUM_STEPS, RACE_STEPS = 60, 100
SHORT_RUN, GOAL = 30, 0.001
LONG_RUN = 400
RACE_HALF_HEIGHT = 3.6
EXPLODED = 1e4
RATES = [0.002, 0.005, 0.01, 0.015, 0.018, 0.019, 0.02, 0.021, 0.025, 0.03, 0.035]
BETAS = [0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99]


class Runner(NamedTuple):
    name: str
    colour: str
    marker: str
    ravine_rate: float
    hollows_rate: float


RUNNERS = [
    Runner("gradient descent", BLUE, "o", 0.015, 0.22),
    Runner("momentum", ORANGE, "s", 0.005, 0.22),
    Runner("AdaGrad", GREEN, "^", 0.8, 0.75),
    Runner("RMSprop", RED, "v", 0.05, 0.045),
    Runner("Adam", PURPLE, "D", 0.15, 0.22),
]


@widget("Left: the path of gradient descent in a ravine. Right: its loss, and the goal.")
def a_rate_for_each_weight(board: Board) -> None:
    plane, curve = board.axes(5.3, 3.7, height=3.4)
    surface = ravine()
    surface.draw(plane)
    loss_axes(curve, "step", SHORT_RUN, (FLOOR, 1e4))
    curve.axhline(GOAL, color=GREY, ls="--", label="goal")
    legend_above(curve)
    rate = board.slider("learning rate", RATES[:-2], 0.005)
    boost = board.slider("for w₀, times", [1, 2, 5, 10, 20, 30, 50, 100], 1)

    @board.frame
    def draw() -> str:
        rates = rate.value * np.array([boost.value, 1])
        factors = 1 - rates * CURVATURES
        route = drawable(surface.start * factors ** np.arange(SHORT_RUN + 1)[:, None])
        _draw_run(plane, curve, surface, route)
        each = f"Each step multiplies w₀ by {factors[0]:z.3f} and w₁ by {factors[1]:z.3f}."
        verdict = " Goal reached." if surface.loss(route[-1]) < GOAL else ""
        return f"{each.replace('-', '−')} Final loss: {_final_loss(surface, route)}.{verdict}"


@widget("Left: the path of descent with momentum in a ravine. Right: its loss at each step.")
def momentum_in_the_ravine(board: Board, momentum_step: Answer) -> None:
    plane, curve = board.axes(5.3, 3.7, height=3.4)
    surface = ravine()
    surface.draw(plane)
    loss_axes(curve, "step", MOMENTUM_STEPS, (FLOOR, 1e4))
    beta = board.slider("β", BETAS, 0)
    rate = board.slider("learning rate", RATES, 0.018)
    start = board.handle(plane, *surface.start)

    @board.frame
    def draw() -> str:
        route = _descend(
            momentum_step, surface, start.value, MOMENTUM_STEPS, rate.value, beta.value
        )
        _draw_run(plane, curve, surface, route)
        draw_handle(plane, start.value)
        if surface.loss(route[-1]) > EXPLODED:
            return board.diagnosis(
                "It explodes.",
                "The steps across the ravine are too long. Lower the rate, or try a larger β.",
            )
        beyond = np.max(-np.sign(route[0, 0]) * route[:, 0])
        floor = f"overshoots by {beyond:.2f}" if beyond >= 0.005 else "does not overshoot"
        loss = _final_loss(surface, route)
        return f"Loss after {MOMENTUM_STEPS} steps: {loss}. Along the floor, it {floor}."


@widget("The size of each step that two weights take, under SGD, AdaGrad and RMSprop.")
def step_sizes(board: Board, adagrad_step: Answer, rmsprop_step: Answer) -> None:
    panels = board.axes(3, 3, 3, height=3.3)
    names = ["SGD", "AdaGrad", "RMSprop"]
    t = np.arange(1, LONG_RUN + 1)
    patterns = {
        "always 0.01": np.full(LONG_RUN, 0.01),
        "1, falling to 0.1 at step 50": np.where(t < 50, 1, 0.1),
        "1 in every 25th batch, else 0": (t % 25 == 1).astype(float),
    }
    styles: list[dict[str, Any]] = [
        {"color": BLUE, "lw": 2, "label": "weight A"},
        {"color": ORANGE, "marker": "o", "ms": 4, "ls": "", "label": "weight B"},
    ]
    for axes, name in zip(panels, names, strict=True):
        axes.set(xlim=(-10, LONG_RUN + 10), xlabel="step", ylabel=f"{name}'s step ÷ η")
        log_y_axis(axes, 0.005, 50)
    for style in styles:
        panels[0].plot([], [], **style)
    panels[0].legend(loc="upper right")
    pattern = board.choice("B's gradient", list(patterns))
    beta = board.slider("RMSprop's β", [0.5, 0.9, 0.95, 0.99, 0.999], 0.99)
    clock = board.player("step", LONG_RUN, milliseconds=40, value=40)

    @board.cached
    def sizes(pattern: str, beta: float) -> list[np.ndarray]:
        gradients = np.column_stack([np.ones(LONG_RUN), patterns[pattern]])
        return [gradients, _moves(adagrad_step, gradients), _moves(rmsprop_step, gradients, beta)]

    @board.frame
    def draw() -> str:
        now, words = max(clock.value, 1), []
        moving = np.flatnonzero(patterns[pattern.value][:now])
        dots = moving if len(moving) < now else np.union1d(moving[9::20], moving[-1:])
        for axes, name, moves in zip(panels, names, sizes(pattern.value, beta.value), strict=True):
            axes.plot(t[:now], moves[:now, 0], marker="_", ms=9, markevery=[now - 1], **styles[0])
            axes.plot(t[dots], moves[dots, 1], **styles[1])
            words.append(f"{name} {moves[now - 1, 0]:.3g} and {moves[moving[-1], 1]:.3g}")
        return f"Step {now}. The latest moves of A and B, in units of η: {'; '.join(words)}."


@widget("Left: the paths of five update rules from one start. Right: their losses at each step.")
def race(
    board: Board,
    momentum_step: Answer,
    adagrad_step: Answer,
    rmsprop_step: Answer,
    adam_step: Answer,
) -> None:
    plane, curve = board.axes(5.3, 3.7, height=4.3)
    rules = [_plain_step, momentum_step, adagrad_step, rmsprop_step, adam_step]
    surfaces = {
        "ravine": ravine(half_height=RACE_HALF_HEIGHT),
        "turned ravine": ravine(np.pi / 4, half_height=RACE_HALF_HEIGHT),
        "two hollows": _wide_hollows(),
    }
    scenery = {label: _contours(plane, surface) for label, surface in surfaces.items()}
    loss_axes(curve, "step", RACE_STEPS, (FLOOR, 1e4))
    for runner in RUNNERS:
        plane.plot([], [], color=runner.colour, marker=runner.marker, label=runner.name)
    plane.legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    name = board.choice("surface", list(surfaces))
    scale = board.slider("every rate, times", [0.1, 0.2, 0.5, 1, 1.5, 2, 3, 5], 1)
    step = board.player("step", RACE_STEPS, value=25)
    starts = {label: board.memory(surface.start) for label, surface in surfaces.items()}

    def move_start(point: tuple[float, float]) -> None:
        starts[name.value].value = point

    board.clicks(plane, move_start, move_start)

    @board.cached
    def routes(name: str, scale: float, start: tuple[float, float]) -> list[np.ndarray]:
        rates = [r.hollows_rate if name == "two hollows" else r.ravine_rate for r in RUNNERS]
        return [
            _descend(rule, surfaces[name], start, RACE_STEPS, scale * rate)
            for rule, rate in zip(rules, rates, strict=True)
        ]

    @board.frame
    def draw() -> str:
        surface, start, words = surfaces[name.value], starts[name.value], []
        for label, artists in scenery.items():
            for artist in artists:
                artist.set_visible(label == name.value)
        for runner, whole in zip(
            RUNNERS, routes(name.value, scale.value, start.value), strict=True
        ):
            route = whole[: step.value + 1]
            style: dict[str, Any] = {"color": runner.colour, "marker": runner.marker, "lw": 1.1}
            plane.plot(*route.T, markevery=[step.value], ms=8, mec=INK, **style)
            heights = surface.excess(route)
            curve.plot(heights, markevery=list(range(step.value, -1, -20)), ms=5, **style)
            words.append(f"{runner.name} {_final_loss(surface, route)}")
        draw_handle(plane, start.value)
        return f"Loss above the lowest at step {step.value}: {', '.join(words)}."


def ravine(angle: float = 0, half_height: float = 2.6) -> Surface:
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    hessian = turn * CURVATURES @ turn.T
    x, y = turn @ [-4, 1]
    return Surface(
        loss=lambda w: np.sum(w @ hessian * w, axis=-1) / 2,
        gradient=lambda w: hessian @ w,
        lowest=np.zeros(2),
        limits=(-5, 5, -half_height, half_height),
        start=(x, y),
        labels=("w₀", "w₁"),
    )


def _wide_hollows(stretch: float = 1.5) -> Surface:
    """Stretched to fill the ravines' axes, since changing the limits is slow."""
    hollows = two_hollows()
    slope = hollows.gradient
    assert slope
    return Surface(
        loss=lambda w: hollows.loss(w / stretch),
        gradient=lambda w: slope(w / stretch) / stretch,
        lowest=stretch * hollows.lowest,
        limits=(-5, 5, -RACE_HALF_HEIGHT, RACE_HALF_HEIGHT),
        start=(4.7, 2.7),
        labels=hollows.labels,
    )


def _contours(plane: Axes, surface: Surface) -> list[Artist]:
    """Kept out of the background, so that a frame can show or hide them."""
    before = set(plane.get_children())
    surface.draw(plane)
    artists = [artist for artist in plane.get_children() if artist not in before]
    for artist in artists:
        artist.set_animated(True)
    return artists


def _plain_step(w: np.ndarray, g: np.ndarray, state: None, lr: float) -> tuple[np.ndarray, None]:
    return w - lr * g, state


def _descend(
    rule: Answer, surface: Surface, start: Sequence[float], steps: int, *settings: float
) -> np.ndarray:
    assert surface.gradient
    route, state = [np.array(start, dtype=float)], None
    with np.errstate(all="ignore"):
        for _ in range(steps):
            w, state = rule(route[-1], surface.gradient(route[-1]), state, *settings)
            route.append(np.asarray(w, dtype=float))
    return drawable(np.array(route))


def _moves(rule: Answer, gradients: np.ndarray, *settings: float) -> np.ndarray:
    """How far each weight moves at each step, at a learning rate of 1."""
    route, state = [np.zeros(gradients.shape[1])], None
    for g in gradients:
        w, state = rule(route[-1], g, state, 1.0, *settings)
        route.append(np.asarray(w, dtype=float))
    return np.abs(np.diff(route, axis=0))


def _draw_run(plane: Axes, curve: Axes, surface: Surface, route: np.ndarray) -> None:
    plane.plot(*route.T, "o-", color=RED, ms=2.5, lw=0.8)
    plane.plot(*route[-1], "o", color=RED, mec=INK, ms=7)
    curve.plot(surface.excess(route), color=RED, lw=2)


def _final_loss(surface: Surface, route: np.ndarray) -> str:
    excess = float(surface.excess(route[-1]))
    if excess > EXPLODED:
        return "exploded"
    return f"under {FLOOR:f}" if excess < FLOOR else _two_figures(excess)


def _two_figures(number: float) -> str:
    return np.format_float_positional(number, precision=2, fractional=False, trim="-")
