"""Walkers, obstacles and a robot on a floor. Metres, seconds and radians."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..guidance.safety import STOP, Rates

RATE = 30  # steps, and images, a second
WALKER_SIZE = 0.5, 1.6
ROBOT_RADIUS = 0.25
_WALKER_LAG, _MOTOR_LAG = 0.3, 0.08  # seconds in which each makes most of a change of speed


class Pose(NamedTuple):
    x: float
    y: float
    heading: float = 0.0

    def after(self, speed: float, turn: float) -> Pose:
        """One step later."""
        way, angle = speed / RATE, turn / RATE
        midway = self.heading + angle / 2
        x, y = self.x + way * math.cos(midway), self.y + way * math.sin(midway)
        return Pose(x, y, self.heading + angle)

    def sees(self, other: Pose) -> tuple[float, float]:
        """How far ahead of this pose the other is, and how far to its left."""
        x, y = other.x - self.x, other.y - self.y
        cosine, sine = math.cos(self.heading), math.sin(self.heading)
        return x * cosine + y * sine, y * cosine - x * sine

    def beside(self, ahead: float, left: float, turn: float = 0.0) -> Pose:
        """The place that this pose sees there."""
        cosine, sine = math.cos(self.heading), math.sin(self.heading)
        x, y = self.x + ahead * cosine - left * sine, self.y + ahead * sine + left * cosine
        return Pose(x, y, self.heading + turn)

    def distance(self, other: Pose) -> float:
        return math.dist(self[:2], other[:2])


class Thing:
    """What stands in the world: a walker, a pillar, a screen or a box. Its script is built by
    calls that each add some seconds, and it stays where that ends."""

    def __init__(
        self, kind: str, start: Pose, size: tuple[float, float] = WALKER_SIZE, outfit: int = 0
    ) -> None:
        self.kind, self.size, self.outfit = kind, size, outfit
        self.route, self._heights, self._pace = [start], [1.0], STOP

    @property
    def end(self) -> Pose:
        return self.route[-1]

    @property
    def seconds(self) -> float:
        return len(self.route) / RATE

    def at(self, step: int) -> tuple[Pose, float]:
        """Its pose, and the share of its height that it stands to."""
        step = min(step, len(self.route) - 1)
        return self.route[step], self._heights[step]

    def walk(self, seconds: float, speed: float = 0.0, angle: float = 0.0) -> Thing:
        for _ in range(round(seconds * RATE)):
            self._pace = _eased(self._pace, (speed, angle / seconds), _WALKER_LAG)
            self.route.append(self.end.after(*self._pace))
            self._heights.append(self._heights[-1])
        return self

    def face(self, angle: float) -> Thing:
        """Turn at once."""
        self.route[-1] = self.end.beside(0, 0, angle)
        return self

    def crouch(self, seconds: float, height: float) -> Thing:
        count, before = round(seconds * RATE), self._heights[-1]
        self.route += [self.end] * count
        self._heights += [before + (height - before) * (i + 1) / count for i in range(count)]
        return self


@dataclass
class World:
    """With `head`, the robot stands still, and its rates are those of a pan-tilt head."""

    seed: int
    target: Thing
    others: Sequence[Thing] = ()
    head: bool = False
    clicks: bool = False  # the target is picked by two clicks, each a little off
    step: int = 0
    robot: Pose = field(default=Pose(0.0, 0.0))
    tilt: float = 0.0
    motors: Rates = STOP

    @property
    def steps(self) -> int:
        return len(self.target.route)

    @property
    def walker(self) -> Pose:
        return self.target.at(self.step)[0]

    @property
    def speed(self) -> float:
        return 0.0 if self.head else self.motors[0]

    def advance(self, command: Rates) -> None:
        self.motors = _eased(self.motors, command, _MOTOR_LAG)
        if self.head:
            self.robot = self.robot.after(0.0, self.motors[0])
            self.tilt += self.motors[1] / RATE
        else:
            self.robot = self.robot.after(*self.motors)
        self.step += 1


def _eased(rates: Rates, goal: Rates, lag: float) -> Rates:
    share = 1 - math.exp(-1 / RATE / lag)
    return rates[0] + share * (goal[0] - rates[0]), rates[1] + share * (goal[1] - rates[1])
