"""Sparing the backend for a frame or two, for one of several targets that looks as it did."""

from __future__ import annotations

import cv2

from ..arrays import Pixels
from ..box import Box
from ..correlation.peaks import vertex
from ..media.frame import Frame

SIDE, REACH = 24, 4  # cells: of the target's picture, and around it
RESTED = 2  # frames in a row at most: more would save little
UNCHANGED = 0.8  # the correlation between two such pictures


class Rest:
    """A rested box is never blind: a tiny picture of the target is matched in this frame."""

    def __init__(self, longest: float) -> None:
        self._longest = longest
        self._glimpse: Pixels | None = None
        self._match: tuple[Box, float] | None = None  # the last, and `seconds` as it was then
        self.seconds, self._frames = 0.0, 0  # since the backend ran

    @property
    def brief(self) -> bool:
        return self.seconds <= self._longest and self._frames <= RESTED

    @property
    def allowed(self) -> bool:
        return self._glimpse is not None and self.brief

    def wait(self, seconds: float) -> None:
        """A frame has come."""
        self.seconds, self._frames = self.seconds + seconds, self._frames + 1

    def last_seen(self, found: Box) -> tuple[Box, float]:
        """The last match, or else this box from the backend, and the seconds since."""
        box, then = self._match or (found, 0.0)
        return box, self.seconds - then

    def allow(self, frame: Frame, box: Box) -> None:
        """The backend has just found the target here."""
        self._glimpse = frame.crop(box, (SIDE, SIDE), grey=True) if self._longest else None

    def carry(self, frame: Frame, expected: Box) -> Box | None:
        """The box near this one that still shows the same, if any."""
        assert self._glimpse is not None
        side = SIDE + 2 * REACH
        around = frame.crop(expected.scaled(side / SIDE), (side, side), grey=True)
        match = cv2.matchTemplate(around, self._glimpse, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(match)
        if best < UNCHANGED or {x, y} & {0, 2 * REACH}:  # on the rim is a slope, or a blank
            return None
        dx = x - REACH + vertex(*match[y, x - 1 : x + 2].tolist())
        dy = y - REACH + vertex(*match[y - 1 : y + 2, x].tolist())
        box = expected.moved(dx * expected.width / SIDE, dy * expected.height / SIDE)
        self._match = box, self.seconds
        return box

    def forget(self) -> None:
        """The backend has to run next."""
        self._glimpse = self._match = None

    def end(self) -> float:
        """Gives the seconds since the backend ran."""
        seconds, self.seconds, self._frames = self.seconds, 0.0, 0
        self.forget()
        return seconds
