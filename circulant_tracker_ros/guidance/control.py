"""How a wheeled base follows: its rates are m/s forwards, and rad/s to the left."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..settings import setting
from .facing import Facing
from .gauge import Gauge
from .obstacles import free_way
from .odometer import Odometer
from .parallax import trial_speed
from .safety import FOLLOWING, Order, Rates, SafetySettings, hold, stop, towards
from .sighting import CameraView, Sighting

REACTION = 0.2  # s from a command to its effect on the wheels
USUAL_DELAY = 0.4  # s around the whole loop, up to which the gains hold in full
UNSTAMPED_AGE = 0.25  # s that are allowed for, where a camera does not say
LOOK_TURN = 1.0  # rad/s; a faster turn blurs the picture
BLOCKED = "following, but something is in the way"
DEPTH_SILENT = "following on the spot: the depth images have stopped, or are missing or unusable"


@dataclass(frozen=True)
class FollowSettings(SafetySettings):
    distance: float = setting(1.5, "Metres to keep from the camera to the target", 0.1, 100.0)
    max_speed: float = setting(1.0, "Forwards, in m/s", 0.0, 30.0)
    max_reverse: float = setting(0.2, "Backwards, where the camera sees nothing, in m/s", 0.0, 30.0)
    max_turn: float = setting(1.5, "In rad/s", 0.0, 30.0)
    max_acceleration: float = setting(1.5, "In m/s^2; a stop for safety is at once", 0.01, 100.0)
    max_turn_acceleration: float = setting(6.0, "In rad/s^2", 0.01, 100.0)
    speed_gain: float = setting(1.5, "m/s for each metre too far", 0.0, 20.0)
    turn_gain: float = setting(3.0, "rad/s for each radian off centre", 0.0, 20.0)
    robot_width: float = setting(0.5, "Metres, for the corridor that must be free", 0.01, 10.0)
    clearance: float = setting(0.55, "Metres from the camera to stop at an obstacle", 0.0, 100.0)
    target_shape: float = setting(
        0.0, "With target_height: the target's width over its height; 0: a person", 0.0, 100.0
    )
    stamped: bool = setting(False, "Publish TwistStamped in place of Twist; read-only")
    base_frame: str = setting("base_link", "The frame_id of a TwistStamped")


class Follow:
    """The law for one target."""

    def __init__(self) -> None:
        self._gauge = Gauge()
        self.restart()

    def restart(self) -> None:
        self._odometer, self._facing = Odometer(), Facing()
        self._gauge.restart()

    def steer(
        self,
        settings: FollowSettings,
        sighting: Sighting,
        view: CameraView,
        before: Rates,
        seconds: float,
    ) -> Order:
        sighting = sighting._replace(age=max(sighting.age, 0.0))  # the camera's clock may be ahead
        reading = self._odometer.read(before[0], seconds, sighting.age)
        try:
            distance = self._gauge.distance(
                sighting, view, reading, settings.distance, settings.target_shape
            )
        except ValueError as doubt:
            return stop(str(doubt))
        self._facing.update(distance, reading, before[0])
        if self._facing.backwards:
            return hold("driving takes it away from the target; does the camera face backwards?")
        if not sighting.stamp:
            sighting = sighting._replace(age=UNSTAMPED_AGE)
        speed, turn = steer(settings, sighting, distance, before, seconds)
        if view.range_from_height:
            speed = min(speed, trial_speed(reading.forwards, sighting.age + REACTION, seconds))
        if self._facing.pausing:
            return Order((0.0, turn), "pausing, to see whether the target moves away by itself")
        if view.obstacles is None:
            if view.expects_depth:
                return Order((min(speed, 0.0), turn), DEPTH_SILENT)
            return Order((speed, turn), FOLLOWING)
        clearance = min(settings.clearance, settings.distance)
        way = free_way(view.obstacles, settings.robot_width, clearance)
        limit = stopping_speed(settings, way, sighting.age)
        blocked = limit < min(speed, 0.05)
        return Order((min(speed, limit), turn), BLOCKED if blocked else FOLLOWING)

    def look(
        self, settings: FollowSettings, side: int, before: Rates, seconds: float
    ) -> tuple[Rates, float]:
        goal = side * min(LOOK_TURN, settings.max_turn)
        turn = towards(before[1], goal, settings.max_turn_acceleration * seconds)
        return (0.0, turn), abs(turn)


def steer(
    settings: FollowSettings, sighting: Sighting, distance: float, before: Rates, seconds: float
) -> Rates:
    """The command that follows `before` after so many seconds, with nothing in the way."""
    bearing, age = sighting.direction[0], sighting.age
    calm = min(USUAL_DELAY / (age + REACTION), 1.0)
    gap = distance - settings.distance
    speed = min(calm * settings.speed_gain * abs(gap), stopping_speed(settings, abs(gap), age))
    top = settings.max_speed * (calm if age > settings.max_age else 1.0)
    speed = min(math.copysign(speed, gap) * max(math.cos(bearing), 0), top)
    speed = towards(before[0], speed, settings.max_acceleration * seconds)
    turn = calm * settings.turn_gain * bearing
    turn = towards(before[1], turn, settings.max_turn_acceleration * seconds)
    return (
        min(max(speed, -settings.max_reverse), settings.max_speed),
        towards(0.0, turn, settings.max_turn),
    )


def stopping_speed(settings: FollowSettings, way: float, age: float) -> float:
    """The v from which it stops within `way`, as an image of this age had it: v t + v^2 / 2a.

    t is some times the delay, since the robot went faster than v during it.
    """
    braking = settings.max_acceleration
    lead = braking * 2.5 * (age + REACTION / 2)
    return math.sqrt(lead**2 + 2 * braking * max(way, 0.0)) - lead
