"""What the tracker says of one image: of the target, and of the rest of the view."""

from __future__ import annotations

import math
from typing import NamedTuple

from ..arrays import Array
from ..box import Box

USUAL_HALF_VIEW = math.tan(math.radians(35))  # across; stands in for a calibration
RIM = 0.01  # of the image: a box this near an edge may be cut off by it


class Sighting(NamedTuple):
    state: str
    target: str  # its id
    confidence: float
    stamp: float  # seconds; 0 if the camera gives none
    age: float  # seconds since that stamp
    box: Box  # in shares of the image's width and height
    shape: float  # the image's height over its width
    bearing: float = math.nan  # radians to the left
    elevation: float = math.nan  # radians upwards
    distance: float = math.nan  # metres over the ground
    unseen: float = 0.0  # seconds since the last sighting that was followed

    @property
    def direction(self) -> tuple[float, float]:
        """Bearing and elevation: each measured, or else as a usual lens would have it."""
        x, y = (USUAL_HALF_VIEW * (1 - 2 * place) for place in self.box.center)
        usual = math.atan(x), math.atan2(y * self.shape, math.hypot(x, 1))
        # A measurement that points away from the box is a wrong one.
        bearing, elevation = (
            measured if abs(measured - guess) < 0.15 + abs(guess) else guess
            for measured, guess in zip((self.bearing, self.elevation), usual, strict=True)
        )
        return bearing, elevation


class CameraView(NamedTuple):
    """The default stands for a tracker that says nothing of its view."""

    repeated: bool = False  # the pixels are those of an image just before
    mixed: bool = False  # the images come from more than one camera
    range_from_height: bool = False
    feet: float = math.nan  # how far the box's bottom is below the optical axis, per metre ahead
    # Rows of metres ahead, metres to the left, and how near ahead each would still be in sight.
    obstacles: Array | None = None  # without depth
    expects_depth: bool = False  # so that to have none is a fault
