"""Where else to look for a target that is not surely where it was guessed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..media.frame import Frame
from .bounds import bounded
from .course import STUMBLE
from .scoring import MIN_PEAK
from .testimony import News, within_reach
from .track import Track

PLACES = 5  # taken from each tile of the sweep
TILES = 3  # that one sweep scans at most, to catch up
DETECTIONS = 4  # that get a full view in one frame
SAME_PLACE = 0.5  # IoU
SUGGESTION_FRAMES = 10  # a search that has given up goes on for so long after a suggestion

# The weights of a candidate's log peak and log distance, beside the margin of its colours.
BY_PEAK, BY_DISTANCE = 0.5, 0.15


class Challenge(NamedTuple):
    challenger: Candidate | None
    others: list[Candidate]  # all peaks elsewhere
    detected: bool = False  # the challenger is a detector's


class Proposals:
    """At most two more windows a frame, and at most one challenger from them."""

    def __init__(self, backend: Backend, track: Track, search_frames: int) -> None:
        self._backend, self._track, self._limit = backend, track, search_frames
        self._searched = self._sweeps = 0  # frames of the search: all, and those that were swept
        self._owed = 0  # tiles
        self._suggestion: Box | None = None
        self._turns = count()
        self._obeyed = False  # in the frame before

    @property
    def given_up(self) -> bool:
        return self._searched >= self._limit > 0

    @property
    def suggested(self) -> bool:
        return self._suggestion is not None

    def suggest(self, boxes: Sequence[Box]) -> None:
        """During a search, examine one of these next. From call to call, they take turns."""
        if not (boxes and self._track.belief.searching):
            return
        self._suggestion = boxes[next(self._turns) % len(boxes)]
        if self._limit:
            self._searched = min(self._searched, self._limit - SUGGESTION_FRAMES)

    def reset(self) -> None:
        """The target is tracked, so the next search is a new one."""
        self._searched = self._sweeps = self._owed = 0
        self._suggestion, self._obeyed = None, False

    def wait(self, catch_up: bool) -> None:
        """A frame of the search passes. The next sweep may `catch_up` on its tile."""
        self._searched += 1
        self._owed += catch_up

    def detected(self, frame: Frame, found: Box, news: News) -> Candidate | None:
        """The detection elsewhere that looks most like the target, as the backend sees it."""
        track, identity = self._track, self._track.identity
        framed = map(track.testimony.framed, news.detections or ())
        boxes = [bounded(box, frame) for box in framed if box.iou(found) < SAME_PLACE]
        if not boxes:
            return None

        def merit(box: Box) -> float:
            looks = identity.compare(identity.view(frame, box)).score
            return looks + track.on_course(frame, box) - BY_DISTANCE * self._remoteness(box)

        boxes.sort(key=lambda box: -self._promise(frame, box) - track.on_course(frame, box))
        best = max(boxes[:DETECTIONS], key=merit)
        return self.at(frame, best, news.age)

    def at(self, frame: Frame, box: Box, age: float = 0.0) -> Candidate:
        """What was in this box so many seconds ago, even if the filter prefers a neighbour."""
        [peaks] = self._backend.locate(frame, [box])
        peak = next(peaks)
        return peak if within_reach(box, peak.box, age) else peak._replace(box=box)

    def challenge(
        self, frame: Frame, found: Candidate, guess: Box, rivals: Sequence[Candidate], refused: bool
    ) -> Challenge:
        """The peak that promises more than what was found, if any.

        A look-alike that has been `refused` promises nothing, or it would hide the target.
        """
        # Suggestions take turns with the sweep, or a detector that sees a stranger would stop it.
        suggestion = None if self._obeyed else self._suggestion
        self._obeyed = suggestion is not None
        if suggestion:
            self._suggestion = None
        self._searched += self._track.belief.searching
        windows = [suggestion] if suggestion else self._windows(frame, found.box, guess, refused)
        windows = [bounded(each, frame) for each in windows]
        peaks = [*rivals, *map(next, self._backend.locate(frame, windows, self._track.crowded))]
        others = [each for each in peaks if each.box.iou(found.box) < SAME_PLACE]
        if not others:
            return Challenge(None, [])
        if suggestion and others[-1] is peaks[-1]:
            return Challenge(others[-1], others)
        entrants = others if refused else [found, *others]
        best = max(entrants, key=lambda each: self._promise(frame, each.box, each.peak))
        return Challenge(None if best is found else best, others)

    def _windows(self, frame: Frame, found: Box, guess: Box, refused: bool) -> list[Box]:
        """Where the target or a distractor should be, unless the sweep finds a better place.

        No place can outdo a refused look-alike, so beside one both are examined.
        """
        track, expected = self._track, self._track.motion.box
        awaited = [expected] if expected.distance(guess) > STUMBLE else []
        if not track.belief.searching:
            return awaited
        self._sweeps += 1
        tiles, self._owed = range(min(self._owed + 1, TILES)), 0
        places = [each for _ in tiles for each in track.redetector.sweep(frame, expected, PLACES)]
        promises = {p: self._promise(frame, p) for p in places if p.iou(found) < SAME_PLACE}
        best = sorted(promises, key=promises.__getitem__, reverse=True)[:1]
        if best and not refused and promises[best[0]] > self._promise(frame, found):
            return best
        if self._sweeps % 2 and track.distractors.tracks:
            awaited = [track.distractors.visit()]
        return awaited + best if refused else awaited or best

    def _promise(self, frame: Frame, box: Box, peak: float = 1.0) -> float:
        """What is worth a full look: something like the target, near, and no known other."""
        track = self._track
        return (
            track.identity.glance(frame, box)
            + BY_PEAK * math.log(max(peak, MIN_PEAK))
            - BY_DISTANCE * self._remoteness(box)
            - track.distractors.overlap(box)
        )

    def _remoteness(self, box: Box) -> float:
        return math.log1p(self._track.motion.box.distance(box))
