"""The loop around any backend: predict, propose, score, believe, learn."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import cycle, islice

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..media.frame import Frame
from .bounds import bounded
from .camera_motion import Shift
from .clock import share
from .estimate import Estimate, State
from .proposals import Proposals
from .settings import TrackSettings
from .track import Track, Verdict

MOMENTUM = 0.6  # the share of the box's last speed that it is expected to keep
SPEED_TIME = 0.05  # s
MAX_LEAD = 0.2  # s of that speed
STEADY_PEAK = 0.8  # of the last check's
STEADY_IOU = 0.6  # with the guess
RIVALS = 2  # lower peaks of the window that count as other things
RIVAL_PEAK = 0.28  # of the best one
APART = 0.3  # IoU
SWITCH = 0.5  # log odds by which a challenger has to be better
FAINT, HOPELESS = -2.0, -5.0  # log odds of presence, below which a size and a place mean nothing
# The checks at which a lead's size is fitted, since not every backend can measure it.
SIZINGS = (True,) * 3 + (False,) * 7
LOST_CONFIDENCE = 0.5  # at most


class Loop:
    """The backend runs on every frame, and the track checks its result unless that is steady."""

    def __init__(self, backend: Backend, track: Track, settings: TrackSettings) -> None:
        self._backend, self.track, self._settings = backend, track, settings
        self.proposals = Proposals(backend, track, settings.search_frames)
        self._box = track.motion.box  # while lost, the likeliest thing so far
        self._last: Candidate | None = None
        self._speed: Shift = 0.0, 0.0  # px/s, across the image
        self._adrift = False  # the box is on nothing, and goes with the scene
        self._sizings: Iterator[bool] = iter(())  # for each check of a lead
        self._unchecked = 0.0  # s
        self._checked_peak = math.inf

    def update(self, frame: Frame, seconds: float) -> Estimate:
        track = self.track
        self._unchecked += seconds
        track.belief.wait(seconds)
        if not self._settings.recover:
            return self._follow_blindly(frame, seconds)
        if self.proposals.given_up:
            return Estimate(self._box, 0.0, State.LOST)
        found = self._follow(frame, seconds)
        if track.learning:
            self._backend.learn(frame, found)
        if not track.belief.tracking:
            return Estimate(self._box, min(track.confidence, LOST_CONFIDENCE), State.LOST)
        self.proposals.reset()
        return Estimate(self._box, track.confidence, State.TRACKING)

    def stretch(self, x: float, y: float, frame: Frame) -> None:
        """Carry on in frames that are resized by these factors."""
        self._box, self._last = bounded(self._box.stretched(x, y), frame), None
        self._speed, self._checked_peak = (0.0, 0.0), math.inf
        self.track.stretch(x, y)

    def _follow(self, frame: Frame, seconds: float) -> Candidate:
        lead, (vx, vy) = MOMENTUM * min(seconds, MAX_LEAD), self._speed
        step = self._predict(frame) if self._adrift else (lead * vx, lead * vy)
        guess = bounded(self._box.moved(*step), frame)
        found, peaks = self._find(frame, guess)
        if self._is_steady(found, guess, seconds):
            self._move(found, seconds)
            return found
        if not self._adrift:
            self._predict(frame)
        chosen, _, score, _ = self._check(frame, found, peaks, guess)
        jumped = self._adrift or chosen is not found
        self._move(chosen, None if jumped else seconds)
        if jumped:
            self._sizings = cycle(SIZINGS)
        belief, usual = self.track.belief, self.track.motion.box
        self._adrift = not belief.following and score.presence < FAINT
        if self._adrift:
            place = usual if score.presence < HOPELESS else chosen.box
            self._box = bounded(Box.around(*place.center, *usual[2:]), frame)
        elif belief.tracking:
            self._sizings = iter(())
        elif next(self._sizings, False):
            self._box = bounded(self.track.redetector.sized(frame, chosen.box, usual), frame)
        return chosen

    def _follow_blindly(self, frame: Frame, seconds: float) -> Estimate:
        """The backend alone decides, and the track only gives the confidence."""
        guess = self._box
        found, _ = self._find(frame, guess)
        if not self._is_steady(found, guess, seconds):
            self._predict(frame)
            self._checked_peak = found.peak
            self.track.conclude(frame, self.track.judge(frame, found, guess), ())
        self._backend.learn(frame, found)
        self._move(found, None)
        return Estimate(found.box, self.track.confidence, State.TRACKING)

    def _check(
        self, frame: Frame, found: Candidate, peaks: Iterator[Candidate], guess: Box
    ) -> Verdict:
        """Judge what was found, against a challenger if it is in doubt, and believe the better."""
        track, belief = self.track, self.track.belief
        best = track.judge(frame, found, guess)
        others = [each for each in islice(peaks, RIVALS) if each.peak > RIVAL_PEAK * found.peak]
        if best.evidence.odds < self._settings.return_bar or belief.searching:
            others = self.proposals.challenge(frame, found.box, guess, others)
            if others:
                challenger = track.judge(frame, self._refine(frame, others[0], None), guess)
                if _rank(challenger) > max(_rank(best) + SWITCH, FAINT):
                    best, others = challenger, [*others, found]
        box, self._checked_peak = best.candidate.box, best.candidate.peak
        if not belief.tracking and not box.shared_area(guess):
            belief.restart()
        track.conclude(frame, best, [each for each in others if each.box.iou(box) < APART])
        return best

    def _find(self, frame: Frame, guess: Box) -> tuple[Candidate, Iterator[Candidate]]:
        """The best candidate near the guess, refined, and the window's lower peaks."""
        [peaks] = self._backend.locate(frame, [guess])
        return self._refine(frame, next(peaks), self._last), peaks

    def _predict(self, frame: Frame) -> Shift:
        seconds, self._unchecked = self._unchecked, 0.0
        return self.track.predict(frame, seconds)

    def _is_steady(self, found: Candidate, guess: Box, seconds: float) -> bool:
        return (
            self._unchecked + seconds / 2 < self.track.belief.patience
            and found.peak > STEADY_PEAK * self._checked_peak
            and found.box.iou(guess) > STEADY_IOU
            and not self.track.distractors.threaten(found.box)
        )

    def _refine(self, frame: Frame, candidate: Candidate, last: Candidate | None) -> Candidate:
        box, peak, sample, cues = self._backend.refine(frame, candidate, last)
        return Candidate(bounded(box, frame), peak, sample, cues)

    def _move(self, found: Candidate, seconds: float | None) -> None:
        """Go to this candidate, in so many seconds. A jump takes none, and leaves no speed."""
        (x, y), (old_x, old_y), (vx, vy) = found.box.center, self._box.center, self._speed
        self._box, self._last, self._speed = found.box, found, (0.0, 0.0)
        if seconds:
            rate, dx, dy = share(seconds, SPEED_TIME), x - old_x, y - old_y
            self._speed = vx + rate * (dx / seconds - vx), vy + rate * (dy / seconds - vy)


def _rank(verdict: Verdict) -> float:
    """A candidate that identity does not yet pass can still be the best guess."""
    return (verdict.evidence.odds + verdict.evidence.presence) / 2
