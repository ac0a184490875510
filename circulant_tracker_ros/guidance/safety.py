"""When a robot may act on the tracker's word. One state machine serves a base and a head."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from ..settings import Settings, setting
from .sighting import RIM, CameraView, Sighting

FROZEN = 0.15  # s of one picture while the robot is told to move
MOVING = 0.02  # m/s or rad/s: less may not change a picture
VIEWLESS = 6  # sightings for which one view may stand
LAG = 0.25  # s by which images may fall behind the freshest
TRANSPORT = 0.15  # s of true delay that are allowed beside an offset in the stamps
LEAVING = 3 * RIM  # a target that is lost this near a side has left by it
LONGEST_STEP = 0.2  # s; a gap in the images earns no leap in speed

DISABLED, WAITING, FOLLOWING = "disabled", "waiting for the tracker", "following"
LOOKING = "turning to look for the target"
SILENT = "stopped: the tracker is silent, or its camera is silent or frozen"

Rates = tuple[float, float]
STOP: Rates = 0.0, 0.0


@dataclass(frozen=True)
class SafetySettings(Settings):
    min_confidence: float = setting(0.5, "Stop below this confidence", 0.0, 1.0)
    timeout: float = setting(0.2, "Stop after so many seconds without a new image", 0.01, 600.0)
    max_age: float = setting(0.5, "Stop if an image is more seconds old; 0: no limit", 0.0, 600.0)
    max_stamp_offset: float = setting(
        1.0, "Go on slowly if every image is up to so many seconds old; 0: stop", 0.0, 5.0
    )
    resume_time: float = setting(
        10.0, "After a stop of more seconds, wait to be enabled again", 0.0, 1e9
    )
    look_angle: float = setting(
        1.2, "Radians to turn after a target that left by a side; 0: do not", 0.0, math.tau
    )
    look_time: float = setting(3.0, "Most seconds for that turn", 0.0, 60.0)


S = TypeVar("S", bound=SafetySettings)
S_contra = TypeVar("S_contra", bound=SafetySettings, contravariant=True)


class Order(NamedTuple):
    rates: Rates
    activity: str  # in words, for the log
    refused: bool = False  # it is a stop for safety
    final: bool = False  # only enabling it again lifts this stop


def stop(reason: str) -> Order:
    return Order(STOP, f"stopped: {reason}", refused=True)


def hold(reason: str) -> Order:
    return Order(STOP, f"stopped until it is enabled again: {reason}", refused=True, final=True)


class Law(Protocol[S_contra]):
    """How one kind of robot moves. `before` was its last command, for the last `seconds`."""

    def restart(self) -> None:
        """It is enabled again: keep only what is known of the target itself."""

    def steer(
        self,
        settings: S_contra,
        sighting: Sighting,
        view: CameraView,
        before: Rates,
        seconds: float,
    ) -> Order:
        """Towards a target that can be trusted."""

    def look(
        self, settings: S_contra, side: int, before: Rates, seconds: float
    ) -> tuple[Rates, float]:
        """To the left for a side of 1, or to the right for -1; and that turn's rad/s."""


