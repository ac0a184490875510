"""The desktop window in which the user drags a box and watches the track."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from ..arrays import Pixels
from ..box import Box
from ..media.drawing import annotate
from ..media.sources import Shot

MAX_SIDE = 1280  # fits a laptop's screen
_TITLE = "circulant-tracker"
_QUIT_KEYS = (27, ord("q"))
_REDRAW = 1 / 60  # s
_MIN_DRAG_PX = 3  # anything less is a click


class DisplayWindow:
    """Space pauses and plays. Esc, Q and closing the window all act as Ctrl-C does."""

    def __init__(self) -> None:
        self.paused = False
        self._corners: list[tuple[int, int]] = []
        self._released = False
        self._shown_at = 0.0
        cv2.setMouseCallback(_TITLE, self._on_mouse)

    def pick(self, shot: Shot, later: Iterator[Shot], period: float) -> tuple[Shot, Box]:
        """Wait for the first box. A camera, whose `period` is 0, begins by playing."""
        self.paused = period > 0
        while not (box := self._dragged(shot, "drag a box around the target", period)):
            if not (self.paused or self._corners):
                shot = next(later, shot)
        self.paused = False
        return shot, box

    def pick_anew(self, shot: Shot) -> Box | None:
        """Wait for a box, or for the pause to end."""
        box, self._corners, self._released = None, [], False
        while self.paused and not box:
            box = self._dragged(shot, "drag a new box", 0)
        self.paused = False
        return box

    def _dragged(self, shot: Shot, prompt: str, period: float) -> Box | None:
        """Show the shot once. Gives the box when the button has come up."""
        prompt += f"; space {'plays' if self.paused else 'pauses'}"
        picture = annotate(shot.frame, None, 0, prompt, "", MAX_SIDE)
        if self._corners:
            cv2.rectangle(picture, self._corners[0], self._corners[1], (0, 220, 255), 2)
        self.show(picture, _REDRAW if self.paused or self._corners else period)
        if not self._released:
            return None
        (left, right), (top, bottom) = map(sorted, zip(*self._corners, strict=True))
        self._corners, self._released = [], False
        if min(right - left, bottom - top) < _MIN_DRAG_PX:
            return None
        scale, box = shot.frame.width / picture.shape[1], (left, top, right - left, bottom - top)
        return Box(*(float(round(length * scale)) for length in box))

    def show(self, picture: Pixels, period: float) -> None:
        """Show a picture, at most one every `period` seconds."""
        cv2.imshow(_TITLE, picture)
        wait = self._shown_at + period - time.monotonic()
        key = cv2.waitKey(max(round(1000 * wait), 1))
        self._shown_at = time.monotonic()
        self.paused ^= key == ord(" ")
        if key in _QUIT_KEYS or self._closed():
            raise KeyboardInterrupt

    def _closed(self) -> bool:
        # Qt says so through the first property; GTK, which lacks it, through the second.
        try:
            return (
                cv2.getWindowProperty(_TITLE, cv2.WND_PROP_VISIBLE) == 0
                or cv2.getWindowProperty(_TITLE, cv2.WND_PROP_AUTOSIZE) < 0
            )
        except cv2.error:
            return True

    def _on_mouse(self, event: int, x: int, y: int, flags: int, _: object) -> None:
        if event == cv2.EVENT_LBUTTONDOWN:
            self._corners, self._released = [(x, y), (x, y)], False
        elif self._corners and not self._released:
            self._corners[1] = x, y
            self._released = event == cv2.EVENT_LBUTTONUP


@contextmanager
def open_window(advice: str) -> Iterator[DisplayWindow]:
    """A window, or a ValueError that ends with `advice`."""
    # Without a display, Qt would abort the process.
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise ValueError(f"there is no desktop to open a window on; {advice}")
    try:
        cv2.namedWindow(_TITLE, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
    except cv2.error:
        raise ValueError(f"this OpenCV cannot open a window (is it headless?); {advice}") from None
    try:
        yield DisplayWindow()
    finally:
        cv2.destroyAllWindows()
