"""What identity and the distractors are taught while the target is sure, and when."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import NamedTuple

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..media.frame import Frame
from .bounds import visible_share
from .descriptors import View
from .distractors import ALIKE, Distractors
from .identity import Identity
from .redetection import Redetector
from .scoring import MIN_VISIBLE
from .settings import TrackSettings
from .testimony import Neighbour

WELL_FRAMED = 3.0  # log odds of a fitting box, above which a view is never taken back
SURVEYED = 4  # places
MET, NEAR = 2, 3.0  # so many known others, within so many sizes, are followed as distractors
CROWDED_PAUSE = 2  # times as long between meetings, for a further target among its peers

# Shifts in widths and heights. Whatever comes to cover the target passes through one of the first.
RING = (-1, 0), (1, 0), (0, -1), (-1, 0.15), (1, 0.15), (0, 1), (-1.8, 0), (1.8, 0)
SLIPS = (0.08, 0.03, 1.1), (-0.08, -0.03, 1.0), (0.0, 0.0, 0.88)  # and factors on the size


class _Waiting(NamedTuple):
    due: float
    view: View
    fit: float


class Lessons:
    """Other things are learnt at once, and the target's own views after a delay.

    So someone who takes the box is not learnt before identity has had time to notice. A view is
    dropped if the track breaks meanwhile, or if it has come to look more like another thing.
    """

    def __init__(
        self,
        backend: Backend,
        identity: Identity,
        distractors: Distractors,
        redetector: Redetector,
        settings: TrackSettings,
    ) -> None:
        self._backend, self._identity, self._distractors = backend, identity, distractors
        self._redetector, self._settings = redetector, settings
        self._waiting: deque[_Waiting] = deque()
        self._ring = cycle(RING)
        self._time = self._taught = self._surveyed = 0.0
        self._met, self._meetings = -math.inf, 0

    def begin(self, frame: Frame, box: Box) -> None:
        """Learn the first box as it might have been drawn, and what surrounds it."""
        for dx, dy, factor in SLIPS:
            slipped = box.moved(dx * box.width, dy * box.height).scaled(factor)
            self._identity.learn(self._identity.view(frame, slipped))
        for _ in RING:
            self._learn_beside(frame, box)
        self._survey(frame, box)

    def advance(self, seconds: float) -> None:
        self._time += seconds
        while self._waiting and self._waiting[0].due <= self._time:
            self._identity.learn(self._waiting.popleft().view)

    def retract(self) -> None:
        """The track is broken, so the box may already have been leaving it in the last views."""
        self._waiting = deque(each for each in self._waiting if each.fit > WELL_FRAMED)

    def teach(
        self, frame: Frame, box: Box, view: View, fit: float, others: Iterable[Candidate]
    ) -> None:
        """The target is surely in this box, and so these other peaks are not the target."""
        settings = self._settings
        if self._time - self._taught < settings.lesson_time:
            return
        self._taught = self._time
        # A new track has few views, and cannot afford to wait so long for more.
        delay = min(settings.view_delay, self._time)
        self._waiting.append(_Waiting(self._time + delay, view, fit))
        self._redetector.learn(frame, box)
        self._learn_beside(frame, box)
        for other in others:
            self._learn_distractor(frame, box, other.box)
        if self._time - self._surveyed > settings.survey_time:
            self._survey(frame, box)

    def meet(
        self, frame: Frame, box: Box, others: Sequence[Neighbour], sure: bool, crowded: bool
    ) -> None:
        """These are known to be other things. The nearest are learnt, and the rest take turns."""
        if not others:
            return
        others = sorted(others, key=lambda each: box.distance(each.box))
        pause = self._settings.lesson_time * (CROWDED_PAUSE if crowded else 1)
        if sure and self._time - self._met >= pause:
            self._met, self._meetings = self._time, self._meetings + 1
            near = [each for each in others[:MET] if box.distance(each.box) < NEAR]
            for other in near:
                self._learn_distractor(frame, box, *other)
            if rest := others[len(near) :]:
                place, view = rest[self._meetings % len(rest)]
                if place.iou(box) < self._settings.apart_iou:
                    self._identity.learn_other(view or self._identity.view(frame, place))
        for other in others:
            self._distractors.follow(other.box)

    def _learn_beside(self, frame: Frame, box: Box) -> None:
        dx, dy = next(self._ring)
        beside = box.moved(dx * box.width, dy * box.height)
        if visible_share(beside, frame) > MIN_VISIBLE:
            self._identity.learn_other(self._identity.view(frame, beside))

    def _learn_distractor(
        self, frame: Frame, box: Box, other: Box, view: View | None = None
    ) -> None:
        if other.iou(box) < self._settings.apart_iou:
            view = view or self._identity.view(frame, other)
            self._distractors.add(other, self._identity.learn_other(view))

    def _survey(self, frame: Frame, box: Box) -> None:
        """Meet the look-alikes beyond the backend's window, which a search would come upon."""
        self._surveyed, apart = self._time, self._settings.apart_iou
        alike = []
        for place in self._redetector.around(frame, box, SURVEYED):
            if place.iou(box) < apart:
                view = self._identity.view(frame, place)
                if self._identity.looks(view).distance < ALIKE:
                    alike.append(place)
                else:
                    self._identity.learn_other(view)
        # The backend places them well enough to be followed.
        for peaks in self._backend.locate(frame, alike):
            self._learn_distractor(frame, box, next(peaks).box)
