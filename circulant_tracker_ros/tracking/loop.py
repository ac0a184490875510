"""The loop around any backend: predict, propose, score, believe, learn."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..media.frame import Frame
from .bounds import bounded
from .camera_motion import Shift
from .contest import FAINT, Contest, Found, refined
from .cursor import Cursor
from .estimate import Estimate, State
from .proposals import SAME_PLACE, Proposals
from .pursuit import Pursuit
from .rest import Rest
from .settings import TrackSettings
from .testimony import NO_NEWS, News
from .track import Track

STEADY_PEAK = 0.8  # of the last check's
WARY = 1 / 3  # the share of the belief's patience that is left beside a distractor
HOPELESS = -4.0  # log odds of presence, below which a pursuit ends
SIZINGS = 3  # checks after a jump at which the size is fitted, since it may be far off
LOST_CONFIDENCE = 0.5  # at most


class Loop:
    """The backend runs on every frame, and the track checks its result unless that is steady.

    A frame is `aim`, `find`, `weigh` and `finish`. Several targets take each step together, so that
    their windows make one batch, and they can compare their boxes.
    """

    def __init__(self, backend: Backend, track: Track, settings: TrackSettings) -> None:
        self._backend, self.track, self._settings = backend, track, settings
        self.proposals = Proposals(backend, track, settings.search_frames)
        self._contest = Contest(backend, track, self.proposals, settings)
        self._cursor = Cursor(track.motion.box, settings.momentum)
        self._pursuit = Pursuit(backend, settings.pursue)
        self._adrift = False  # the cursor is on nothing, and goes with the scene
        self._sizings = 0  # that are still due
        self._seconds = self._unchecked = 0.0  # since the backend ran before, and the last check
        self._checked_peak = math.inf
        self._rest = Rest(settings.rest_time)
        self._asked: tuple[Box, Iterator[Candidate]] | None = None  # a guess, and its peaks
        # In this frame: what the backend found, or else where the box has gone on to without it.
        self._found: Found | None = None
        self._rested: Box | None = None
        self._news = NO_NEWS

    @property
    def box(self) -> Box:
        """As far as it is known in this frame."""
        return self._found.candidate.box if self._found else self._rested or self._cursor.box

    @property
    def tracking(self) -> bool:
        return self.track.belief.tracking or not self._settings.recover

    @property
    def waited(self) -> float | None:
        """The seconds since the search last ran; None if there is no search."""
        return None if self.tracking or self._needs_detection else self._rest.seconds

    @property
    def _needs_detection(self) -> bool:
        return not self.tracking and (self.proposals.given_up or self.track.testimony.vetoes)

    @property
    def _lulls(self) -> bool:
        """Whether a search that has no lead may do without a check in this frame."""
        if self.tracking or self._unchecked >= self._settings.search_time:
            return False
        fresh = self._sizings and not self._adrift
        return not (fresh or self.track.belief.following or self.proposals.suggested)

    def aim(self, frame: Frame, seconds: float, yields: bool = False) -> None:
        """Ask the backend, unless it may rest, or only a detection could bring the target back.

        A search that `yields` its turn to another rests too.
        """
        track, rest = self.track, self._rest
        self._asked = self._found = self._rested = None  # an interrupt may have cut a frame short
        self._unchecked += seconds
        rest.wait(seconds)
        track.belief.wait(seconds)
        track.testimony.wait(seconds)
        if rest.allowed and self._unchecked < track.belief.patience:
            self._rested = rest.carry(frame, self._cursor.ahead(*rest.last_seen(self._cursor.box)))
        if self._rested:
            return
        lull = self._adrift and self._lulls
        if not (self._needs_detection or lull or (yields and rest.brief)):
            self._asked = self._ask(frame)
        elif not self.proposals.given_up:
            self.proposals.wait(catch_up=lull)
            track.vantage.camera.place(frame)

    def find(self, frame: Frame) -> None:
        asked, self._asked = self._asked, None
        self._found = asked and self._answer(frame, *asked)

    def weigh(self, frame: Frame, news: News) -> None:
        track, cursor = self.track, self._cursor
        self._news = news = news if self._settings.recover else NO_NEWS
        track.crowded = news.crowded
        if news.detections is not None:
            track.testimony.hear()
        roused = self._rested and (news.detections is not None or news.taken(self._rested))
        if not (self._found or news.detections or roused):
            return
        found = self._found or self._answer(frame, *self._ask(frame))
        candidate, guess, _ = found
        if self._is_steady(candidate, guess):
            cursor.step(candidate, self._seconds)
            if not self.tracking:
                self.proposals.wait(catch_up=True)
        elif self._settings.recover:
            if not self._adrift:
                self._predict(frame)
            verdict, jumped = self._contest.hold(frame, found, news, self._pursuit.under_way)
            self._checked_peak = verdict.candidate.peak
            overruled = news.detections is not None or news.taken(verdict.candidate.box)
            if jumped or overruled or verdict.score.presence < HOPELESS:
                self._pursuit.give_up()
            if self._adrift or jumped:
                cursor.jump(verdict.candidate)
                self._sizings = 0 if verdict.backing.detected else SIZINGS
            else:
                cursor.step(verdict.candidate, self._seconds)
            self._settle(frame, verdict.score.presence)
            found = found._replace(candidate=verdict.candidate)
        else:  # the backend alone decides, and the track only gives the confidence
            self._predict(frame)
            self._checked_peak = candidate.peak
            track.conclude(frame, track.judge(frame, candidate, guess), ())
        self._found = found

    def finish(self, frame: Frame, may_rest: bool = False) -> Estimate:
        track, cursor, found, rested = self.track, self._cursor, self._found, self._rested
        self._found = self._rested = None
        if not found:
            if rested and self.tracking:
                return Estimate(rested, track.confidence, State.TRACKING)
            return Estimate(cursor.box, 0.0, State.LOST)
        if may_rest and track.belief.sure and not self._is_threatened(cursor.box):
            self._rest.allow(frame, cursor.box)
        if not self._settings.recover:
            self._backend.learn(frame, found.candidate)
            cursor.jump(found.candidate)
        elif track.learning:
            self._backend.learn(frame, found.candidate, steady=self._unchecked > 0)
        elif not self.tracking:
            self._pursuit.learn(frame, found.candidate)
        if not self.tracking:
            return Estimate(cursor.box, min(track.confidence, LOST_CONFIDENCE), State.LOST)
        self.proposals.reset()
        self._pursuit.reset()
        return Estimate(cursor.box, track.confidence, State.TRACKING)

    def lose(self) -> None:
        """Whatever is in the box now has to prove itself."""
        if self._settings.recover:
            self.track.belief.lose()
            self.track.learning = False
            self._pursuit.give_up()

    def stretch(self, x: float, y: float, frame: Frame) -> None:
        """Carry on in frames that are resized by these factors."""
        self._cursor.stretch(x, y, frame)
        self._checked_peak = math.inf
        self._rest.forget()
        self.track.stretch(x, y)

    def _ask(self, frame: Frame) -> tuple[Box, Iterator[Candidate]]:
        box, since = self._rest.last_seen(self._cursor.box)
        self._seconds = self._rest.end()
        step = self._predict(frame) if self._adrift else self._cursor.lead(since)
        guess = bounded(box.moved(*step), frame) if self._settings.recover else box
        [peaks] = self._pursuit.model.locate(frame, [guess], self.track.crowded)
        return guess, peaks

    def _answer(self, frame: Frame, guess: Box, peaks: Iterator[Candidate]) -> Found:
        found = refined(self._pursuit.model, frame, peak := next(peaks), self._cursor.last)
        if self._settings.recover:
            found = found._replace(box=bounded(self.track.restrained(found.box, peak.box), frame))
        return Found(found, guess, peaks)

    def _settle(self, frame: Frame, presence: float) -> None:
        """Give a box that is not the target's a size that the target could have."""
        track, cursor = self.track, self._cursor
        self._adrift = presence < FAINT and not (track.belief.following or self._pursuit.possible)
        usual = Box.around(*cursor.box.center, *track.motion.box[2:])
        if track.belief.tracking:
            self._sizings = 0
        elif self._adrift:
            cursor.box = bounded(usual, frame)
        elif self._sizings or (track.belief.searching and not self._backend.follows_size):
            self._sizings = max(self._sizings - 1, 0)
            cursor.box = bounded(track.redetector.sized(frame, usual), frame)

    def _predict(self, frame: Frame) -> Shift:
        seconds, self._unchecked = self._unchecked, 0.0
        return self.track.predict(frame, seconds)

    def _is_steady(self, found: Candidate, guess: Box) -> bool:
        news = self._news
        if news.detections is not None or found.box.iou(guess) <= SAME_PLACE:
            return False
        if not self.tracking:
            return not self._adrift and self._lulls
        waited, patience = self._unchecked + self._seconds / 2, self.track.belief.patience
        return (
            waited < patience
            and found.peak > STEADY_PEAK * self._checked_peak
            and (waited < WARY * patience or not self._is_threatened(found.box))
            and (news.crowded or not news.taken(found.box))
        )

    def _is_threatened(self, box: Box) -> bool:
        """A peer tells where it is in every frame, so a further target may wait until they meet."""
        news = self._news
        watched = [peer.box for peer in news.peers] if news.crowded else []
        return news.taken(box) or self.track.distractors.threaten(box, watched)
