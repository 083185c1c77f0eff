"""One persistent figure: a background rendered once, and each frame's artists painted over it."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from mlbyhand.runtime.style import RENDER_DPI, SCREEN_DPI


class Canvas:
    def __init__(self) -> None:
        self.figure = Figure(dpi=RENDER_DPI, layout="constrained")
        self._agg = FigureCanvasAgg(self.figure)
        self._background: Any = None
        self._surroundings: Any = None
        self._plots: list[Axes] = []
        self._scenery: set[Artist] = set()

    @property
    def screen_width(self) -> int:
        return round(self.figure.get_figwidth() * SCREEN_DPI)

    def pixel_at(self, from_left: float, from_top: float) -> tuple[float, float]:
        """From fractions of the picture."""
        return from_left * self.figure.bbox.width, (1 - from_top) * self.figure.bbox.height

    def add_plots(self, widths: tuple[float, ...], height: float) -> list[Axes]:
        self.figure.set_size_inches(sum(widths), height)
        row = self.figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)
        self._plots = list(row[0])
        return self._plots

    @contextlib.contextmanager
    def background(self, changing: Axes | None) -> Iterator[None]:
        """Render the figure, with what is plotted inside the block in place of the last such.

        Ticks and layout take longer than all the drawing. So the first background settles the
        layout, and later ones render only the axes that are `changing`, which are never cleared.
        """
        for artist in self._scenery.intersection(self._artists()):
            artist.remove()
        lasting = set(self._artists())
        yield
        self._scenery = set(self._artists()) - lasting
        if self._surroundings is None:
            self._render_all_but(changing)
        if changing:
            self._agg.restore_region(self._surroundings)
            self.figure.draw_artist(changing)
        self._background = self._agg.copy_from_bbox(self.figure.bbox)
        for axes in self._plots:
            axes.set_autoscale_on(False)

    def _render_all_but(self, left_out: Axes | None) -> None:
        if left_out:
            left_out.set_animated(True)  # still laid out, but not drawn
        self._agg.draw()
        self.figure.set_layout_engine("none")
        self._surroundings = self._agg.copy_from_bbox(self.figure.bbox)

    @contextlib.contextmanager
    def frame(self) -> Iterator[None]:
        """Paint what is plotted inside the block, then take it out of the figure again."""
        self._agg.restore_region(self._background)
        lasting = set(self._artists())
        try:
            yield
            painted = [a for a in self._artists() if a not in lasting or a.get_animated()]
            for artist in sorted(painted, key=Artist.get_zorder):
                self.figure.draw_artist(artist)
        finally:
            for artist in set(self._artists()) - lasting:
                artist.remove()

    def jpeg(self) -> bytes:
        return self._encode("RGBX", "JPEG", quality=85)

    def png(self) -> bytes:
        return self._encode("RGBA", "PNG")

    def _artists(self) -> list[Artist]:
        return [artist for axes in self._plots for artist in axes.get_children()]

    def _encode(self, mode: str, kind: str, **options: Any) -> bytes:
        size, pixels, file = self._agg.get_width_height(), self._agg.buffer_rgba(), io.BytesIO()
        Image.frombuffer(mode, size, pixels, "raw", mode, 0, 1).save(file, kind, **options)
        return file.getvalue()
