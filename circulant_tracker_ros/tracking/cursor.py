"""Where the backend looks, from frame to frame."""

from __future__ import annotations

from ..backends.interface import Candidate
from ..box import Box
from ..media.frame import Frame
from .bounds import bounded
from .camera_motion import Shift
from .clock import share

SPEED_TIME = 0.05  # s over which the speed is averaged
MAX_LEAD = 0.2  # s of that speed


class Cursor:
    """On the target or, while that is lost, on the likeliest thing so far.

    It moves in the image's pixels, so a steady frame needs no measurement of the camera's motion.
    """

    def __init__(self, box: Box, momentum: float) -> None:
        self.box, self._momentum = box, momentum
        self.last: Candidate | None = None  # what the backend found there
        self._speed: Shift = 0.0, 0.0  # px/s

    def lead(self, seconds: float) -> Shift:
        """How far it is expected to go in so long."""
        span = self._momentum * min(seconds, MAX_LEAD)
        return span * self._speed[0], span * self._speed[1]

    def ahead(self, box: Box, seconds: float) -> Box:
        """Where a box would be after so long at its full speed."""
        return box.moved(seconds * self._speed[0], seconds * self._speed[1])

    def step(self, found: Candidate, seconds: float) -> None:
        (x, y), (old_x, old_y), (vx, vy) = found.box.center, self.box.center, self._speed
        rate, dx, dy = share(seconds, SPEED_TIME), x - old_x, y - old_y
        self._speed = vx + rate * (dx / seconds - vx), vy + rate * (dy / seconds - vy)
        self.box, self.last = found.box, found

    def jump(self, found: Candidate) -> None:
        """Go to another thing, whose speed is not known."""
        self.box, self.last, self._speed = found.box, found, (0.0, 0.0)

    def stretch(self, x: float, y: float, frame: Frame) -> None:
        self.box, self.last = bounded(self.box.stretched(x, y), frame), None
        self._speed = 0.0, 0.0
