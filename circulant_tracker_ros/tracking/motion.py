"""Where a thing should be: a Kalman filter on its centre and its velocity over the scene."""

from __future__ import annotations

import math

from ..box import Box
from .camera_motion import Shift
from .clock import share

# Variances, in units of the box's side.
MEASUREMENT = 0.05**2
WANDER = 0.3**2  # gained by the position each second: the sway of a walk, errors of the camera
ACCELERATION = 0.7**2  # gained by the velocity each second
FIRST_VELOCITY = 1.5**2
VARIANCE = 0.25**2, 0.8**2  # the least and the most that count: a place is never forgotten
COAST_TIME = 4.0  # s, in which the velocity of an unseen thing fades
RETURN_TIME = 1.0  # s
SIZE_TIME = 0.6  # s: slow, so that a box which an occluder narrows leaves the size whole


class Motion:
    """Both axes have the same noise, so they share one covariance."""

    def __init__(self, box: Box) -> None:
        self.box = box
        self._left = box  # where in the scene it was last seen
        self.unseen = 0.0  # s
        self._lag = 0.0  # the logarithm by which the size has lately trailed the sightings'
        self._velocity = 0.0, 0.0  # px/s
        self._covariance = MEASUREMENT, 0.0, FIRST_VELOCITY  # position, both, velocity

    @property
    def spread(self) -> float:
        """The standard deviation of the position, in sides of the box."""
        return math.sqrt(self._covariance[0])

    @property
    def grown(self) -> Box:
        """The box as large as it may be seen, if the thing has been coming nearer."""
        return self.box.scaled(math.exp(max(self._lag, 0.0)))

    def plausibility(self, box: Box) -> float:
        """The logarithm of the box's density, by a Student's t, whose tails allow for surprises.

        A thing that is out of sight may have gone on, and may as well have stopped or come back.
        """
        variance = min(max(self._covariance[0], VARIANCE[0]), VARIANCE[1])
        distance = self.box.distance(box)
        if self.unseen > RETURN_TIME:
            distance = min(distance, self._left.distance(box))
        return -math.log(variance) - 3 * math.log1p(distance**2 / (4 * variance))

    def predict(self, seconds: float, camera: Shift) -> None:
        kept = math.exp(-seconds / COAST_TIME)
        span = COAST_TIME * (1 - kept)
        (vx, vy), (pp, pv, vv) = self._velocity, self._covariance
        self.box = self.box.moved(camera[0] + span * vx, camera[1] + span * vy)
        self._left = self._left.moved(*camera)
        self._velocity = kept * vx, kept * vy
        self._covariance = (
            pp + span * (2 * pv + span * vv) + WANDER * seconds,
            kept * (pv + span * vv),
            kept**2 * vv + ACCELERATION * span,
        )
        self.unseen += seconds

    def correct(self, seen: Box, doubt: float = 0.0) -> None:
        """`doubt` is a further error in the sighting, in sides of the box."""
        (x, y), (seen_x, seen_y), (_, _, width, height) = self.box.center, seen.center, self.box
        (vx, vy), (pp, pv, vv) = self._velocity, self._covariance
        dx, dy = seen_x - x, seen_y - y
        total = pp + MEASUREMENT + doubt**2
        gain, velocity_gain = pp / total, pv / total
        rate = share(self.unseen, SIZE_TIME)
        self._lag += rate * (math.log(seen.side / self.box.side) - self._lag)
        self.box = Box.around(
            x + gain * dx,
            y + gain * dy,
            width + rate * (seen.width - width),
            height + rate * (seen.height - height),
        )
        self._velocity = vx + velocity_gain * dx, vy + velocity_gain * dy
        self._covariance = (1 - gain) * pp, (1 - gain) * pv, vv - velocity_gain * pv
        self._left, self.unseen = self.box, 0.0

    def stretch(self, x: float, y: float) -> None:
        """Carry on in an image that is resized by these factors."""
        self.box, self._left = self.box.stretched(x, y), self._left.stretched(x, y)
        self._velocity = x * self._velocity[0], y * self._velocity[1]
