"""Where the target should be, and how far a box has leapt from there."""

from __future__ import annotations

from ..box import Box
from ..media.frame import Frame
from .bounds import bounded
from .camera_motion import Shift
from .motion import Motion

# In target sizes.
STUMBLE = 0.4  # no break
STEP = 1.0  # from the guess: the same thing as in the frame before
ELSEWHERE = 2.0  # the way to a target found so far off says nothing of its velocity
# The distance that makes a break, for a target unseen: at first, for each size of spread, at most.
REACH = 0.2, 2.0, 2.5


class Course:
    """A leap is counted once, and stays with whatever the box then follows.

    So a stranger gains nothing by waiting there, and the target loses nothing by walking on.
    """

    def __init__(self, box: Box, break_distance: float) -> None:
        self.motion, self._break_distance = Motion(box), break_distance
        self._reported = box  # last; a camera that follows the target keeps it there
        self._leap: float | None = None  # that brought the box where it is; None while reported

    def predict(self, frame: Frame, seconds: float, camera: Shift) -> None:
        self.motion.predict(seconds, camera)
        self.motion.box = bounded(self.motion.box, frame)

    def astray(self, box: Box) -> float:
        return min(self.motion.box.distance(box), self._reported.distance(box))

    def leap(self, step: float, astray: float) -> float:
        """The breaks for a box that is so far from the guess, and from where it should be."""
        if self._leap is None or step < STEP:
            before, way, reach = self._leap or 0.0, min(step, astray), 1.0
        else:
            before, way = 0.0, astray
            reach = min(REACH[0] + REACH[1] * self.motion.spread, REACH[2])
        # Cubed, since a stumble is common and a leap is not.
        return before + (max(way - STUMBLE, 0) / (reach * self._break_distance)) ** 3

    def report(self, box: Box, doubt: float) -> None:
        if self.motion.box.distance(box) > ELSEWHERE:
            self.motion = Motion(box)
        self.motion.correct(box, doubt)
        self._reported, self._leap = box, None

    def miss(self, leap: float) -> None:
        """Nothing is reported, and the box is on something that took this leap."""
        self._leap = leap

    def stretch(self, x: float, y: float) -> None:
        self.motion.stretch(x, y)
        self._reported = self._reported.stretched(x, y)
