"""One belief that the box is on the target, and what it permits."""

from __future__ import annotations

from typing import NamedTuple

from .clock import share
from .settings import TrackSettings

CERTAIN = 5.0  # log odds: more would only delay a loss
BELIEF_TIME = 0.04  # s
SHOCK = 2.0  # the belief is never more than this above the last evidence
BRIEF, ENDLESS = 0.5, 10.0  # breaks
GAP = 0.3  # s between frames, beyond which the target counts as unseen


class Evidence(NamedTuple):
    """What one candidate says."""

    odds: float  # that it is the target, in log odds, all things considered
    clear: bool  # its cues, its fit and its identity leave no doubt
    breaks: float  # those of the belief, and what this candidate adds
    leap: float  # the part of them that its place adds
    detected: bool = False  # so it needs no second frame


class Belief:
    """`breaks` says how little continuity vouches for the box.

    It grows with the time in doubt and the distance jumped, and fades while the evidence is sure.
    """

    def __init__(self, settings: TrackSettings) -> None:
        self._settings = settings
        self._last_odds = CERTAIN
        self._clear = True  # the last box was reported, and its cues left no doubt
        self.odds, self.breaks, self.tracking = CERTAIN, 0.0, True

    @property
    def following(self) -> bool:
        return self.odds > self._settings.follow_bar

    @property
    def upheld(self) -> bool:
        """Following, and on the last evidence too: not only because the belief is slow to fall."""
        return self._least > self._settings.follow_bar

    @property
    def searching(self) -> bool:
        return not self.following or (not self.tracking and self.breaks > BRIEF)

    @property
    def learning(self) -> bool:
        return self._least > self._settings.learn_bar and not self.searching

    @property
    def unbroken(self) -> bool:
        return self.tracking and self.breaks < BRIEF

    @property
    def sure(self) -> bool:
        return self._clear and self._least > self._settings.sure_bar and self.unbroken

    @property
    def patience(self) -> float:
        """The seconds that a steady target may go unchecked: the surer, the longer."""
        low = self._settings.report_bar
        sureness = (self._least - low) / (CERTAIN - low) if self.tracking else 0.0
        return self._settings.check_time * sureness

    @property
    def _least(self) -> float:
        return min(self.odds, self._last_odds)

    def wait(self, seconds: float) -> None:
        """Allow for the time between two frames."""
        self.breaks += max(seconds - GAP, 0) / self._settings.break_time

    def doubt(self) -> None:
        """Something may have changed, so the next evidence has to bear the belief out."""
        self.odds = min(self.odds, self._settings.report_bar)
        self.breaks += 1

    def restart(self) -> None:
        """The box may now be on something else, for which the old evidence does not speak."""
        self.odds, self.tracking = min(self.odds, self._settings.follow_bar), False

    def lose(self) -> None:
        self.restart()
        self.breaks = max(self.breaks, 1.0)

    def update(self, evidence: Evidence, seconds: float) -> None:
        settings, self._last_odds = self._settings, evidence.odds
        if self.following:
            self.odds += share(seconds, BELIEF_TIME) * (min(evidence.odds, CERTAIN) - self.odds)
            self.odds = min(self.odds, evidence.odds + SHOCK)
        elif evidence.detected:
            self.odds = min(evidence.odds, CERTAIN)
        else:  # one frame never ends a search
            self.odds = min(evidence.odds, max(settings.report_bar, settings.follow_bar + 1))
        self.tracking = self.odds > (settings.report_bar if self.tracking else settings.return_bar)
        if self.tracking:
            self.breaks = min(evidence.breaks, ENDLESS)
        self._clear = self.tracking and evidence.clear
        if self._clear:
            self.breaks *= 1 - share(seconds, settings.heal_time)
        else:
            self.breaks += seconds / settings.break_time
