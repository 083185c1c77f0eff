"""Turn the state of a board's controls into a picture, and remember recent pictures."""

import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from mlbyhand.marking.limits import OutOfTime, capture_output, run_limited
from mlbyhand.marking.student_code import Namespace, describe_error, last_own_line
from mlbyhand.widgets.toolkit.board import Board
from mlbyhand.widgets.toolkit.marks import draw_cursor

FRAME_SECONDS = 5.0
_REMEMBERED_FRAMES = 64


@dataclass(frozen=True)
class Frame:
    jpeg: bytes
    caption: str
    is_draft: bool = False
    failed: bool = False


class Painter:
    def __init__(self, board: Board, namespace: Namespace) -> None:
        self._board, self._namespace = board, namespace
        self._frames: dict[Hashable, Frame] = {}
        self._background_state: Hashable = None

    def is_ready(self) -> bool:
        return self._state() in self._frames

    def paint(self, patience: float) -> Frame:
        """Gradual work gets `patience` seconds before the frame goes out as a draft."""
        self._update_background()  # first, because it may move the handles
        state = self._state()
        if state in self._frames:
            return self._frames[state]
        frame = self._paint_afresh(patience)
        if not (frame.is_draft or frame.failed):
            self._frames[state] = frame
            if len(self._frames) > _REMEMBERED_FRAMES:
                del self._frames[next(iter(self._frames))]
        return frame

    def forget(self) -> None:
        self._frames.clear()
        self._board.forget()

    def _state(self) -> Hashable:
        board = self._board
        values: list[Any] = [*board.controls, *board.handles, *board.memories]
        return *(v.value for v in values), *(c.by_keyboard and c.value for c in board.cursors)

    def _paint_afresh(self, patience: float) -> Frame:
        board = self._board
        with capture_output():
            board.deadline, board.is_draft = time.monotonic() + patience, False
            try:
                with board.canvas.frame():
                    caption = run_limited(board.draw_frame, FRAME_SECONDS)
                    for cursor in filter(lambda cursor: cursor.by_keyboard, board.cursors):
                        draw_cursor(cursor.axes, cursor.value)
            except (Exception, SystemExit, OutOfTime) as error:
                board.forget()  # a generator that raised cannot be resumed
                return Frame(board.canvas.jpeg(), self._explain(error), failed=True)
        return Frame(board.canvas.jpeg(), caption, board.is_draft)

    def _update_background(self) -> None:
        board = self._board
        state = tuple(control.value for control in board.background_controls)
        if state != self._background_state:
            with board.canvas.background(board.background_axes):
                board.draw_background()
            self._background_state = state

    def _explain(self, error: BaseException) -> str:
        what = describe_error(error)
        if isinstance(error, OutOfTime):
            what = f"Still running after {FRAME_SECONDS:g} seconds"
        function, line = last_own_line(error, self._namespace)
        if function:
            return f"{what}, in your `{function}`, {line}"
        return f"The result could not be drawn ({what}). The check will say what is wrong with it."
