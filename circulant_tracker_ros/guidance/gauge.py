"""How far off the target is, by every sign together: no one number can draw the robot nearer."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from .sighting import RIM, Sighting, View

LEEWAY = 1.2  # how much farther than its looks say a measured range may put the target
MOST_GROWTH = 2.0  # a person who turns or stands up grows by less
FARTHEST = 4.0  # set distances; a box that seems farther off has more likely collapsed
MIN_DROP = 0.05  # feet that are nearer than this to the optical axis say nothing
# A box is the whole of a standing person up to the first width for its height. From the second, it
# is taken for a part of one, whose whole would have the third.
STANDING, PART, SLENDER = 0.42, 0.52, 0.28


class Gauge:
    """Distance times apparent size is constant for one target, and so is distance times how far
    below the axis it stands. The first sightings set these constants.

    Without a range, the target counts as being at `kept` metres when it is first seen.
    """

    def __init__(self) -> None:
        self._first = [math.nan] * 3  # by width, height and feet; set by a range, on a whole box
        self._last: list[float] = []  # the same, to bridge images without a range
        self._bulk = math.nan

    def distance(self, sighting: Sighting, view: View, kept: float, shape: float) -> float:
        """Raises ValueError for a sighting that the signs together rule out.

        `shape` is the target's width over its height, or 0 for a standing person.
        """
        (left, top, right, bottom), measured = sighting.box.edges, sighting.distance
        footed = bottom < 1 - RIM
        feet = view.feet if footed and view.feet > MIN_DROP else math.nan
        sizes = sighting.box.width, sighting.box.height, feet
        if not 0 < measured < math.inf:
            return self._bridged(sizes, kept)
        bulk = measured * sighting.box.side
        if bulk > MOST_GROWTH * self._bulk:
            raise ValueError(
                "what is in the box is too far off for its size to be the target; pick it again"
            )
        self._bulk = self._bulk if self._bulk > 0 else bulk
        if view.range_from_height:
            measured *= _whole_share(sighting, shape)
        whole = left > RIM and right < 1 - RIM, top > RIM and footed, footed
        for index, size in enumerate(sizes):
            if whole[index] and math.isnan(self._first[index]):
                self._first[index] = LEEWAY * measured * size
        # It takes two signs to overrule a range, since one alone changes when the target turns.
        # But a range from its height is fooled with its size, and then its feet alone can.
        bounds = _distances(self._first, sizes)[:2][-1:]
        if view.range_from_height:
            bounds += _distances(self._first[2:], sizes[2:])
        measured = min([measured, *bounds])
        self._last = _constants(measured, sizes)
        return measured

    def _bridged(self, sizes: Sequence[float], kept: float) -> float:
        """By the nearest sign: a target that turns, or is partly hidden, has not gone farther."""
        self._last = self._last or _constants(kept, sizes)
        distance = min(_distances(self._last, sizes), default=math.inf)
        if distance > FARTHEST * kept:
            raise ValueError("the box has shrunk too far to be trusted without a range")
        return distance


def _constants(distance: float, sizes: Sequence[float]) -> list[float]:
    """The feet get some leeway, since they swing with the camera."""
    return [distance * sizes[0], distance * sizes[1], LEEWAY * distance * sizes[2]]


def _distances(constants: Sequence[float], sizes: Sequence[float]) -> list[float]:
    """By each sign that is known, the nearest first."""
    distances = (constant / size for constant, size in zip(constants, sizes, strict=True))
    return sorted(distance for distance in distances if distance > 0)


def _whole_share(sighting: Sighting, shape: float) -> float:
    """The share of the target's height that the box may span, by how squat it is."""
    seen = sighting.box.width / (sighting.box.height * sighting.shape)
    if shape:
        return min(LEEWAY * shape / seen, 1.0)
    return float(np.interp(seen, (STANDING, PART), (1.0, SLENDER / max(seen, PART))))
