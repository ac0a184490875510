"""The node's one target: its identity and its track, which outlive any one tracker."""

from __future__ import annotations

import logging
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...box import Box
from ...media.frame import Frame
from ...tracking.estimate import Estimate, State
from ...tracking.tracker import Tracker
from .history import StampedFrame

log = logging.getLogger(__name__)

# A new tracker learns from one frame alone, so that box must be more likely right than wrong.
_SURE = 0.5


class TargetIdentity(NamedTuple):
    id: str = ""
    label: str = ""


class Target:
    """Bad input raises ValueError and leaves everything as it was."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self.clear()

    def clear(self) -> None:
        self.identity = TargetIdentity()
        self._waiting: Box | None = None
        self._last_sure: tuple[Frame, Box, float] | None = None
        self._state = State.TRACKING

    @property
    def lost(self) -> bool:
        return self._state is State.LOST

    def set(self, box: Box, label: str, frames: Sequence[StampedFrame]) -> None:
        """Start a new track on the first of these frames, and catch up through the rest.

        Without any, it starts on the first that comes.
        """
        first = (frames[0].frame, box, frames[0].stamp) if frames else None
        if first:
            self._tracker.start(*first)
        self.clear()
        # Random, so that ids stay distinct between cameras and after a restart.
        self.identity = TargetIdentity(uuid.uuid4().hex[:8], label)
        if first:
            self._last_sure = first
        else:
            self._waiting = box
        log.info("target %s is at %s", self.identity.id, box)
        for frame, stamp in frames[1:]:
            with suppress(ValueError):  # a JPEG's damage may show only now that it is decoded
                self.update(frame, stamp)

    def suggest(self, box: Box) -> None:
        """Have the search for a lost target examine this box."""
        self._tracker.suggest(box)

    def use(self, tracker: Tracker) -> None:
        """Carry the track over to another tracker."""
        if self._last_sure is not None:
            tracker.start(*self._last_sure)
            if self.lost:
                tracker.lose()
        self._tracker = tracker

    def update(self, frame: Frame, stamp: float) -> Estimate | None:
        """Follow the target into the next frame. None while there is no target."""
        if self._waiting is not None:
            return self._start_waiting(frame, self._waiting, stamp)
        if self._last_sure is None:
            return None
        estimate = self._tracker.update(frame, stamp)
        if estimate.state is State.TRACKING and estimate.confidence >= _SURE:
            self._last_sure = frame, estimate.box, stamp
        if estimate.state is not self._state:
            self._state = estimate.state
            news = "lost" if estimate.state is State.LOST else "found again"
            log.info("target %s is %s", self.identity.id, news)
        return estimate

    def _start_waiting(self, frame: Frame, box: Box, stamp: float) -> Estimate | None:
        frame.decoded(None)  # a bad frame raises here, and the box waits on for a good one
        try:
            estimate = self._tracker.start(frame, box, stamp)
        except ValueError as error:
            log.error("target %s is dropped: %s", self.identity.id, error)
            self.clear()
            return None
        self._waiting, self._last_sure = None, (frame, box, stamp)
        return estimate
