"""How a pan-tilt head follows: its rates are rad/s to the left, and upwards."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..settings import setting
from .safety import FOLLOWING, Order, Rates, SafetySettings, towards
from .sighting import CameraView, Sighting

REACTION = 0.08  # s from a command to its effect on the head
RATE_TIME = 0.09  # s over which the target's rate is averaged
USUAL_DELAY = 0.25  # s around the whole loop, up to which the gain holds in full
MEMORY = 6.0  # s of commands, which is more than the oldest image that is acted on
LOOK_RATE = 1.0  # rad/s; a faster turn blurs the picture


@dataclass(frozen=True)
class PanTiltSettings(SafetySettings):
    max_pan_rate: float = setting(1.5, "In rad/s", 0.0, 30.0)
    max_tilt_rate: float = setting(1.0, "In rad/s", 0.0, 30.0)
    max_rate_change: float = setting(8.0, "In rad/s^2; a stop for safety is at once", 0.01, 100.0)
    aim_gain: float = setting(5.0, "rad/s for each radian off centre", 0.0, 20.0)
    invert_pan: bool = setting(False, "Whether a positive rate pans to the right")
    invert_tilt: bool = setting(False, "Whether a positive rate tilts down")


class Aim:
    """The law for one target.

    The head's own angles are the sums of its commands. With them, a late image still says where
    the target was, and so how fast it moves and where it is by now (a Smith predictor).
    """

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._head = deque([(0.0, 0.0, 0.0)])  # when, pan and tilt
        self._target: Array | None = None
        self._rate = np.zeros(2)

    def steer(
        self,
        settings: PanTiltSettings,
        sighting: Sighting,
        view: CameraView,
        before: Rates,
        seconds: float,
    ) -> Order:
        limits = np.array((settings.max_pan_rate, settings.max_tilt_rate))
        delay = max(sighting.age, 0.0) + REACTION
        head, then = self._turn(before, seconds, delay)
        target = then + sighting.direction
        calm = min(USUAL_DELAY / delay, 1.0)
        if self._target is None or not any(before):  # after a stop, the old rate says nothing
            self._rate[:] = 0
        elif seconds:
            share = -math.expm1(-seconds * calm**2 / RATE_TIME)
            self._rate += share * ((target - self._target) / seconds - self._rate)
            self._rate = self._rate.clip(-limits, limits)
        self._target = target
        goal = self._rate + calm * settings.aim_gain * (target + self._rate * delay - head)
        step = settings.max_rate_change * seconds
        pan, tilt = np.clip(
            goal.clip(np.subtract(before, step), np.add(before, step)), -limits, limits
        )
        return Order((float(pan), float(tilt)), FOLLOWING)

    def look(
        self, settings: PanTiltSettings, side: int, before: Rates, seconds: float
    ) -> tuple[Rates, float]:
        self._turn(before, seconds, 0.0)
        self._target = None
        goal = side * min(LOOK_RATE, settings.max_pan_rate)
        pan = towards(before[0], goal, settings.max_rate_change * seconds)
        return (pan, 0.0), abs(pan)

    def _turn(self, rates: Rates, seconds: float, delay: float) -> tuple[Array, Array]:
        """Add a command. Gives the head's angles now, and as they were `delay` seconds ago."""
        time, pan, tilt = self._head[-1]
        self._head.append((time + seconds, pan + rates[0] * seconds, tilt + rates[1] * seconds))
        while self._head[0][0] < time - MEMORY:
            self._head.popleft()
        times, *angles = np.array(self._head).T
        then = [np.interp(times[-1] - delay, times, each) for each in angles]
        return np.array(self._head[-1][1:]), np.array(then)
