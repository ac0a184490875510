"""All that is known of one target, and how a candidate is judged against it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..correlation.odds import chance
from ..media.frame import Frame
from .belief import Belief, Evidence
from .bounds import visible_share
from .calibration import Calibration
from .camera_motion import Shift, Vantage
from .course import Course
from .descriptors import descriptors
from .distractors import ALIKE, Distractor, Distractors
from .framing import Framing
from .identity import Identity, Likeness, Looks
from .lessons import Lessons
from .motion import Motion
from .redetection import Redetector
from .scoring import Score, Scorer, Situation
from .settings import TrackSettings
from .testimony import (
    BACKING_TIME,
    NO_NEWS,
    Absentee,
    Backing,
    Neighbour,
    News,
    Testimony,
    agreement,
)

IDENTITY_SLOPE = 10.0  # log odds for each unit of the identity score
MERGED = 0.3  # IoU above which a peak could be of either thing
DEFERS = -1.0  # log odds; at 0, two tracks of one thing could wait for each other
APART = 1.5  # target sizes from where the target should be
DRIFT = 0.2  # a fall in that score that is no break
SWELL = 0.15  # and a growth of the box, as a logarithm
CROWDED, CROWDED_GROWTH = 3.0, 1.1  # with a distractor within so many sizes, a box grows so little
FAMILIAR = 0.25  # a score without which a break does not heal: the first box held background too
DETECTED = 2.0  # log odds of presence and of fit, for any box that a detector bears out
VOUCHED = 4.0  # log odds from a detection on course, with which a break heals
CARRIES_ON = 0.5  # target sizes from the guess, within which the last detection's word holds


class Verdict(NamedTuple):
    candidate: Candidate
    likeness: Likeness
    score: Score
    evidence: Evidence
    backing: Backing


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
        self.belief, self._course = Belief(settings), Course(box, settings.break_distance)
        self.identity = Identity(descriptors(backend.embedder), frame, box)
        self.distractors = Distractors(self.identity, settings)
        self.redetector = Redetector(frame, box)
        self._scorer = Scorer(backend, calibration, self.identity.first)
        self._lessons = Lessons(backend, self.identity, self.distractors, self.redetector, settings)
        self._lessons.begin(frame, box)
        self._framing, self.vantage = Framing(frame, box), Vantage(frame)
        self.testimony = Testimony(settings.miss_time)
        self._first_visible = visible_share(box, frame)
        self._seconds = 0.0  # since the check before
        self.learning = True  # whether the backend may
        self.crowded = False  # as the last news had it
        self.confidence = 1.0
        self.view, self.claim = self.identity.first, math.inf  # of the last check

    @property
    def motion(self) -> Motion:
        return self._course.motion

    def predict(self, frame: Frame, seconds: float) -> Shift:
        """Carry everything on to this frame. Gives the camera's shift since the last check."""
        self._seconds, camera = seconds, self.vantage.shift(frame)
        self._course.predict(frame, seconds, camera)
        self.distractors.predict(seconds, camera, self.motion.box)
        self._lessons.advance(seconds)
        return camera

    def restrained(self, refined: Box, peak: Box) -> Box:
        """A box that swells beside a distractor is taking that in, so it stays on the peak."""
        if not self.distractors.tracks:
            return refined
        recent = self.motion.unseen < self._settings.distractor_time and self.motion.box.iou(peak)
        if not (recent and self.distractors.overlap(peak.scaled(CROWDED))):
            return refined
        size = tuple(map(min, refined[2:], self.motion.grown.scaled(CROWDED_GROWTH)[2:]))
        return refined if size == refined[2:] else Box.around(*peak.center, *size)

    def on_course(self, frame: Frame, box: Box) -> float:
        """From 0 to 1: the target should be here, and has neither long been unseen nor left."""
        motion = self.motion
        fresh = math.exp(-motion.unseen / BACKING_TIME)
        return motion.box.iou(box) * fresh * self._visible(frame, motion.box) ** 2

    def judge(
        self, frame: Frame, candidate: Candidate, guess: Box, detected: bool = False
    ) -> Verdict:
        """A candidate is as likely as the least of its cues, its identity, and who is who allow.

        `guess` is where the last box would be by now.
        """
        box, settings = candidate.box, self._settings
        likeness = self.identity.compare(self.identity.view(frame, box))
        step, astray = guess.distance(box), self._course.astray(box)
        situation = self._situation(frame, box, min(step, astray))
        framing = self._framing.cues(frame, box, likeness.view)
        backing = self.testimony.lasting if step < CARRIES_ON else Backing()
        if detected:
            backing = Backing(True, 1.0, self.on_course(frame, box))
        familiarity = min(max(likeness.score / FAMILIAR, 0), 1)  # no course vouches for a stranger
        support = settings.detector_weight * backing.course * familiarity
        score = self._scorer.score(candidate, likeness, situation, framing)
        thing = DETECTED * (backing.weight - self.testimony.doubt * (not detected))
        score = score._replace(presence=score.presence + thing + support / 2, fit=score.fit + thing)
        # Continuity vouches for neither a leap nor a sudden change of looks.
        leap, fall = self._course.leap(step, astray), self._scorer.usual - likeness.score
        breaks = max(self.belief.breaks + leap, (fall - DRIFT) / settings.break_fall)
        if self.belief.unbroken:  # nor for a sudden growth, as onto someone who walks in front
            growth = math.log(box.side / self.motion.grown.side)
            breaks += max(growth - SWELL, 0) / settings.break_growth
        expected = Motion(guess) if self.belief.tracking else self.motion
        odds = min(
            score.presence,
            self._recognition(likeness, breaks) + support,
            self.distractors.odds(box, likeness, expected),
            math.inf if detected else self.testimony.odds,
        )
        clear = (
            score.presence > settings.sure_bar
            and score.fit > settings.fit_bar
            and (likeness.score > min(breaks, FAMILIAR) or support > VOUCHED)
        )
        evidence = Evidence(odds, clear, breaks, leap, detected)
        return Verdict(candidate, likeness, score, evidence, backing)

    def defers(self, verdict: Verdict, absentees: Sequence[Absentee]) -> bool:
        """Whether the candidate is more likely another lost target than this one."""
        others = (Distractor(motion, self.identity.looks(view)) for motion, view in absentees)
        box = verdict.candidate.box
        return self.distractors.odds_against(others, box, verdict.likeness, self.motion) < DEFERS

    def conclude(
        self, frame: Frame, verdict: Verdict, others: Sequence[Candidate], news: News = NO_NEWS
    ) -> None:
        """Believe the verdict as far as it deserves. `others` are the check's other peaks."""
        candidate, likeness, score, evidence, backing = verdict
        belief, box = self.belief, candidate.box
        belief.update(evidence, self._seconds)
        self.testimony.note(backing, belief, box, news)
        self.view, self.claim = likeness.view, evidence.odds + IDENTITY_SLOPE / 2 * likeness.score
        self.confidence = chance(min(belief.odds + 1, evidence.odds, score.fit))
        others = [each for each in others if each.box.iou(box) < MERGED]
        overlap = self.distractors.overlap(box)
        merged = self.distractors.overlap(self.motion.box) > MERGED
        if belief.tracking:
            self._course.report(box, doubt=overlap)
            self.redetector.restart()
        else:
            self._course.miss(evidence.leap)
            odds = partial(self.distractors.odds, box, likeness, self.motion)
            # A look-alike must not become the target by walking on, nor by a change of light.
            if (evidence.leap > 1 or self._course.astray(box) > APART) and odds(ALIKE) < 0:
                self.distractors.suspect(box, Looks(likeness.view, likeness.distance))
            elif odds() < self._settings.return_bar:
                others.append(candidate)  # last: a distractor takes the first peak that suits it
        if not belief.unbroken:
            self._lessons.retract()
        self.learning = belief.learning and overlap < self._settings.apart_iou
        if self.learning:
            self._scorer.learn(candidate, likeness, self._seconds)
            if belief.sure:
                self._lessons.teach(frame, box, likeness.view, score.fit, others)
        known = [Neighbour(each) for each in news.detections or () if not agreement(box, each)]
        known = [*news.peers, *(known if belief.tracking else ())]
        self._lessons.meet(frame, box, known, belief.sure, news.crowded)
        for other in () if merged else others:
            self.distractors.glimpse(frame, other.box)

    def stretch(self, x: float, y: float) -> None:
        """The camera's resolution has changed. So may its view, which makes it a break."""
        self._course.stretch(x, y)
        for distractor in self.distractors.tracks:
            distractor.motion.stretch(x, y)
        self.belief.doubt()
        self.redetector.restart()

    def _visible(self, frame: Frame, box: Box) -> float:
        return min(visible_share(box, frame) / self._first_visible, 1.0)

    def _situation(self, frame: Frame, box: Box, jump: float) -> Situation:
        usual = self.motion.box
        x, y = math.log(box.width / usual.width), math.log(box.height / usual.height)
        return Situation(
            visible=self._visible(frame, box),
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
        settings, vouched = self._settings, 1 / (1 + breaks)
        margin = settings.margin_weight * min(max(likeness.margin, -0.5), 1)
        excess = likeness.score + vouched * margin - (1 - vouched) * settings.identity_bar
        return settings.return_bar + IDENTITY_SLOPE * excess
