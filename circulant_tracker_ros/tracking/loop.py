"""The loop around any backend: predict, propose, score, believe, learn."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..media.frame import Frame
from .bounds import bounded
from .camera_motion import Shift
from .cursor import Cursor
from .estimate import Estimate, State
from .proposals import SAME_PLACE, Proposals
from .settings import TrackSettings
from .track import Track, Verdict

STEADY_PEAK = 0.8  # of the last check's
WARY = 1 / 3  # the share of the belief's patience that is left beside a distractor
RIVALS, RIVAL_PEAK = 2, 0.28  # so many lower peaks, above this share of the best, are other things
SWITCH = 0.5  # log odds by which a challenger has to be better
FAINT = -2.0  # log odds of presence, below which a box is on nothing
SIZINGS = 3  # checks after a jump at which the size is fitted, since not every backend measures it
LOST_CONFIDENCE = 0.5  # at most


class Loop:
    """The backend runs on every frame, and the track checks its result unless that is steady."""

    def __init__(self, backend: Backend, track: Track, settings: TrackSettings) -> None:
        self._backend, self.track, self._settings = backend, track, settings
        self.proposals = Proposals(backend, track, settings.search_frames)
        self._cursor = Cursor(track.motion.box, settings.momentum)
        self._adrift = False  # the cursor is on nothing, and goes with the scene
        self._sizings = 0  # that are still due
        self._unchecked = 0.0  # s
        self._checked_peak = math.inf

    def update(self, frame: Frame, seconds: float) -> Estimate:
        track, cursor = self.track, self._cursor
        self._unchecked += seconds
        track.belief.wait(seconds)
        if not self._settings.recover:
            return self._follow_blindly(frame, seconds)
        if self.proposals.given_up:
            return Estimate(cursor.box, 0.0, State.LOST)
        found = self._follow(frame, seconds)
        if track.learning:
            self._backend.learn(frame, found, steady=self._unchecked > 0)
        if not track.belief.tracking:
            return Estimate(cursor.box, min(track.confidence, LOST_CONFIDENCE), State.LOST)
        self.proposals.reset()
        return Estimate(cursor.box, track.confidence, State.TRACKING)

    def stretch(self, x: float, y: float, frame: Frame) -> None:
        """Carry on in frames that are resized by these factors."""
        self._cursor.stretch(x, y, frame)
        self._checked_peak = math.inf
        self.track.stretch(x, y)

    def _follow(self, frame: Frame, seconds: float) -> Candidate:
        cursor = self._cursor
        step = self._predict(frame) if self._adrift else cursor.lead(seconds)
        guess = bounded(cursor.box.moved(*step), frame)
        [peaks] = self._backend.locate(frame, [guess])
        found = self._refine(frame, peak := next(peaks), cursor.last)
        found = found._replace(box=bounded(self.track.restrained(found.box, peak.box), frame))
        if self._is_steady(found, guess, seconds):
            cursor.step(found, seconds)
            return found
        if not self._adrift:
            self._predict(frame)
        chosen, _, score, _ = self._check(frame, found, peaks, guess)
        if self._adrift or chosen is not found:
            cursor.jump(chosen)
            self._sizings = SIZINGS
        else:
            cursor.step(chosen, seconds)
        self._settle(frame, score.presence)
        return chosen

    def _settle(self, frame: Frame, presence: float) -> None:
        """Give a box that is not the target's a size that the target could have."""
        track, cursor = self.track, self._cursor
        self._adrift = not track.belief.following and presence < FAINT
        usual = Box.around(*cursor.box.center, *track.motion.box[2:])
        if track.belief.tracking:
            self._sizings = 0
        elif self._adrift:
            cursor.box = bounded(usual, frame)
        elif self._sizings:
            self._sizings -= 1
            cursor.box = bounded(track.redetector.sized(frame, usual), frame)

    def _follow_blindly(self, frame: Frame, seconds: float) -> Estimate:
        """The backend alone decides, and the track only gives the confidence."""
        guess = self._cursor.box
        [peaks] = self._backend.locate(frame, [guess])
        found = self._refine(frame, next(peaks), self._cursor.last)
        if not self._is_steady(found, guess, seconds):
            self._predict(frame)
            self._checked_peak = found.peak
            self.track.conclude(frame, self.track.judge(frame, found, guess), ())
        self._backend.learn(frame, found)
        self._cursor.jump(found)
        return Estimate(found.box, self.track.confidence, State.TRACKING)

    def _check(
        self, frame: Frame, found: Candidate, peaks: Iterator[Candidate], guess: Box
    ) -> Verdict:
        """Judge what was found, against a challenger if it is in doubt, and believe the better."""
        track, belief = self.track, self.track.belief
        best = track.judge(frame, found, guess)
        others = [each for each in islice(peaks, RIVALS) if each.peak > RIVAL_PEAK * found.peak]
        if best.evidence.odds < self._settings.return_bar or belief.searching:
            promising, others = self.proposals.challenge(frame, found, guess, others)
            if promising:
                challenger = track.judge(frame, self._refine(frame, promising, None), guess)
                if _rank(challenger) > max(_rank(best) + SWITCH, FAINT):
                    best, others = challenger, [*others, found]
        self._checked_peak = best.candidate.peak
        if not belief.tracking and not best.candidate.box.shared_area(guess):
            belief.restart()
        track.conclude(frame, best, others)
        return best

    def _predict(self, frame: Frame) -> Shift:
        seconds, self._unchecked = self._unchecked, 0.0
        return self.track.predict(frame, seconds)

    def _is_steady(self, found: Candidate, guess: Box, seconds: float) -> bool:
        waited, patience = self._unchecked + seconds / 2, self.track.belief.patience
        return (
            waited < patience
            and found.peak > STEADY_PEAK * self._checked_peak
            and found.box.iou(guess) > SAME_PLACE
            and (waited < WARY * patience or not self.track.distractors.threaten(found.box))
        )

    def _refine(self, frame: Frame, candidate: Candidate, last: Candidate | None) -> Candidate:
        box, peak, sample, cues = self._backend.refine(frame, candidate, last)
        return Candidate(bounded(box, frame), peak, sample, cues)


def _rank(verdict: Verdict) -> float:
    """A candidate that identity does not yet pass can still be the best guess."""
    return (verdict.evidence.odds + verdict.score.presence) / 2
