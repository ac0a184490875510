"""By what factor a range from a box's height is too long, as when the box holds only a part."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

from ..arrays import Array
from ..box import Box
from .odometer import Reading
from .sighting import Sighting

SPAN = 2.0  # s of images
LAG = 0.08  # s by which the wheels follow a command
MIN_DRIVEN, MIN_LASTING = 0.05, 0.2  # m; over less, a box that is slow to grow would mislead
MIN_IMAGES = 6
UNTESTED = 0.25  # m that may be driven before the images show it
NOISE = 0.005  # no range is better than this share, however well a few of them fit
ERROR = 0.15  # the most standard error, as a share of the factor
STRAY = 0.04  # the newest range is off by more than this share once a crouch has begun
STANDING = 0.25  # the most of the change in range that may be the target's own
LEAP, RUN = 1.22, 1.5  # no range changes at once by this factor, beside the m/s of a run
LOWER = 0.25  # box heights
GAP = 0.5  # s unseen, after which the earlier images say nothing


class Parallax:
    """A true range to a target that stands falls by a metre for each metre driven.

    One that falls faster counts as too long for as long as it does, so the robot brakes. That
    change of speed tells a wrong scale from a target that comes nearer, and then the factor lasts.
    """

    def __init__(self) -> None:
        self._lasting, self._box = 1.0, Box(0, 0, 1, 1)  # that it was found for
        self._rows: deque[tuple[float, float, float]] = deque()
        self.confirmed = False  # the last images show that the range is right as it is

    def restart(self) -> None:
        self._rows.clear()

    def factor(self, reading: Reading, sighting: Sighting) -> float:
        self._add(reading, sighting)
        self.confirmed = False
        times, metres, distances = np.array(self._rows).T
        metres = np.interp(times - LAG, times, metres)
        if len(times) < MIN_IMAGES or (driven := np.ptp(metres)) < MIN_DRIVEN:
            return self._lasting
        (closing,), doubt = _regression((-metres,), distances)
        (factor, speed), error = _regression((-metres, times), distances)
        standing = abs(speed) * np.ptp(times) < STANDING * factor * driven
        if standing and driven > MIN_LASTING and error < ERROR * factor:
            self._keep(found := min(factor, closing), sighting.box)
            expected = distances.mean() - closing * (metres[-1] - metres.mean())
            self.confirmed = abs(found - 1) < ERROR and abs(distances[-1] / expected - 1) < STRAY
        return max(self._lasting, closing - doubt)

    def _add(self, reading: Reading, sighting: Sighting) -> None:
        """The rows are of one stretch of time, in which the box held the same part."""
        rows, distance, box = self._rows, sighting.distance, sighting.box
        if sighting.unseen > GAP:
            rows.clear()
        most = LEAP + RUN * sighting.unseen / distance
        if rows and not 1 / most < (leap := distance / rows[-1][2]) < most:
            if leap < 1 or len(rows) >= MIN_IMAGES:  # or the range before was the bad one
                self._keep(self._lasting * leap, box)
            rows.clear()
        elif self._lasting > LEAP and _has_gained_legs(self._box, box):
            self._keep(1.0, box)
        rows.append((reading.time, reading.metres, distance))
        while rows[0][0] < reading.time - SPAN:
            rows.popleft()

    def _keep(self, factor: float, box: Box) -> None:
        self._lasting, self._box = max(factor, 1.0), box


def _has_gained_legs(before: Box, now: Box) -> bool:
    """More slender, as after a turn too, and lower for its height, which no turn makes it."""
    lower = (now.center[1] - 0.5) / now.height - (before.center[1] - 0.5) / before.height
    return lower > LOWER and now.height / now.width > LEAP * before.height / before.width


def trial_speed(metres: float, delay: float, seconds: float) -> float:
    """The most m/s, with images `seconds` apart, until the first `metres` have tested the range."""
    return UNTESTED / (delay + MIN_IMAGES * seconds) if metres < MIN_LASTING else math.inf


def _regression(causes: tuple[Array, ...], distances: Array) -> tuple[list[float], float]:
    """The weight of each cause by least squares, and the first weight's standard error."""
    centred, changes = (
        np.array([each - each.mean() for each in causes]),
        distances - distances.mean(),
    )
    inverse = np.linalg.inv(centred @ centred.T + 1e-6 * np.eye(len(causes)))
    weights = inverse @ centred @ changes
    variance = np.var(changes - weights @ centred) + (NOISE * distances.mean()) ** 2
    return weights.tolist(), float(np.sqrt(variance * inverse[0, 0]))
