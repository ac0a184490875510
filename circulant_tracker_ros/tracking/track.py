"""All that is known of one target, and how a candidate is judged against it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..correlation.odds import chance
from ..media.frame import Frame
from .belief import HYSTERESIS, Belief
from .bounds import bounded, visible_share
from .calibration import Calibration
from .camera_motion import CameraMotion, Shift
from .descriptors import descriptors
from .distractors import Distractors
from .identity import Identity, Likeness
from .lessons import Lessons
from .motion import Motion
from .scoring import Score, Scorer, Situation
from .settings import TrackSettings

IDENTITY_SLOPE = 10.0  # log odds for each unit of the identity score
MARGIN = 0.9
PLAIN = 0.8
SLACK = 0.4  # target sizes off course that are no break
TOGETHER = 0.2  # IoU with a distractor, above which nothing is learnt
ELSEWHERE = 2.0  # target sizes: a target that returns so far away has a velocity of its own


class Verdict(NamedTuple):
    candidate: Candidate
    likeness: Likeness
    score: Score
    breaks: float  # those of the belief, and the jump to this candidate
    odds: float  # that it is the target: the least of its score, its identity, and who is who


class Track:
    """A check is `predict`, `judge` for each candidate, and `conclude`."""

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
        self.scorer = Scorer(calibration, backend.cues, self.identity)
        self.distractors = Distractors(self.identity)
        self._lessons = Lessons(backend, self.identity, self.distractors, settings.view_delay)
        self.redetector = self._lessons.begin(frame, box)
        self._camera = CameraMotion(frame)
        self._first_visible = visible_share(box, frame)
        self._reported = box  # last; a camera that follows the target keeps it there
        self._seconds = 0.0  # since the check before
        self.learning = True  # whether the backend may
        self.confidence = 1.0

    def predict(self, frame: Frame, seconds: float) -> Shift:
        """Carry everything on to this frame. Gives the camera's shift since the last check."""
        self._seconds, camera = seconds, self._camera.shift(frame)
        self.motion.predict(seconds, camera)
        self.motion.box = bounded(self.motion.box, frame)
        self.distractors.predict(seconds, camera)
        self._lessons.advance(seconds)
        return camera

    def judge(self, frame: Frame, candidate: Candidate, guess: Box) -> Verdict:
        """`guess` is where the last box would be by now."""
        box, expected, settings = candidate.box, self.motion.box, self._settings
        likeness = self.identity.compare(self.identity.view(frame, box))
        astray = min(expected.distance(box), self._reported.distance(box)) / (1 + min(self.motion.spread / 2, 1))
        jump = min(astray, guess.distance(box))
        x, y = math.log(box.width / expected.width), math.log(box.height / expected.height)
        situation = Situation(
            visible=min(visible_share(box, frame) / self._first_visible, 1.0),
            on_course=-min(jump, 1.0),
            same_size=-abs(x + y) / 2,
            same_shape=-abs(x - y),
            alone=-self.distractors.overlap(box),
        )
        score = self.scorer.score(candidate, likeness, situation)
        # The last box vouches for its neighbourhood only if it was reported itself.
        off_course = max((jump if self.belief.tracking else astray) - SLACK, 0)
        breaks = self.belief.breaks + (off_course / settings.break_distance) ** 3
        vouched = 1 / (1 + breaks)
        identity = likeness.score + MARGIN * vouched * min(max(likeness.margin, -0.5), 1)
        bar = settings.identity_bar * (1 - vouched)
        odds = min(
            score.presence,
            settings.report_bar + HYSTERESIS + IDENTITY_SLOPE * (identity - bar),
            self.distractors.odds(box, likeness, Motion(guess) if self.belief.tracking else self.motion),
        )
        return Verdict(candidate, likeness, score, breaks, odds)

    def conclude(self, frame: Frame, verdict: Verdict, others: Sequence[Candidate]) -> None:
        """Believe the verdict as far as it deserves. `others` are the check's other peaks."""
        candidate, likeness, score, breaks, odds = verdict
        belief, box = self.belief, candidate.box
        belief.plain = likeness.margin > PLAIN
        belief.update(odds, score.presence, breaks, self._seconds)
        self.confidence = chance(min(belief.odds + 1, odds)) * chance(score.fit)
        overlap = self.distractors.overlap(box)
        if belief.tracking:
            self._reported = box
            self.redetector.restart()
            if self.motion.box.distance(box) > ELSEWHERE and self.motion.unseen > 0.3:
                self.motion = Motion(box)
            self.motion.correct(box, doubt=overlap)
        elif belief.following and overlap < 0.1 and breaks < 2:
            self.motion.correct(box, doubt=0.3)
            belief.breaks = max(belief.breaks, breaks)
        elif self.distractors.odds(box, likeness, self.motion) < 0:
            self.distractors.follow(candidate)
        self.learning = belief.learning and overlap < TOGETHER
        if self.learning:
            self.scorer.learn(candidate, likeness, self._seconds)
            if belief.sure:
                self._lessons.teach(frame, box, likeness.view, others)
        for other in others:
            self.distractors.follow(other)

    def stretch(self, x: float, y: float) -> None:
        """The camera's resolution has changed. So may its view, which makes it a break."""
        for motion in self.motion, *(each.motion for each in self.distractors.tracks):
            motion.stretch(x, y)
        self._reported = self._reported.stretched(x, y)
        self.belief.breaks += 1
        self.redetector.restart()
