"""The loop around any backend: predict, propose, score, believe, learn."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..media.frame import Frame
from .belief import HYSTERESIS
from .bounds import bounded
from .clock import share
from .estimate import Estimate, State
from .settings import TrackSettings
from .track import Track, Verdict

MOMENTUM = 0.6  # the share of the box's last speed that it is expected to keep
SPEED_TIME = 0.05  # s
MAX_LEAD = 0.2  # s of that speed
STEADY_PEAK = 0.8  # of the last check's
STEADY_IOU = 0.6  # with the guess
RIVAL_PEAK = 0.35  # of the best peak in the window
RIVALS = 2
PROPOSALS = 5
SAME_PLACE = 0.6  # IoU
SWITCH = 0.5  # log odds by which another candidate has to be better
FAINT, HOPELESS = -2.0, -5.0  # log odds of presence
SUGGESTION_FRAMES = 3  # a search that has given up goes on for so long after a suggestion


class Loop:
    """The backend runs on every frame, and the track checks its result unless that is steady."""

    def __init__(self, backend: Backend, track: Track, settings: TrackSettings) -> None:
        self._backend, self.track, self._settings = backend, track, settings
        self._box = track.motion.box  # while lost, the likeliest thing so far
        self._last: Candidate | None = None
        self._speed = 0.0, 0.0  # px/s, across the image
        self._unchecked = 0.0  # s
        self._checked_peak = math.inf
        self._adrift = False  # the box is on nothing, and goes with the scene
        self._searched = 0  # frames
        self._suggestion: Box | None = None

    def update(self, frame: Frame, seconds: float) -> Estimate:
        track, belief = self.track, self.track.belief
        self._unchecked += seconds
        belief.wait(seconds)
        if not self._settings.recover:
            return self._bare(frame)
        if self._searched >= self._settings.search_frames > 0:
            return Estimate(self._box, 0.0, State.LOST)
        predicted = self._adrift
        lead = MOMENTUM * min(seconds, MAX_LEAD)
        step = self._predict(frame) if predicted else (lead * self._speed[0], lead * self._speed[1])
        guess = bounded(self._box.moved(*step), frame)
        [peaks] = self._backend.locate(frame, [guess])
        found = self._refine(frame, next(peaks), self._last)
        if not predicted and self._is_steady(found, guess):
            self._move(found, seconds)
        else:
            if not predicted:
                self._predict(frame)
            found = self._check(frame, found, peaks, guess, seconds)
        if track.learning:
            self._backend.learn(frame, found)
        if belief.tracking:
            self._searched = 0
            return Estimate(self._box, track.confidence, State.TRACKING)
        return Estimate(self._box, min(track.confidence, 0.5), State.LOST)

    def suggest(self, box: Box) -> None:
        if self.track.belief.searching:
            self._suggestion = box
            self._searched = min(self._searched, self._settings.search_frames - SUGGESTION_FRAMES)

    def stretch(self, x: float, y: float, frame: Frame) -> None:
        """Carry on in frames that are resized by these factors."""
        self._box, self._last = bounded(self._box.stretched(x, y), frame), None
        self._speed, self._checked_peak = (0.0, 0.0), math.inf
        self.track.stretch(x, y)

    def _bare(self, frame: Frame) -> Estimate:
        """The backend alone decides, and the track only gives the confidence."""
        guess = self._box
        found = self._refine(frame, next(self._backend.locate(frame, [guess])[0]), self._last)
        if not self._is_steady(found, guess):
            self._predict(frame)
            self._checked_peak = found.peak
            self.track.conclude(frame, self.track.judge(frame, found, guess), ())
        self._backend.learn(frame, found)
        self._box, self._last = found.box, found
        return Estimate(found.box, self.track.confidence, State.TRACKING)

    def _predict(self, frame: Frame) -> tuple[float, float]:
        seconds, self._unchecked = self._unchecked, 0.0
        return self.track.predict(frame, seconds)

    def _is_steady(self, found: Candidate, guess: Box) -> bool:
        return (
            self._unchecked < self.track.belief.patience
            and found.peak > STEADY_PEAK * self._checked_peak
            and found.box.iou(guess) > STEADY_IOU
        )

    def _check(
        self, frame: Frame, found: Candidate, peaks: Iterator[Candidate], guess: Box, seconds: float
    ) -> Candidate:
        track, belief = self.track, self.track.belief
        best, moving = track.judge(frame, found, guess), not self._adrift
        others = [each for each in islice(peaks, RIVALS) if each.peak > RIVAL_PEAK * found.peak]
        if best.odds < self._settings.report_bar + HYSTERESIS or belief.searching:
            suggested = self._suggestion and belief.searching
            others += map(next, self._backend.locate(frame, self._propose(frame, found.box, guess)))
            others = [each for each in others if each.box.iou(found.box) < SAME_PLACE]
            if others:
                rival = others[-1] if suggested else max(others, key=lambda c: self._promise(frame, c))
                second = track.judge(frame, self._refine(frame, rival, None), guess)
                if _rank(second) > max(_rank(best) + SWITCH, FAINT):
                    best, moving = second, False
                    others.append(found)
        chosen = best.candidate
        if not belief.tracking and not chosen.box.shared_area(guess):
            belief.restart()
        self._suggestion = None
        track.conclude(frame, best, [each for each in others if each.box.iou(chosen.box) < 0.3])
        self._checked_peak = chosen.peak
        self._adrift = not belief.following and best.score.presence < FAINT
        self._move(chosen, seconds if moving else math.inf)
        if self._adrift:
            expected = track.motion.box
            centre = expected.center if best.score.presence < HOPELESS else chosen.box.center
            self._box = Box.around(*centre, *expected[2:])
        return chosen

    def _propose(self, frame: Frame, found: Box, guess: Box) -> list[Box]:
        """Other windows for a target that is not surely where it was guessed."""
        track, expected = self.track, self.track.motion.box
        windows = [expected] if expected.distance(guess) > 0.4 else []
        if track.belief.searching:
            self._searched += 1
            if self._searched % 2 and (distractor := track.distractors.next_to_visit()):
                windows = [distractor]
            places = track.redetector.sweep(frame, expected, PROPOSALS)
            places = [place for place in places if place.iou(found) < SAME_PLACE]
            if self._suggestion:
                windows.append(self._suggestion)
            elif places:
                windows.append(max(places, key=lambda place: self._promise(frame, Candidate(place, 1))))
        return [bounded(window, frame) for window in windows]

    def _promise(self, frame: Frame, candidate: Candidate) -> float:
        """Which candidate is worth a full look: one like the target, near, and no known other."""
        track, box = self.track, candidate.box
        return (
            track.identity.glance(frame, box)
            + 0.5 * math.log(max(candidate.peak, 0.01))
            - 0.15 * math.log1p(track.motion.box.distance(box))
            - track.distractors.overlap(box)
        )

    def _refine(self, frame: Frame, candidate: Candidate, last: Candidate | None) -> Candidate:
        box, peak, sample, cues = self._backend.refine(frame, candidate, last)
        return Candidate(bounded(box, frame), peak, sample, cues)

    def _move(self, found: Candidate, seconds: float) -> None:
        """Go to this candidate. If that took for ever, it was a jump, and leaves no speed."""
        (x, y), (old_x, old_y), (vx, vy) = found.box.center, self._box.center, self._speed
        rate = share(seconds, SPEED_TIME)
        self._speed = vx + rate * ((x - old_x) / seconds - vx), vy + rate * ((y - old_y) / seconds - vy)
        if seconds == math.inf:
            self._speed = 0.0, 0.0
        self._box, self._last = found.box, found


def _rank(verdict: Verdict) -> float:
    """A candidate that identity does not yet pass can still be the best guess."""
    return (verdict.odds + verdict.score.presence) / 2
