"""By what factor a range from a box's height is too long, as when the box holds only a part."""

from __future__ import annotations

from collections import deque

import numpy as np

from ..arrays import Array
from .odometer import Reading

SPAN = 2.0  # s of images
LAG = 0.08  # s by which the wheels follow a command
MIN_DRIVEN, MIN_LASTING = 0.05, 0.3  # m; over less, a box that is slow to grow would mislead
MIN_IMAGES = 6
NOISE = 0.005  # no range is better than this share, however well a few of them fit
ERROR = 0.15  # the most standard error, as a share of the factor
STANDING = 0.25  # the most of the change in range that may be the target's own
LEAP, GAP = 1.25, 0.2  # nobody changes a range by this factor in so many seconds


class Parallax:
    """A true range to a target that stands falls by a metre for each metre driven.

    One that falls faster counts as too long for as long as it does, so the robot brakes. That
    change of speed tells a wrong scale from a target that comes nearer, and then the factor lasts.
    """

    def __init__(self) -> None:
        self._lasting, self._stamp = 1.0, 0.0
        self._rows: deque[tuple[float, float, float]] = deque()

    def factor(self, reading: Reading, distance: float, stamp: float) -> float:
        rows = self._rows
        if stamp - self._stamp > GAP:
            rows.clear()
        self._stamp = stamp
        if rows and not 1 / LEAP < (leap := distance / rows[-1][2]) < LEAP:
            if leap < 1 or len(rows) >= MIN_IMAGES:  # or the range before was the bad one
                self._lasting = max(self._lasting * leap, 1.0)
            rows.clear()
        rows.append((reading.time, reading.metres, distance))
        while rows[0][0] < reading.time - SPAN:
            rows.popleft()
        times, metres, distances = np.array(rows).T
        metres = np.interp(times - LAG, times, metres)
        if len(rows) < MIN_IMAGES or (driven := np.ptp(metres)) < MIN_DRIVEN:
            return self._lasting
        (closing,), doubt = _regression((-metres,), distances)
        (factor, speed), error = _regression((-metres, times), distances)
        standing = abs(speed) * np.ptp(times) < STANDING * factor * driven
        if standing and driven > MIN_LASTING and error < ERROR * factor:
            self._lasting = max(min(factor, closing), 1.0)
        return max(self._lasting, closing - doubt)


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
