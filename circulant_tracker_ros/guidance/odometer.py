"""How far the robot had driven when each image was taken, going by its commands."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple


class Reading(NamedTuple):
    time: float  # at which the image was taken
    metres: float  # forwards less backwards
    forwards: float
    age: float


class Odometer:
    def __init__(self) -> None:
        self._time = self._metres = self._forwards = 0.0
        self._unseen: deque[tuple[float, float]] = deque()  # when, and metres not yet in a picture

    def read(self, speed: float, seconds: float, age: float) -> Reading:
        """The robot was told to go at `speed` for `seconds`, and an image of this age has come."""
        self._time += seconds
        self._unseen.append((self._time, speed * seconds))
        while self._unseen and self._unseen[0][0] <= self._time - age:
            metres = self._unseen.popleft()[1]
            self._metres += metres
            self._forwards += max(metres, 0.0)
        return Reading(self._time - age, self._metres, self._forwards, age)
