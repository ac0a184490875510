"""One belief that the box is on the target, and what it permits."""

from __future__ import annotations

from ..correlation.odds import chance
from .clock import share
from .settings import TrackSettings

CERTAIN = 5.0  # log odds: more would only delay a loss
BELIEF_TIME = 0.04  # s
SHOCK = 2.0  # the belief is never more than this above the last evidence
HYSTERESIS = 1.0  # what it takes beyond the bar to be reported again
MAX_BREAKS = 10.0
BRIEF = 0.5  # breaks
DOUBT_RATE = 0.7  # a second of unsure tracking counts as this share of a second unseen
SEEN = 0.7
GAP = 0.3  # s between frames, beyond which the target counts as unseen


class Belief:
    """`breaks` says how little continuity vouches for the box.

    It grows with the time unseen and the distance jumped, and fades while the evidence is sure.
    """

    def __init__(self, settings: TrackSettings) -> None:
        self._settings = settings
        self.odds = self.evidence = CERTAIN
        self.breaks = 0.0
        self.tracking = self.plain = True

    @property
    def following(self) -> bool:
        return self.odds > self._settings.follow_bar

    @property
    def searching(self) -> bool:
        return not self.following or (not self.tracking and self.breaks > BRIEF)

    @property
    def learning(self) -> bool:
        return min(self.odds, self.evidence) > self._settings.learn_bar

    @property
    def sure(self) -> bool:
        return min(self.odds, self.evidence) > (self._settings.report_bar if self.plain else self._settings.sure_bar) and self.tracking and self.breaks < BRIEF

    @property
    def patience(self) -> float:
        """The seconds that a steady target may go unchecked: the surer, the longer."""
        low = self._settings.report_bar
        sureness = (min(self.odds, self.evidence) - low) / (CERTAIN - low)
        return self._settings.check_time * sureness if self.tracking else 0.0

    def wait(self, seconds: float) -> None:
        """Allow for the time between two frames."""
        self.breaks += max(seconds - GAP, 0) / self._settings.break_time

    def lose(self) -> None:
        self.odds = self.evidence = min(self.odds, self._settings.follow_bar)
        self.breaks, self.tracking = max(self.breaks, 1.0), False

    def restart(self) -> None:
        """The box is now on something else, for which the old evidence does not speak."""
        self.odds = min(self.odds, self._settings.follow_bar)

    def update(self, evidence: float, presence: float, breaks: float, seconds: float) -> None:
        """Take in a verdict's log odds, their part that the looks alone give, and its breaks."""
        settings, first_look = self._settings, not self.following
        self.evidence = evidence
        self.odds += share(seconds, BELIEF_TIME) * (min(evidence, CERTAIN) - self.odds)
        self.odds = min(self.odds, evidence + SHOCK)
        if first_look:  # one frame never ends a search
            self.odds = min(evidence, settings.report_bar)
        self.tracking = self.odds > settings.report_bar + (0 if self.tracking else HYSTERESIS)
        if not self.tracking:
            self.breaks += (1 - SEEN * chance(presence)) * seconds / settings.break_time
        elif presence > settings.sure_bar or self.plain:
            self.breaks = min(breaks, MAX_BREAKS) * (1 - share(seconds, settings.heal_time))
        else:
            self.breaks = min(breaks, MAX_BREAKS) + DOUBT_RATE * seconds / settings.break_time
