"""How far off the target is, by several signs, so that one wrong number is overruled."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import median_low

import numpy as np

from .odometer import Reading
from .parallax import Parallax
from .sighting import RIM, CameraView, Sighting

LEEWAY = 1.2  # how much farther than its looks say a measured range may put the target
MOST_GROWTH = 2.0  # a person who turns or stands up grows by less
FARTHEST = 4.0  # set distances; a box that seems farther off has more likely collapsed
FIRST_SIGHTINGS = 15
MIN_DROP = 0.05  # feet that are nearer than this to the optical axis say nothing
LEAST_SHARE = 0.5  # of a range from the height, to which one sign may cut it
# A box is the whole of a standing person up to the first width for its height. From the second, it
# is taken for a part of one, whose whole would have the third.
STANDING, PART, SLENDER = 0.42, 0.52, 0.28


class _First:
    """The median of the first few values, so that one bad sighting does not last."""

    def __init__(self) -> None:
        self._values: list[float] = []
        self.value = math.nan

    def add(self, value: float) -> None:
        if len(self._values) < FIRST_SIGHTINGS and value > 0:
            self._values.append(value)
            self.value = median_low(self._values)

    def replace(self, value: float) -> None:
        if value > 0:
            self._values, self.value = [value] * FIRST_SIGHTINGS, value


class Gauge:
    """Distance times apparent size is constant for one target, and so is distance times how far
    below the axis it stands. The first sightings set these constants.

    Without a range, the target counts as being at `kept` metres when it is first seen.
    """

    def __init__(self) -> None:
        # By width, height and feet, from sightings with a range; and the true size of the box.
        self._first, self._bulk = [_First() for _ in range(3)], _First()
        self._last: list[float] = []  # the same, to bridge images without a range
        self._parallax = Parallax()

    def restart(self) -> None:
        """Without a range, the target is again at `kept` metres when it is next seen."""
        self._last = []
        self._parallax.restart()

    def distance(
        self, sighting: Sighting, view: CameraView, reading: Reading, kept: float, shape: float
    ) -> float:
        """Raises ValueError for a sighting that the signs together rule out.

        `shape` is the target's width over its height, or 0 for a standing person.
        """
        (left, top, right, bottom), measured = sighting.box.edges, sighting.distance
        footed = bottom < 1 - RIM
        feet = view.feet if footed and view.feet > MIN_DROP else math.nan
        sizes = sighting.box.width, sighting.box.height, feet
        if not 0 < measured < math.inf:
            return self._bridged(sizes, kept)
        self._bulk.add(bulk := measured * sighting.box.side)
        if bulk > MOST_GROWTH * self._bulk.value:
            raise ValueError(
                "what is in the box is too far off for its size to be the target; pick it again"
            )
        if view.range_from_height:
            measured *= self._spanned(sighting, view, reading, shape)
        whole = left > RIM and right < 1 - RIM, top > RIM and footed, footed
        for first, size, is_whole in zip(self._first, sizes, whole, strict=True):
            if is_whole:
                first.add(LEEWAY * measured * size)
        # It takes two signs to overrule depth, since one alone changes when the target turns. But a
        # range from its height is only one of the signs, and so any other can.
        signs = _distances([first.value for first in self._first], sizes)
        if view.range_from_height:
            signs = [max(sign, LEAST_SHARE * measured) for sign in signs]
        else:
            signs = signs[:2][-1:]
        measured = min([measured, *signs])
        # Driving overrules the doubts that come of a first box on a part, or of a tilted camera.
        if view.range_from_height and self._parallax.confirmed and measured < sighting.distance:
            for first, size in zip(self._first, sizes, strict=True):
                first.replace(LEEWAY * sighting.distance * size)
        self._last = _constants(measured, sizes)
        # These doubts hold the robot back, but are no reason to reverse blind.
        return max(measured, min(sighting.distance, kept))

    def _spanned(
        self, sighting: Sighting, view: CameraView, reading: Reading, shape: float
    ) -> float:
        """The least share of the target's height that the box may span."""
        factor = self._parallax.factor(reading, sighting)
        # A box that has left the floor has lost the legs. A tilted camera gives that sign too.
        grounded = LEEWAY**2 * sighting.distance * view.feet / self._first[2].value
        return min(
            _by_shape(sighting, shape),
            1 / factor if factor > LEEWAY else 1.0,
            max(grounded, LEAST_SHARE) if grounded < 1 else 1.0,
        )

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


def _by_shape(sighting: Sighting, shape: float) -> float:
    """The share of the target's height that the box may span, by how squat it is."""
    seen = sighting.box.width / (sighting.box.height * sighting.shape)
    if shape:
        return min(LEEWAY * shape / seen, 1.0)
    return float(np.interp(seen, (STANDING, PART), (1.0, SLENDER / max(seen, PART))))
