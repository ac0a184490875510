"""Whether driving forwards brings the camera nearer to what it sees."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

STRETCH = 0.3  # metres of driving that are judged together
# The change in the distance for each metre driven: -1 for a target that stands, 1 if backwards.
RIGHT, WRONG = -0.3, 0.45
DOUBTS = 2  # stretches in a row; in the first, a target that sets off outruns any robot
SETTLE, PAUSE = 0.25, 0.4  # s: for the wheels to stop, and then to watch
WALKING = 0.2  # m/s


class _Pause(NamedTuple):
    start: float  # of the watching, by the images
    distance: float | None = None  # then


class Facing:
    """A target that outruns the robot recedes too, but it goes on when the robot pauses."""

    def __init__(self) -> None:
        self.backwards = False
        self._proven, self._doubts = False, 0
        self._time = 0.0
        self._driven: deque[tuple[float, float]] = deque()  # when, and metres not yet in a picture
        self._stretch, self._from = 0.0, 0.0  # metres driven, and the distance before
        self._pause: _Pause | None = None

    @property
    def pausing(self) -> bool:
        return self._pause is not None

    def update(self, distance: float, age: float, speed: float, seconds: float) -> None:
        """The robot was told to go at `speed` for `seconds`, and an image of this age has come."""
        if self._proven:
            return
        self._time += seconds
        self._driven.append((self._time, speed * seconds))
        if not self._stretch:
            self._from = distance
        while self._driven and self._driven[0][0] <= self._time - age:
            self._stretch += self._driven.popleft()[1]
        if self._pause:
            self._watch(self._pause, distance, self._time - age)
        elif abs(self._stretch) >= STRETCH:
            change, self._stretch = (distance - self._from) / self._stretch, 0.0
            self._proven = change < RIGHT
            self._doubts = self._doubts + 1 if change > WRONG else 0
            if self._doubts >= DOUBTS:
                self._pause = _Pause(self._time + SETTLE)

    def _watch(self, pause: _Pause, distance: float, taken: float) -> None:
        if pause.distance is None:
            if taken >= pause.start:
                self._pause = _Pause(taken, distance)
        elif taken >= pause.start + PAUSE:
            self.backwards = abs(distance - pause.distance) < WALKING * PAUSE
            self._pause, self._doubts, self._stretch = None, -DOUBTS, 0.0
