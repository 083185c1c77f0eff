"""A running widget: passes the browser's events to the board, and its pictures back."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display

from mlbyhand.marking.render import prose
from mlbyhand.runtime.output import show_picture
from mlbyhand.widgets.toolkit.board import Board
from mlbyhand.widgets.toolkit.controls import Control
from mlbyhand.widgets.toolkit.live_code import LiveCode
from mlbyhand.widgets.toolkit.painter import Painter
from mlbyhand.widgets.toolkit.pointer import Pointer

FIRST_PATIENCE = 1.5  # the first picture is also the one that exports keep
PATIENCE = 0.04
_LOOK_AHEAD = (1, -1, 2, -2, 3, -3)


class Screen(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("screen.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("screen.css").read_text(encoding="utf-8")
    jpeg = traitlets.Bytes().tag(sync=True)
    caption = traitlets.Unicode().tag(sync=True)
    credit = traitlets.Unicode().tag(sync=True)
    alt = traitlets.Unicode().tag(sync=True)
    width = traitlets.Int().tag(sync=True)
    draggable = traitlets.Bool().tag(sync=True)


class Session:
    def __init__(self, board: Board, code: LiveCode, alt: str) -> None:
        self.board, self._code = board, code
        self._painter = Painter(board, code.namespace)
        self._pointer = Pointer(board)
        self._last_slider = next((control for control in board.controls if control.steps), None)
        self.screen = Screen(
            alt=alt, width=board.canvas.screen_width, draggable=bool(board.handles or board.cursors)
        )
        self.show(FIRST_PATIENCE)
        for control in board.controls:
            control.input.observe(partial(self._on_control, control), "value")
        for button, action in board.buttons:
            button.on_click(partial(self._on_button, action))
        self.screen.on_msg(lambda _, event, __: self.on_event(event))

    def display(self) -> None:
        inputs = [
            ipywidgets.HBox([*c.beside, c.input]) if c.beside else c.input
            for c in self.board.controls
        ]
        inputs += [button for button, _ in self.board.buttons]
        row = ipywidgets.HBox(inputs).add_class("mlbyhand-controls")
        display(ipywidgets.VBox([row, self.screen]))
        # A live widget saves no picture, so exports get this one. screen.css hides it meanwhile.
        show_picture(self.board.canvas.png(), self.screen.alt, self.screen.width, "mlbyhand-still")

    def on_event(self, event: dict[str, Any]) -> None:
        """The browser sends one event at a time, and "idle" when it has nothing else to ask."""
        if event["type"] == "idle":
            self._use_idle_time()
        else:
            self._pointer.on_event(event)
            self.show()
        self._report_done()

    def _on_control(self, control: Control, change: Any) -> None:
        control.value = change.new
        if control.steps:
            self._last_slider = control
        self.show()
        self._report_done()

    def _on_button(self, action: Callable[[], None], _: Any) -> None:
        action()
        self.show()
        self._report_done()

    def show(self, patience: float | None = None) -> None:
        if self._code.refresh():
            self._painter.forget()
        self.board.failing = self._code.failing
        self.frame = self._painter.paint(patience or PATIENCE)
        with self.screen.hold_sync():
            self.screen.jpeg = self.frame.jpeg
            self.screen.caption = prose(self.frame.caption + " (Refining…)" * self.frame.is_draft)
            self.screen.credit = prose(self._code.credit)

    def _use_idle_time(self) -> None:
        if self.frame.is_draft:
            self.show()
        elif self._last_slider and (steps := self._unpainted_neighbours()):
            with _pretending(self._last_slider, steps[0]):
                frame = self._painter.paint(PATIENCE)
            if frame.is_draft or frame.failed:
                self._last_slider = None  # slow or broken code is run only when asked for

    def has_idle_work(self) -> bool:
        return self.frame.is_draft or bool(self._unpainted_neighbours())

    def _report_done(self) -> None:
        self.screen.send({"more": self.has_idle_work()})

    def _unpainted_neighbours(self) -> list[Any]:
        slider, unpainted = self._last_slider, []
        if slider is None or self.frame.failed:
            return []
        position = slider.steps.index(slider.value)
        for index in (position + offset for offset in _LOOK_AHEAD):
            if 0 <= index < len(slider.steps):
                with _pretending(slider, slider.steps[index]):
                    if not self._painter.is_ready():
                        unpainted.append(slider.value)
        return unpainted


@contextlib.contextmanager
def _pretending(control: Control, value: Any) -> Iterator[None]:
    real, control.value = control.value, value
    try:
        yield
    finally:
        control.value = real
