"""One belief that the box is on the target, and what it permits."""

from __future__ import annotations

from typing import NamedTuple

from ..correlation.odds import chance
from .clock import share
from .settings import TrackSettings

CERTAIN = 5.0  # log odds: more would only delay a loss
BELIEF_TIME = 0.04  # s
SHOCK = 2.0  # the belief is never more than this above the last evidence
MAX_BREAKS = 10.0
BRIEF = 0.5  # breaks
GAP = 0.3  # s between frames, beyond which the target counts as unseen
DOUBT = 0.7  # a second of unsure tracking counts as this share of a second unseen
HELD = 0.7  # and a lost second is forgiven by this share, as far as the box holds something likely


class Evidence(NamedTuple):
    """What one candidate says."""

    odds: float  # that it is the target, in log odds, all things considered
    presence: float  # the same by its cues alone, with no regard to breaks and distractors
    plain: bool  # nothing else that is known comes near to looking like it
    familiar: bool  # it is much like a view of the target
    breaks: float  # those of the belief, and the jump to this candidate


class Belief:
    """`breaks` says how little continuity vouches for the box.

    It grows with the time unseen and the distance jumped, and fades while the evidence is sure.
    """

    def __init__(self, settings: TrackSettings) -> None:
        self._settings = settings
        self._last = Evidence(CERTAIN, CERTAIN, True, True, 0.0)
        self.odds, self.breaks, self.tracking = CERTAIN, 0.0, True
        self.connected = True  # the box has not jumped since it was last reported

    @property
    def following(self) -> bool:
        return self.odds > self._settings.follow_bar

    @property
    def searching(self) -> bool:
        return not self.following or (not self.tracking and self.breaks > BRIEF)

    @property
    def learning(self) -> bool:
        return self._least > self._settings.learn_bar and not self.searching

    @property
    def sure(self) -> bool:
        clear = self._last.plain or self._least > self._settings.sure_bar
        return clear and self.tracking and self.breaks < BRIEF

    @property
    def patience(self) -> float:
        """The seconds that a steady target may go unchecked: the surer, the longer."""
        low = self._settings.report_bar
        sureness = (self._least - low) / (CERTAIN - low) if self.tracking else 0.0
        return self._settings.check_time * sureness

    @property
    def _least(self) -> float:
        return min(self.odds, self._last.odds)

    def wait(self, seconds: float) -> None:
        """Allow for the time between two frames."""
        self.breaks += max(seconds - GAP, 0) / self._settings.break_time

    def count(self, breaks: float) -> None:
        """Keep at least so many breaks on the account, though nothing was reported."""
        self.breaks = max(self.breaks, breaks)

    def doubt(self) -> None:
        """Something may have changed, so the next evidence has to bear the belief out."""
        self.odds = min(self.odds, self._settings.report_bar)
        self.breaks += 1

    def restart(self) -> None:
        """The box may now be on something else, for which the old evidence does not speak."""
        self.odds, self.tracking = min(self.odds, self._settings.follow_bar), False
        self.connected = False

    def lose(self) -> None:
        self.restart()
        self.count(1.0)

    def update(self, evidence: Evidence, seconds: float) -> None:
        settings, self._last = self._settings, evidence
        if self.following:
            self.odds += share(seconds, BELIEF_TIME) * (min(evidence.odds, CERTAIN) - self.odds)
            self.odds = min(self.odds, evidence.odds + SHOCK)
        else:  # one frame never ends a search
            self.odds = min(evidence.odds, settings.report_bar)
        self.tracking = self.odds > (settings.report_bar if self.tracking else settings.return_bar)
        self.connected |= self.tracking
        unseen, carried = seconds / settings.break_time, min(evidence.breaks, MAX_BREAKS)
        clear = evidence.plain or evidence.presence > settings.sure_bar
        if not self.tracking:
            self.breaks += (1 - HELD * chance(evidence.presence)) * unseen
        elif clear and (carried < BRIEF or evidence.familiar):
            self.breaks = carried * (1 - share(seconds, settings.heal_time))
        else:
            self.breaks = carried + DOUBT * unseen
