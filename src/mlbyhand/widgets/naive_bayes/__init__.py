"""Widgets for 10_naive_bayes."""

from collections.abc import Container, Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse

from mlbyhand.classroom import datasets
from mlbyhand.classroom.datasets import SPECIES, VERDICTS
from mlbyhand.runtime.style import BLUE, CLASS_COLOURS, CLASS_MARKERS, GREY, INK, ORANGE, RED
from mlbyhand.widgets.drawing.penguin_plot import BILL, draw_bills
from mlbyhand.widgets.naive_bayes.review_corpus import TRAINING, corpus
from mlbyhand.widgets.toolkit import Answer, Board, widget
from mlbyhand.widgets.toolkit.marks import draw_bars, draw_handle, log_x_axis
from mlbyhand.widgets.toolkit.regions import decision_regions, draw_regions

LOOKED_UP = 6
WEIGHED = 10
LONGEST_BAR = 6
ALPHAS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]
TRAINING_PENGUINS = 200


@widget("A bar for each typed word, split between its uses in negative and in positive reviews.")
def look_up_words(board: Board) -> None:
    (axes,) = board.axes(8.5, height=3.1)
    axes.set(xlim=(-0.25, 1), ylim=(LOOKED_UP - 0.4, -0.6), yticks=[])
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "25%", "50%", "75%", "100%"])
    axes.set_xlabel("share of the word's uses that are in negative reviews", x=0.6)
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_bounds(0, 1)
    axes.axvline(0.5, color=GREY, ls=":", lw=1)
    axes.set_title("uses in negative reviews", loc="left", x=0.2)
    axes.set_title("uses in positive reviews", loc="right")
    uses = corpus().uses
    typed = board.text("words", "dull warm film movie the")

    @board.frame
    def draw() -> str:
        words = list(dict.fromkeys(datasets.split_words(typed.value)))
        seen = [word for word in words if word in uses[0] or word in uses[1]]
        shown = seen[:LOOKED_UP]
        counts = np.array([[tally[word] for tally in uses] for word in shown]).reshape(-1, 2)
        shares = counts[:, 0] / counts.sum(axis=1)
        draw_bars(axes, 0, shares, BLUE, alpha=0.5)
        draw_bars(axes, shares, 1, ORANGE, alpha=0.5)
        for row, (word, (negative, positive)) in enumerate(zip(shown, counts, strict=True)):
            _write(axes, -0.015, row, _shortened(word), ha="right")
            _write(axes, 0.01, row, f"{negative:,}")
            _write(axes, 0.99, row, f"{positive:,}", ha="right")

        sentences = [] if words else ["Type a word or two, and press Enter."]
        if shown:
            row = int(np.argmax(np.abs(shares - 0.5)))
            sentences.append(
                f"{VERDICTS[counts[row].argmax()].capitalize()} reviews have {counts[row].max():,} "
                f"of the uses of “{shown[row]}”, out of {counts[row].sum():,}."
            )
            sentences += ["No word here is more one-sided."] * (len(shown) > 1)
        sentences += [f"Only the first {LOOKED_UP} are shown."] * (len(seen) > LOOKED_UP)
        return " ".join(sentences) + _listed("Never used", words, set(seen))


