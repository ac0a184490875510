"""One target among several: its loop, its time, and where it has lately been."""

from __future__ import annotations

from collections import deque
from itertools import takewhile
from typing import NamedTuple

from ..box import Box
from ..media.frame import Frame
from .clock import Clock
from .estimate import Estimate, State
from .loop import Loop

REMEMBERED = 300  # frames, for a detector's boxes that come late
NEAR = 0.1  # s within which an image stands in for the detector's
MATCHES = 3
PASSING = 1.5  # s for which it may cover another thing, and still be only passing it
YOUNG = 3.0  # s for which a detector's track can still turn out to be a lost target


class _Moment(NamedTuple):
    stamp: float
    age: float
    box: Box | None  # None while it was lost


class Target:
    def __init__(self, loop: Loop, frame: Frame, stamp: float | None) -> None:
        self.loop = loop
        self.kind: str | None = ""  # its class, as a detector names it; None if that is not known
        self.detectable = False  # that class is one which the detector reports
        self.seeded = False  # a detector began it
        self.primary = False  # so it never rests, nor makes room for another
        self.superseded = False  # an older target has turned out to be this one
        self.age = self.unseen = 0.0  # s
        self.estimate = Estimate(loop.box, 1.0, State.TRACKING)
        self._clock, self._size = Clock(stamp), (frame.width, frame.height)
        self._past = deque([_Moment(stamp or 0.0, 0.0, loop.box)], REMEMBERED)
        self._matches = 0  # in a row, while its class is not known
        self._covering: tuple[float, float] | None = None  # its ages when it first and last did

    @property
    def ended(self) -> bool:
        return self.superseded or (self.seeded and self.loop.proposals.given_up)

    def mark_seeded(self) -> None:
        """A detector began it, so it is the whole of what that sees."""
        self.seeded = self.loop.track.testimony.whole = True

    def may_be(self, lost: Target) -> bool:
        """Whether a detector may have begun this track on that target, as it came back."""
        young = self.age < min(lost.unseen, YOUNG)
        akin = lost.kind == self.kind or not lost.detectable
        return self.seeded and young and akin and not self.primary and not lost.loop.tracking

    def aim(self, frame: Frame, stamp: float | None, yields: bool) -> None:
        (width, height), self._size = self._size, (frame.width, frame.height)
        if (width, height) != self._size:
            self.loop.stretch(frame.width / width, frame.height / height, frame)
            self._past.clear()
        seconds = self._clock.step(stamp)
        self.age, self.unseen = self.age + seconds, self.unseen + seconds
        self.loop.aim(frame, seconds, yields)

    def finish(self, frame: Frame, stamp: float | None, may_rest: bool) -> None:
        self.estimate = self.loop.finish(frame, may_rest)
        tracking = self.estimate.state is State.TRACKING
        self.unseen *= not tracking
        self._past.append(_Moment(stamp or 0.0, self.age, self.estimate.box if tracking else None))

    def lose(self) -> None:
        self.loop.lose()
        if not self.loop.tracking:
            self.estimate = Estimate(self.estimate.box, 0.0, State.LOST)

    def box_at(self, stamp: float) -> Box | None:
        """Where it was reported in the image with this stamp."""
        nearest = min(reversed(self._past), key=lambda each: abs(each.stamp - stamp), default=None)
        return nearest.box if nearest and abs(nearest.stamp - stamp) < NEAR else None

    def boxes_since(self, seconds: float) -> list[Box]:
        """Where it was reported in so many seconds past, the latest first."""
        recent = takewhile(lambda each: self.age - each.age <= seconds, reversed(self._past))
        return [each.box for each in recent if each.box]

    def is_passing(self, covers: bool) -> bool:
        """Whether it only lately began to cover another thing. Each detector frame has to ask."""
        first, last = self._covering or (self.age, self.age)
        if covers:
            self._covering = first, self.age
        elif self.age - last > PASSING:
            self._covering = None
        return covers and self.age - first < PASSING

    def match(self, kind: str | None) -> None:
        """It takes the class of detections that are on it several times while it is sure."""
        self._matches = self._matches + 1 if kind is not None and self.loop.track.belief.sure else 0
        if self._matches >= MATCHES:
            self.kind = kind
