"""What identity and the distractors are taught while the target is sure, and when."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from itertools import cycle

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..media.frame import Frame
from .bounds import visible_share
from .distractors import Distractors
from .identity import Identity, Likeness, View
from .redetection import Redetector
from .scoring import MIN_VISIBLE

LESSON_TIME = 0.25  # s
SURVEY_TIME = 2.0
SURVEYED = 4  # places
APART = 0.1  # IoU
BETTER = 0.15  # in the identity score
ALIKE = 1.5  # the distance between views within which a place in the survey is worth following

# Shifts in widths and heights. Whatever comes to cover the target passes through one of the first.
RING = (-1, 0), (1, 0), (0, -1), (-1, 0.15), (1, 0.15), (0, 1), (-1.8, 0), (1.8, 0)
SLIPS = (0.08, 0.03, 1.1), (-0.08, -0.03, 1.0), (0.0, 0.0, 0.88)  # and factors on the size


class Lessons:
    """Other things are learnt at once, and the target's own views after a delay.

    So someone who takes the box is not learnt before identity has had time to notice, and a view
    that has come to look more like another thing by then is dropped.
    """

    def __init__(
        self,
        backend: Backend,
        identity: Identity,
        distractors: Distractors,
        redetector: Redetector,
        delay: float,
    ) -> None:
        self._backend, self._identity, self._distractors = backend, identity, distractors
        self._redetector, self._delay = redetector, delay
        self._waiting: deque[tuple[float, View]] = deque()
        self._ring = cycle(RING)
        self._score = 1.0  # of the box, at the last lesson
        self._time = self._taught = self._surveyed = 0.0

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
        while self._waiting and self._waiting[0][0] <= self._time:
            self._identity.learn(self._waiting.popleft()[1])

    def teach(
        self, frame: Frame, box: Box, likeness: Likeness, others: Iterable[Candidate]
    ) -> None:
        """The target is surely in this box, and so these other peaks are not the target."""
        if self._time - self._taught < LESSON_TIME:
            return
        self._taught, self._score = self._time, likeness.score
        # A new track has few views, and cannot afford to wait so long for more.
        self._waiting.append((self._time + min(self._delay, self._time), likeness.view))
        self._redetector.learn(frame, box)
        self._learn_beside(frame, box)
        for other in others:
            self._learn_distractor(frame, box, other)
        if self._time - self._surveyed > SURVEY_TIME:
            self._survey(frame, box)

    def _learn_beside(self, frame: Frame, box: Box) -> None:
        dx, dy = next(self._ring)
        beside = box.moved(dx * box.width, dy * box.height)
        if visible_share(beside, frame) > MIN_VISIBLE:
            self._identity.learn_other(self._identity.view(frame, beside))

    def _learn_distractor(self, frame: Frame, box: Box, other: Candidate) -> None:
        if other.box.iou(box) < APART:
            likeness = self._identity.compare(self._identity.view(frame, other.box))
            # If it is far more like the target than the box is, the box may be the wrong one.
            if likeness.score < self._score + BETTER:
                self._distractors.add(other, likeness)
                self._identity.learn_other(likeness.view)

    def _survey(self, frame: Frame, box: Box) -> None:
        """Meet the look-alikes beyond the backend's window, which a search would come upon."""
        self._surveyed = self._time
        alike = []
        for place in self._redetector.around(frame, box, SURVEYED):
            if place.iou(box) < APART:
                view = self._identity.view(frame, place)
                if self._identity.compare(view).distance < ALIKE:
                    alike.append(place)
                else:
                    self._identity.learn_other(view)
        for peaks in self._backend.locate(frame, alike):
            self._learn_distractor(frame, box, next(peaks))
