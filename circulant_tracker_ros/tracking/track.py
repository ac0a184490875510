"""All that is known of one target, and how a candidate is judged against it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..correlation.odds import chance
from ..media.frame import Frame
from .belief import Belief, Evidence
from .bounds import bounded, visible_share
from .calibration import Calibration
from .camera_motion import CameraMotion, Shift
from .clock import share
from .descriptors import descriptors
from .distractors import Distractors
from .identity import Identity, Likeness
from .lessons import Lessons
from .motion import Motion
from .redetection import Redetector
from .scoring import USUAL_TIME, Score, Scorer, Situation
from .settings import TrackSettings

IDENTITY_SLOPE = 10.0  # log odds for each unit of the identity score
MARGIN = 0.9  # the weight of the margin beside that score, while continuity vouches in full
PLAIN = 0.8  # a margin that leaves no doubt
FAMILIAR = 0.4  # a score without which a break does not heal: background can be plain too
# Continuity vouches for a slow change of looks. A fall in the score beyond a drift is a break.
DRIFT, SUDDEN = 0.2, 3.0
SLACK = 0.4  # target sizes off course that are no break
LEAP = 0.55  # of the distance that makes a break, for a box that did not get there step by step
TOGETHER = 0.2  # IoU with a distractor, above which nothing is learnt
MERGED = 0.3  # and above which a peak could be of either, and moves no distractor
ELSEWHERE = 2.0  # target sizes: the Kalman filter starts afresh for a target found so far away
NEARBY = 2.0  # breaks, within which a doubtful box still steers that filter
DOUBTFUL = 0.3  # target sizes: the error that such a box is taken to have


class Verdict(NamedTuple):
    candidate: Candidate
    likeness: Likeness
    score: Score
    evidence: Evidence


class Track:
    """A check is `predict`, then `judge` for each candidate, then `conclude`."""

    def __init__(
        self,
        backend: Backend,
        calibration: Calibration,
        settings: TrackSettings,
        frame: Frame,
        box: Box,
    ) -> None:
        self._settings = settings
        self.belief, self.motion = Belief(settings), Motion(box)
        self.identity = Identity(descriptors(backend.embedder), frame, box)
        self.distractors, self.redetector = Distractors(self.identity), Redetector(frame, box)
        self._scorer = Scorer(backend, calibration, self.identity.first)
        self._lessons = Lessons(
            backend, self.identity, self.distractors, self.redetector, settings.view_delay
        )
        self._lessons.begin(frame, box)
        self._camera = CameraMotion(frame)
        self._first_visible = visible_share(box, frame)
        self._reported = box  # last; a camera that follows the target keeps it there
        self._seconds = 0.0  # since the check before
        self._usual_score = 0.6  # of identity
        self.learning = True  # whether the backend may
        self.confidence = 1.0

    def predict(self, frame: Frame, seconds: float) -> Shift:
        """Carry everything on to this frame. Gives the camera's shift since the last check."""
        self._seconds, camera = seconds, self._camera.shift(frame)
        self.motion.predict(seconds, camera)
        self.motion.box = bounded(self.motion.box, frame)
        self.distractors.predict(seconds, camera, self.motion.box)
        self._lessons.advance(seconds)
        return camera

    def judge(self, frame: Frame, candidate: Candidate, guess: Box) -> Verdict:
        """A candidate is as likely as the least of its cues, its identity, and who is who allow.

        `guess` is where the last box would be by now. It vouches for its neighbourhood only if
        that box was reported.
        """
        box, tracking = candidate.box, self.belief.tracking
        likeness = self.identity.compare(self.identity.view(frame, box))
        astray = min(self.motion.box.distance(box), self._reported.distance(box))
        astray /= 1 + min(self.motion.spread / 2, 1)
        jump = min(astray, guess.distance(box))
        score = self._scorer.score(
            candidate, likeness, self._situation(frame, box, jump), self.belief.breaks
        )
        # Cubed, since a stumble is common and a leap is not.
        off_course = max((jump if tracking else astray) - SLACK, 0)
        reach = self._settings.break_distance * (1 if self.belief.connected else LEAP)
        breaks = self.belief.breaks + (off_course / reach) ** 3
        if likeness.margin < PLAIN:
            breaks = max(breaks, SUDDEN * (self._usual_score - likeness.score - DRIFT))
        odds = min(
            score.presence,
            self._recognition(likeness, breaks),
            self.distractors.odds(box, likeness, Motion(guess) if tracking else self.motion),
        )
        evidence = Evidence(
            odds, score.presence, likeness.margin > PLAIN, likeness.score > FAMILIAR, breaks
        )
        return Verdict(candidate, likeness, score, evidence)

    def conclude(self, frame: Frame, verdict: Verdict, others: Sequence[Candidate]) -> None:
        """Believe the verdict as far as it deserves. `others` are the check's other peaks."""
        candidate, likeness, score, evidence = verdict
        self.belief.update(evidence, self._seconds)
        self.confidence = chance(min(self.belief.odds + 1, evidence.odds)) * chance(score.fit)
        overlap = self.distractors.overlap(candidate.box)
        merged = self.distractors.overlap(self.motion.box) > MERGED
        if not self._correct(verdict, overlap) and self._is_distractor(verdict):
            others = [*others, candidate]  # last: a distractor takes the first peak that suits it
        self.learning = self.belief.learning and overlap < TOGETHER
        if self.learning:
            self._usual_score += share(self._seconds, USUAL_TIME) * (
                likeness.score - self._usual_score
            )
            self._scorer.learn(candidate, likeness, self._seconds)
            if self.belief.sure:
                self._lessons.teach(frame, candidate.box, likeness, others)
        for other in () if merged else others:
            self.distractors.follow(other)

    def stretch(self, x: float, y: float) -> None:
        """The camera's resolution has changed. So may its view, which makes it a break."""
        for motion in self.motion, *(each.motion for each in self.distractors.tracks):
            motion.stretch(x, y)
        self._reported = self._reported.stretched(x, y)
        self.belief.doubt()
        self.redetector.restart()

    def _situation(self, frame: Frame, box: Box, jump: float) -> Situation:
        usual = self.motion.box
        x, y = math.log(box.width / usual.width), math.log(box.height / usual.height)
        return Situation(
            visible=min(visible_share(box, frame) / self._first_visible, 1.0),
            on_course=-min(jump, 1.0),
            same_size=-abs(x + y) / 2,
            same_shape=-abs(x - y),
            alone=-self.distractors.overlap(box),
        )

    def _recognition(self, likeness: Likeness, breaks: float) -> float:
        """The log odds that identity allows.

        After a short break it is enough to look more like the target than like anything else that
        was near. After a long one anybody may have come, and only the score itself counts.
        """
        vouched = 1 / (1 + breaks)
        identity = likeness.score + MARGIN * vouched * min(max(likeness.margin, -0.5), 1)
        bar = self._settings.identity_bar * (1 - vouched)
        return self._settings.return_bar + IDENTITY_SLOPE * (identity - bar)

    def _correct(self, verdict: Verdict, overlap: float) -> bool:
        """Move the target's Kalman filter, if the verdict is good enough. Gives whether it was."""
        belief, box, breaks = self.belief, verdict.candidate.box, verdict.evidence.breaks
        if belief.tracking:
            if self.motion.box.distance(box) > ELSEWHERE:
                self.motion = Motion(box)
            self.motion.correct(box, doubt=overlap)
            self._reported = box
            self.redetector.restart()
            return True
        if belief.following and overlap < TOGETHER / 2 and breaks < NEARBY:
            self.motion.correct(box, DOUBTFUL)
            belief.count(breaks)
            return True
        return False

    def _is_distractor(self, verdict: Verdict) -> bool:
        odds = self.distractors.odds(verdict.candidate.box, verdict.likeness, self.motion)
        return odds < self._settings.return_bar
