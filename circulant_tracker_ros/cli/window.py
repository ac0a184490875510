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
_MIN_DRAG_PX = 3  # anything less is a click


class DisplayWindow:
    """Esc, Q and closing the window all act as Ctrl-C does."""

    def __init__(self) -> None:
        self._corners: list[tuple[int, int]] = []
        self._released = False
        self._shown_at = 0.0

    def pick(self, shot: Shot, live: Iterator[Shot] | None) -> tuple[Shot, Box]:
        """Wait for a box to be dragged. A live picture moves until the button goes down."""
        cv2.setMouseCallback(_TITLE, self._on_mouse)
        while True:
            if live is not None and not self._corners:
                shot = next(live, shot)
            picture = annotate(shot.frame, None, 0, "drag a box around the target", "", MAX_SIDE)
            if self._corners:
                cv2.rectangle(picture, self._corners[0], self._corners[1], (0, 220, 255), 2)
            self.show(picture, 1 / 60)
            if self._released:
                (left, right), (top, bottom) = map(sorted, zip(*self._corners, strict=True))
                self._corners, self._released = [], False
                if min(right - left, bottom - top) >= _MIN_DRAG_PX:
                    scale = shot.frame.width / picture.shape[1]
                    box = left, top, right - left, bottom - top
                    return shot, Box(*(float(round(length * scale)) for length in box))

    def show(self, picture: Pixels, period: float) -> None:
        """Show a picture, at most one every `period` seconds."""
        cv2.imshow(_TITLE, picture)
        wait = self._shown_at + period - time.monotonic()
        key = cv2.waitKey(max(round(1000 * wait), 1))
        self._shown_at = time.monotonic()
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