@widget("Bars of evidence for the prior and for each word of a typed review, and their sum.")
def weigh_the_words(
    board: Board, bag_of_words: Answer, fit_naive_bayes: Answer, text_log_posterior: Answer
) -> None:
    (axes,) = board.axes(8.5, height=3.9)
    axes.set(xlim=(-LONGEST_BAR - 5.5, LONGEST_BAR), ylim=(WEIGHED + 1.6, -0.6), yticks=[])
    axes.set_xticks(range(-LONGEST_BAR, LONGEST_BAR + 1, 2))
    axes.set_xlabel("← negative        log-odds        positive →", x=0.657)
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_bounds(-LONGEST_BAR, LONGEST_BAR)
    axes.axvline(0, color=GREY, lw=1)
    reviews = corpus()
    typed = board.text("review", "A thin plot, but warm and funny.")

    @board.cached
    def model() -> list[np.ndarray]:
        return [np.asarray(part) for part in fit_naive_bayes(*reviews.counts(TRAINING), 1.0)]

    @board.frame
    def draw() -> str:
        words, (log_prior, log_theta) = datasets.split_words(typed.value), model()
        X = np.asarray(bag_of_words([words], dict(reviews.columns)), dtype=int)
        log_posterior = np.asarray(text_log_posterior(X, log_prior, log_theta))[0]
        evidence = X[0] * np.diff(log_theta, axis=0)[0]
        known = {word: reviews.columns[word] for word in words if word in reviews.columns}
        rows = [
            (f"{word} × {X[0, d]}" if X[0, d] > 1 else word, evidence[d])
            for word, d in known.items()
        ]
        log_odds, confidence = log_posterior[1] - log_posterior[0], np.exp(log_posterior.max())
        rows = [("(prior)", log_prior[1] - log_prior[0]), *_strongest(rows), ("(sum)", log_odds)]

        ends = np.clip([value for _, value in rows], -LONGEST_BAR, LONGEST_BAR)
        draw_bars(axes, 0, ends, [*(ORANGE if end > 0 else BLUE for end in ends[:-1]), INK])
        for row, (label, value) in enumerate(rows):
            _write(axes, -LONGEST_BAR - 0.2, row, f"{label}   {_signed(value)}", ha="right")
        return (
            f"The log-odds is {_signed(log_odds)}, so the review is {VERDICTS[int(log_odds > 0)]} "
            f"with probability {'over 0.999' if confidence > 0.999 else f'{confidence:.3f}'}."
            + f" Bars stop at ±{LONGEST_BAR}." * any(abs(value) > LONGEST_BAR for _, value in rows)
            + " With no known word, that is just the prior." * (not known)
            + _listed("Not in the vocabulary", words, known)
        )


@widget(
    "Left: each word's weight of evidence against its number of uses. Right: validation error "
    "against the pseudo-count."
)
def smoothing(board: Board, fit_naive_bayes: Answer) -> None:
    cloud, curve = board.axes(5.2, 3.8, height=3.6)
    log_x_axis(cloud, 0.8, 15_000)
    cloud.set(ylim=(-11, 11), xlabel="uses in training", ylabel="weight of evidence")
    cloud.axhline(0, color=GREY, lw=0.8)
    log_x_axis(curve, ALPHAS[0] / 2, ALPHAS[-1] * 2)
    curve.set(ylim=(0.2, 0.53), xlabel="pseudo-count α", ylabel="validation error")
    curve.set_xticks([0.001, 0.1, 1, 10, 1000])
    reviews = corpus()
    alpha = board.slider("α", ALPHAS, 1)
    size = board.slider("training reviews", [300, 1000, 3000, TRAINING], 1000)
    counts = board.cached(reviews.counts)

    @board.cached
    def fit(size: int, alpha: float) -> tuple[np.ndarray, float]:
        log_prior, log_theta = fit_naive_bayes(*counts(size), float(alpha))
        weights = np.diff(log_theta, axis=0)[0]
        return weights, reviews.validation_error(weights, log_prior[1] - log_prior[0])

    @board.gradual
    def errors(size: int) -> Iterator[list[float]]:
        for count in range(1, len(ALPHAS) + 1):
            yield [fit(size, alpha)[1] for alpha in ALPHAS[:count]]

    @board.frame
    def draw() -> str:
        (weights, error), uses = fit(size.value, alpha.value), counts(size.value)[1].sum(axis=0)
        # Words with equal counts coincide, so most need not be drawn.
        points = np.unique((uses + 1j * weights)[uses > 0])
        cloud.plot(points.real, points.imag, ".", color=BLUE, ms=4, mew=0)
        found = errors(size.value)
        curve.plot(ALPHAS[: len(found)], found, color=RED, lw=2)
        curve.plot(alpha.value, error, "o", color=INK)
        top = int(np.argmax(np.abs(weights)))
        return (
            f"α = {alpha.value:g}: validation error {error:.3f}. The strongest word is "
            f"“{list(reviews.columns)[top]}”, used {uses[top]:,} times, with a weight of "
            f"{_signed(weights[top])}."
        )