class Supervisor(Generic[S]):
    """Every method takes the time, in seconds on a steady clock, and gives the order to send.

    None means that nothing is to be sent.
    """

    def __init__(self, settings: S, law: type[Law[S]]) -> None:
        self.settings, self._new_law = settings, law
        self.order = Order(STOP, DISABLED)
        self._view = CameraView()
        self._viewless = -math.inf  # how many sightings have come since
        self._law, self._known = law(), ""  # and the target that it has learnt about
        self._begin(0.0)

    def _begin(self, now: float) -> None:
        self._law.restart()
        self._target = ""
        self._heard, self._stamp, self._clock = now, 0.0, 0.0
        self._least_age = math.inf
        self._unfollowed = self._frozen = 0.0  # s
        self._side, self._turned = 0, 0.0  # by which the target may have left, and rad since

    @property
    def enabled(self) -> bool:
        return self.order.activity != DISABLED

    @property
    def viewless(self) -> bool:
        """Whether it follows without the stops that need a view, since none has ever come."""
        return bool(self._target) and self._viewless == -math.inf

    def enable(self, now: float) -> None:
        """Begin afresh, unless it is following."""
        if not self.enabled or self.order.refused:
            self.order = Order(STOP, WAITING)
            self._begin(now)

    def disable(self) -> Order:
        self.order = Order(STOP, DISABLED)
        return self.order

    def show(self, view: CameraView) -> None:
        """Take the rest of the view, for the sightings that come next."""
        # A tracker that is started again has forgotten that there was depth.
        expected = self._view.expects_depth or view.expects_depth or view.obstacles is not None
        self._view, self._viewless = view._replace(expects_depth=expected), 0

    def watch(self, now: float) -> Order | None:
        """Call this often: it gives the zeros when no image comes."""
        if not self.enabled or now - self._heard <= self.settings.timeout:
            return None
        self._side = 0
        if not self.order.final:
            self.order = Order(STOP, SILENT, refused=True)
        return self.order

    def see(self, sighting: Sighting, now: float) -> Order | None:
        if sighting.target != self._known:
            self._law, self._known = self._new_law(), sighting.target
        # The same image again is no news, and must not keep the watchdog quiet.
        repeated = sighting.stamp and sighting.stamp == self._stamp and self.settings.max_age
        if not self.enabled or (repeated and sighting.state != "idle"):
            return None
        # The stamps' pace is the robot's, in a simulator too. Some cameras leave them at zero.
        waited = now - self._heard
        step = sighting.stamp - self._stamp if 0 < self._stamp < sighting.stamp else waited
        # How long a loss has lasted goes by the node's clock, which a wrong stamp cannot move.
        clock = sighting.stamp + sighting.age
        if self._target:
            self._unfollowed += max(clock - self._clock, 0.0) if clock and self._clock else waited
        self._heard, self._stamp, self._clock = now, sighting.stamp, clock
        if not self.order.final:
            self.order = self._decide(sighting, min(step, LONGEST_STEP))
        return self.order

    def _decide(self, sighting: Sighting, step: float) -> Order:
        if self._target and sighting.target != self._target:
            return hold("the target has changed" if sighting.target else "the target was cleared")
        if sighting.state == "tracking":
            self._target = sighting.target
        if self._unfollowed > self.settings.resume_time + LONGEST_STEP:
            return hold(f"it could not follow for over {self.settings.resume_time:g} s")
        if self.order.activity in (WAITING, SILENT):
            step = 0.0
        if fault := self._camera_fault(sighting, step) or _malformed(sighting):
            self._side = 0
            return stop(fault)
        if sighting.state != "tracking":
            return self._look(step) or stop("the target is lost")
        if not sighting.confidence >= self.settings.min_confidence:
            self._side = self._side and _side(sighting)
            return stop("the target is doubtful")
        age = sighting.age if self.settings.max_age else 0.0
        sighting = sighting._replace(age=age, unseen=self._unfollowed)
        order = self._law.steer(self.settings, sighting, self._view, self.order.rates, step)
        if order.refused:
            self._side = 0
            return order
        self._unfollowed, self._side, self._turned = 0.0, _side(sighting), 0.0
        if order.activity == FOLLOWING and sighting.age > self.settings.max_age:
            return order._replace(activity=f"following slowly: {_aged(self._least_age)}")
        return order

    def _camera_fault(self, sighting: Sighting, step: float) -> str | None:
        settings, view, age = self.settings, self._view, sighting.age
        if not view.repeated:
            self._frozen = 0.0
        elif max(map(abs, self.order.rates)) > MOVING:
            self._frozen += step
        self._least_age = min(self._least_age, abs(age))
        self._viewless += 1
        if self._viewless > VIEWLESS:
            return "the tracker's topic view has stopped"
        if view.mixed:
            return "two cameras publish on the image topic"
        if self._frozen >= FROZEN:
            return "the picture is frozen, though the robot was told to move"
        # A constant offset in the stamps cannot be told from a delay, but falling behind can.
        offset = settings.max_stamp_offset and settings.max_stamp_offset + TRANSPORT
        oldest = self._least_age + LAG if self._least_age <= offset else 0.0
        if settings.max_age and not -settings.max_age <= age <= max(settings.max_age, oldest):
            return "the images are stale, or stamped by another clock; see max_age and use_sim_time"
        return None

    def _look(self, step: float) -> Order | None:
        settings = self.settings
        rates, turn = self._law.look(settings, self._side, self.order.rates, step)
        self._turned += turn * step
        if self._turned >= settings.look_angle or self._unfollowed > settings.look_time:
            self._side = 0
        return Order(rates, LOOKING) if self._side else None


def towards(value: float, goal: float, step: float) -> float:
    return min(max(goal, value - step), value + step)


def _malformed(sighting: Sighting) -> str | None:
    if sighting.state not in ("tracking", "lost"):
        return "there is no target"
    numbers = *sighting.box, sighting.shape
    if not (all(map(math.isfinite, numbers)) and min(numbers[2:]) > 0):
        return "the status has no box"
    return None


def _side(sighting: Sighting) -> int:
    """1 for a box at the image's left edge, -1 at its right, and 0 at neither or both."""
    left, _, right, _ = sighting.box.edges
    return int(left < LEAVING) - int(right > 1 - LEAVING)


def _aged(age: float) -> str:
    return f"the images are {age:.1f} s old, or their stamps are so early"
