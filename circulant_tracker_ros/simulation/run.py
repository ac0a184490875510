"""One run of the closed loop, and its scores."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..box import Box
from ..guidance.safety import STOP, Rates
from ..media.cdr import SECOND
from .camera import FOCAL, WIDTH, Camera, RenderedShot
from .world import RATE, ROBOT_RADIUS, World

_CREEPING = 0.02  # m/s


class Answer(NamedTuple):
    """What the tracker and the follower make of a shot."""

    state: str
    confidence: float
    box: Box
    bearing: float
    range: float
    command: Rates


# Gets a shot, its stamp and the present time, both in nanoseconds since the run began.
Driver = Callable[[RenderedShot, int, int], Answer]


def drive(world: World, driver: Driver, delay: float) -> Iterator[tuple[RenderedShot, Answer]]:
    """Step the world to its end. Each shot reaches the driver `delay` seconds after it is taken."""
    camera, command = Camera(world), STOP
    on_the_way: deque[tuple[RenderedShot, int]] = deque()
    while world.step < world.steps:
        now = world.step * SECOND // RATE
        on_the_way.append((camera.shoot(), now))
        answer = None
        if len(on_the_way) > round(delay * RATE):
            shot, stamp = on_the_way.popleft()
            answer = driver(shot, stamp, now)
            yield shot, answer
        # A command takes effect a step later, which stands for the time to compute it.
        world.advance(command)
        command = answer.command if answer else STOP


class RunScores(NamedTuple):
    followed: bool  # at the end: the right one is tracked, and the robot has come as near as it can
    nearest: float  # metres to the target, at the least, while the robot drives towards it
    clearance: float  # metres from the robot's rim to anything else in view, likewise
    strayed: float  # metres driven while the box is on someone in other clothes
    hidden: float  # seconds in which less than a tenth of the target was in sight
    off_centre: float  # degrees from the optical axis to the target, the median
    off_centre_max: float  # and the most, after the first second
    bearing_error: float  # degrees, the median over the frames reported as tracked
    range_error_p95: float  # a share of the true range, over those frames


class RunScorer:
    """Nothing stops the robot but its own commands, so a clearance below 0 is a collision."""

    def __init__(self, world: World, distance: float) -> None:
        self._world, self._distance = world, distance
        self._followed, self._hidden, self._strayed = False, 0, 0.0
        self._nearest = self._clearance = math.inf
        self._off_centres: list[float] = []
        self._bearing_errors: list[float] = []
        self._range_errors: list[float] = []

    def add(self, shot: RenderedShot, answer: Answer) -> None:
        world, tracking = self._world, answer.state == "tracking"
        apart, on_target = world.robot.distance(world.walker), answer.box.iou(shot.box)
        arrived = world.head or abs(apart / self._distance - 1) < 0.35 or self._is_blocked()
        self._followed = tracking and on_target > 0.5 and arrived
        if world.speed > _CREEPING:
            self._drive(apart)
            if tracking and max(map(answer.box.iou, shot.strangers), default=0) > on_target + 0.3:
                self._strayed += world.speed / RATE
        self._hidden += shot.visible < 0.1
        self._off_centres.append(math.degrees(shot.off_centre))
        if tracking:
            self._bearing_errors.append(math.degrees(answer.bearing - shot.bearing))
            self._range_errors.append(answer.range / shot.range - 1)

    def scores(self) -> RunScores:
        return RunScores(
            self._followed,
            self._nearest,
            self._clearance,
            self._strayed,
            self._hidden / RATE,
            _percentile(self._off_centres, 50),
            _percentile(self._off_centres[RATE:], 100),
            _percentile(self._bearing_errors, 50),
            _percentile(self._range_errors, 95),
        )

    def _drive(self, apart: float) -> None:
        if self._world.robot.sees(self._world.walker)[0] > 0:
            self._nearest = min(self._nearest, apart)
        for ahead, left, radius in self._others():
            if abs(left) - radius < ahead * WIDTH / 2 / FOCAL:
                gap = math.hypot(ahead, left) - radius - ROBOT_RADIUS
                self._clearance = min(self._clearance, gap)

    def _is_blocked(self) -> bool:
        return any(
            0 < ahead < self._distance and abs(left) < radius + 2 * ROBOT_RADIUS
            for ahead, left, radius in self._others()
        )

    def _others(self) -> Iterator[tuple[float, float, float]]:
        world = self._world
        for thing in world.others:
            yield *world.robot.sees(thing.at(world.step)[0]), thing.size[0] / 2


def _percentile(errors: Sequence[float], percent: float) -> float:
    known = [abs(error) for error in errors if not math.isnan(error)]
    return float(np.percentile(known, percent)) if known else math.nan
