"""A check of what the backend found: against a challenger from elsewhere, if it is in doubt."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..backends.interface import Backend, Candidate
from ..box import Box
from ..media.frame import Frame
from .bounds import bounded
from .proposals import SAME_PLACE, Challenge, Proposals
from .settings import TrackSettings
from .testimony import News
from .track import Track, Verdict

RIVALS, RIVAL_PEAK = 2, 0.28  # so many lower peaks, above this share of the best, are other things
SWITCH = 0.5  # log odds by which a challenger has to be better
FAINT = -2.0  # log odds of presence, below which a box is on nothing
OUTRANKS = 0.0  # the rank of a find that ends a pursuit
FRESH = 0.5  # the share of a detection's weight above which its place still counts
TAKEN = -3.0  # log odds, for a lost target, of what another target holds or awaits


class Found(NamedTuple):
    candidate: Candidate
    guess: Box
    peaks: Iterator[Candidate]  # the rest of its window's


class Contest:
    def __init__(
        self, backend: Backend, track: Track, proposals: Proposals, settings: TrackSettings
    ) -> None:
        self._backend, self._track = backend, track
        self._proposals, self._settings = proposals, settings

    def hold(self, frame: Frame, found: Found, news: News, pursued: bool) -> tuple[Verdict, bool]:
        """The track believes the better candidate. Also says whether that is the challenger."""
        track, belief, (held, guess, peaks) = self._track, self._track.belief, found
        best, jumped = self._judge(frame, held, guess, news), False
        others = [each for each in islice(peaks, RIVALS) if each.peak > RIVAL_PEAK * held.peak]
        promising, others, detected = self._challenge(frame, best, guess, others, news)
        if promising:
            outlined = refined(self._backend, frame, promising, None)
            challenger = self._judge(frame, outlined, guess, news, detected)
            if self._beats(challenger, best, pursued):
                best, others, jumped = challenger, [*others, held], True
        if not belief.tracking and not best.candidate.box.shared_area(guess):
            belief.restart()
        track.conclude(frame, best, others, news)
        return best, jumped

    def _challenge(
        self, frame: Frame, holder: Verdict, guess: Box, rivals: list[Candidate], news: News
    ) -> Challenge:
        """From a detection elsewhere, else from the place that was left, else from a search."""
        track, proposals, held = self._track, self._proposals, holder.candidate
        doubted = (
            holder.evidence.odds < self._settings.return_bar
            or track.belief.searching
            or (news.detections and not holder.backing.detected)
        )
        if doubted and (detected := proposals.detected(frame, held.box, news)):
            return Challenge(detected, rivals, detected=True)
        if self._has_hopped(holder, guess):
            return Challenge(proposals.at(frame, guess), rivals)
        if doubted and not track.testimony.vetoes:
            return proposals.challenge(frame, held, guess, rivals, self._is_refused(holder))
        return Challenge(None, rivals)

    def _has_hopped(self, verdict: Verdict, guess: Box) -> bool:
        """Whether the filter has left a place that a detector lately bore out."""
        track, apart = self._track, verdict.candidate.box.iou(guess) < self._settings.apart_iou
        return apart and track.belief.tracking and track.testimony.lasting.weight > FRESH

    def _beats(self, challenger: Verdict, holder: Verdict, pursued: bool) -> bool:
        """However plainly a known look-alike is there, it gives way to a candidate that passes."""
        known = self._track.distractors.overlap(holder.candidate.box) > SAME_PLACE
        passes = challenger.evidence.odds > self._settings.return_bar
        if passes and known and self._is_refused(holder):
            return True
        return _rank(challenger) > max(_rank(holder) + SWITCH, OUTRANKS if pursued else FAINT)

    def _is_refused(self, verdict: Verdict) -> bool:
        """Whether a search is on something that is surely there, and surely not the target."""
        return (
            self._track.belief.searching
            and verdict.score.presence > self._settings.sure_bar
            and verdict.evidence.odds < self._settings.follow_bar
        )

    def _judge(
        self, frame: Frame, found: Candidate, guess: Box, news: News, detected: bool = False
    ) -> Verdict:
        """A detection that is on the candidate corrects it first. A peer's thing is refused."""
        track, detection = self._track, news.detection_on(found.box)
        if detection and track.testimony.corrects(found.box, detection):
            box = found.box.toward(detection, self._settings.detector_gain)
            found = found._replace(box=bounded(box, frame))
        elif track.testimony.frames_alike:  # so a box that only half fits may be a neighbour's
            detection = None
        verdict = track.judge(frame, found, guess, detected or bool(detection))
        evidence = verdict.evidence
        if track.belief.tracking or evidence.odds < TAKEN:
            return verdict
        if news.taken(found.box) or track.defers(verdict, news.absentees):
            return verdict._replace(evidence=evidence._replace(odds=TAKEN))
        return verdict


def refined(backend: Backend, frame: Frame, found: Candidate, last: Candidate | None) -> Candidate:
    box, peak, sample, cues = backend.refine(frame, found, last)
    return Candidate(bounded(box, frame), peak, sample, cues)


def _rank(verdict: Verdict) -> float:
    """A candidate that identity does not yet pass can still be the best guess."""
    return (verdict.evidence.odds + verdict.score.presence) / 2