@widget(
    "Left: penguins' bills, with each species' region and ellipse, and a draggable star. Right: "
    "each species' density for bill length and for bill depth, marked at the star's values."
)
def penguin_bells(board: Board, fit_gaussian_bayes: Answer, gaussian_log_joint: Answer) -> None:
    plane, *bells = board.axes(5.2, 2, 2, height=3.1)
    X, y = datasets.penguins(*BILL)
    (X_train, X_val), (y_train, y_val) = (np.split(part, [TRAINING_PENGUINS]) for part in (X, y))
    draw_bills(plane, X_train, y_train, depths=(10, 25))
    spans = np.column_stack(
        [np.linspace(*ends, 150) for ends in (plane.get_xlim(), plane.get_ylim())]
    )
    for d, (label, top) in enumerate([(plane.get_xlabel(), 0.17), (plane.get_ylabel(), 0.45)]):
        bells[d].set(xlim=spans[[0, -1], d], ylim=(0, top), xlabel=label, ylabel="density")
    styles = ("-", "--", ":")
    star = board.handle(plane, 44, 18)

    @board.cached
    def model() -> list[np.ndarray]:
        return [np.asarray(part) for part in fit_gaussian_bayes(X_train, y_train, len(SPECIES))]

    def predict(points: np.ndarray) -> np.ndarray:
        return np.asarray(np.argmax(gaussian_log_joint(points, *model()), axis=1))

    def densities(d: int, values: np.ndarray) -> np.ndarray:
        log_prior, means, variances = model()
        scores = gaussian_log_joint(values[:, None], log_prior, means[:, [d]], variances[:, [d]])
        return np.asarray(np.exp(scores - log_prior))

    @board.cached
    def curves_and_error() -> tuple[list[np.ndarray], float]:
        curves = [densities(d, spans[:, d]) for d in range(2)]
        return curves, float(np.mean(predict(X_val) != y_val))

    @board.gradual
    def regions() -> Iterator[np.ndarray]:
        return decision_regions(predict, plane, X_train, y_train)

    @board.frame
    def draw() -> str:
        (log_prior, means, variances), (curves, error) = model(), curves_and_error()
        point = np.array([star.value], dtype=float)
        heights = [densities(d, point[:, d])[0] for d in range(2)]
        draw_regions(plane, regions())
        for c, (colour, style) in enumerate(zip(CLASS_COLOURS, styles, strict=True)):
            width, height = 4 * np.sqrt(variances[c])
            plane.add_artist(
                Ellipse(tuple(means[c]), width, height, fill=False, ec=colour, ls=style, lw=1.8)
            )
            for d, axes in enumerate(bells):
                axes.plot(spans[:, d], curves[d][:, c], style, color=colour, lw=1.8)
                axes.plot(
                    point[0, d], heights[d][c], CLASS_MARKERS[c], color=colour, mec=INK, zorder=3
                )
        for d, axes in enumerate(bells):
            axes.plot([point[0, d]] * 2, [0, 1], color=INK, lw=0.7, zorder=1)
        winner = predict(point)[0]
        draw_handle(plane, star.value, CLASS_COLOURS[winner])
        products = "; ".join(
            f"{name} {prior:.2f} × {length:.2g} × {depth:.2g} = {prior * length * depth:.2g}"
            for name, prior, length, depth in zip(SPECIES, np.exp(log_prior), *heights, strict=True)
        )
        return (
            f"Prior × length's density × depth's density: {products}. So the star is "
            f"{SPECIES[winner]}. Validation error: {error:.3f}."
        )


def _strongest(rows: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """At most WEIGHED rows, in their order. The weakest are added up into the last."""
    if len(rows) <= WEIGHED:
        return rows
    weakest = sorted(rows, key=lambda row: -abs(row[1]))[WEIGHED - 1 :]
    rest = (f"({len(weakest)} others)", sum(value for _, value in weakest))
    merged = set(weakest)
    return [*(row for row in rows if row not in merged), rest]


def _write(axes: Axes, x: float, row: int, text: str, ha: str = "left") -> None:
    axes.text(x, row, text, ha=ha, va="center", color=INK, parse_math=False)


def _signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")


def _shortened(word: str) -> str:
    return word if len(word) <= 17 else word[:16] + "…"


def _listed(heading: str, words: Sequence[str], known: Container[str]) -> str:
    """A sentence that names the first few of the words that are not known, if there are any."""
    unknown = [f"“{_shortened(word)}”" for word in dict.fromkeys(words) if word not in known]
    more = f" and {len(unknown) - 5} more" * (len(unknown) > 5)
    return f" {heading}: {', '.join(unknown[:5])}{more}." if unknown else ""
