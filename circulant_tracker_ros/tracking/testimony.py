"""What a detector and the other targets say about one target."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..box import Box
from .belief import CERTAIN, Belief
from .descriptors import View
from .motion import Motion

SAME_THING = 0.5  # IoU
NEARLY = 0.3  # IoU at which a detector's box still bears a box out
PART = 0.7  # it also bears out one with this share inside it,
LEAST_PART = 0.15  # if that fills this much of it
SPEED = 3.0  # sizes a second that a thing may have moved since the detector's image
LEAST_MISSES = 3  # a detector misses a thing now and then, however slow it is
STALE, STALE_PERIODS = 2.0, 3  # s, and its periods, of silence after which a detector has stopped
BACKING_TIME = 2.0  # s in which a detection, and a course that is unseen, fade
VETO = -0.5  # log odds


class Neighbour(NamedTuple):
    """Another thing in this frame."""

    box: Box
    view: View | None = None  # if its own track has one


class Absentee(NamedTuple):
    """Another target that is lost."""

    motion: Motion
    view: View


class News(NamedTuple):
    """What others say of one frame."""

    peers: Sequence[Neighbour] = ()  # the other targets that are being tracked
    detections: Sequence[Box] | None = None  # that no peer holds; None if no detector looked
    age: float = 0.0  # s by which those that are not on the target are out of date
    absentees: Sequence[Absentee] = ()  # told only to a target that is lost
    crowded: bool = False  # this is a further target, with a peer close by

    def detection_on(self, box: Box) -> Box | None:
        """The detection that bears this box out."""
        best = max(self.detections or (), key=lambda each: agreement(box, each), default=None)
        return best if best and agreement(box, best) else None

    def taken(self, box: Box) -> bool:
        return bool(self.peers) and any(peer.box.iou(box) > NEARLY for peer in self.peers)


NO_NEWS = News()


def agreement(box: Box, detection: Box) -> float:
    """Their IoU, or 0 if they are not of one thing. A user may mark a part, such as a shirt."""
    iou = box.iou(detection)
    return iou if iou > NEARLY or (iou > LEAST_PART and _is_part(box, detection)) else 0.0


def _is_part(box: Box, detection: Box) -> bool:
    return box.shared_area(detection) > PART * box.width * box.height


def within_reach(detection: Box, box: Box, age: float) -> bool:
    """Whether what was detected so many seconds ago may be in this box by now."""
    return bool(agreement(box, detection)) or detection.distance(box) < SPEED * age


class Backing(NamedTuple):
    """How far a detector vouches for a candidate."""

    detected: bool = False  # in this frame
    weight: float = 0.0  # 1 if so; it fades between the detector's frames
    course: float = 0.0  # from 0 to 1: the detection was where the target should be


class Testimony:
    """What a detector has said lately. At a `doubt` of 1, it has long failed to see the target."""

    def __init__(self, miss_time: float) -> None:
        self._miss_time = miss_time or math.inf
        self._silence = self._period = 0.0  # s
        self._last = Backing()  # when the thing in the box was last detected
        self._framing: tuple[Box, Box] | None = None  # the target's first detection, and its box
        self.doubt = 0.0
        self.whole = False  # the target is known to be all that the detector sees of it

    @property
    def odds(self) -> float:
        """The most log odds for a box that the detector has not borne out."""
        return CERTAIN + self.doubt * (VETO - CERTAIN) if self.doubt else math.inf

    @property
    def vetoes(self) -> bool:
        return self.doubt >= 1

    @property
    def lasting(self) -> Backing:
        """For a box that carries on from the last."""
        share = math.exp(-self._silence / BACKING_TIME) * (1 - self.doubt)
        return Backing(False, share * self._last.weight, share * self._last.course)

    @property
    def frames_alike(self) -> bool:
        """Whether the detector is known to box the target as the user did."""
        return self.whole or bool(self._framing and Box.iou(*self._framing) > SAME_THING)

    def framed(self, detection: Box) -> Box:
        """The target's box, if this detection is of it."""
        if self._framing and not self.frames_alike:
            return self._framing[1].carried(self._framing[0], detection)
        return detection

    def corrects(self, box: Box, detection: Box) -> bool:
        """Whether the box should move to it: it is near, or has shrunk or swollen around it."""
        return (
            box.iou(detection) > SAME_THING
            or (self.whole and _is_part(box, detection))
            or (self.frames_alike and _is_part(detection, box))
        )

    def resume(self, earlier: Testimony) -> None:
        """Take over from the track that another backend had on this target."""
        self.whole, self._period = earlier.whole, earlier._period
        self.doubt = earlier.doubt if self._miss_time < math.inf else 0.0

    def wait(self, seconds: float) -> None:
        self._silence += seconds
        if self._silence > max(STALE, STALE_PERIODS * self._period):
            self.doubt, self._last = 0.0, Backing()

    def hear(self) -> None:
        """The detector has looked. That counts as a miss, until `note` takes it back."""
        self._period, self._silence = self._silence, 0.0
        step = min(self._period / self._miss_time, 1 / LEAST_MISSES)
        self.doubt = min(self.doubt + step, 1.0)

    def note(self, backing: Backing, belief: Belief, box: Box, news: News) -> None:
        """This is the box that a check has chosen."""
        if backing.detected or not backing.weight:
            self._last = backing
        if backing.detected and belief.upheld:
            self.doubt = 0.0
        if not self._framing and belief.tracking and (detection := news.detection_on(box)):
            self._framing = detection, box
