"""From pixels to directions, in a camera's optical frame: x right, y down, z ahead."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..box import Box

# The numbers of coefficients that each of ROS's distortion models may have.
_MODELS = {"plumb_bob": (4, 5, 8), "rational_polynomial": (8, 12, 14), "equidistant": (4,)}
_OFF_CENTRE = 0.2  # of the image; a matrix for half its size is off by 0.25
# OpenCV's default of five rounds is degrees off in the corners of a wide lens.
_UNTIL_EXACT = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 0.01
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 has merged them


class Ray(NamedTuple):
    """A direction, as the point on it that is 1 m ahead."""

    x: float
    y: float

    @property
    def bearing(self) -> float:
        """Radians to the left."""
        return math.atan(-self.x)

    @property
    def elevation(self) -> float:
        """Radians upwards."""
        return math.atan2(-self.y, math.hypot(self.x, 1))

    @property
    def length(self) -> float:
        return math.hypot(self.x, self.y, 1)


def check_centre(matrix: Sequence[float], width: int, height: int) -> None:
    """A matrix for another resolution, or for binned pixels, gives itself away by its centre."""
    x, y = matrix[2], matrix[5]
    if abs(x - width / 2) > _OFF_CENTRE * width or abs(y - height / 2) > _OFF_CENTRE * height:
        raise ValueError(
            f"the calibration does not fit its {width}x{height} image: its centre is at "
            f"{x:g},{y:g}; calibrate at this resolution"
        )


class Lens:
    """A calibration, for images that show `view` of the calibrated picture at any resolution."""

    def __init__(
        self,
        matrix: Sequence[float],
        view: Box,
        model: str = "plumb_bob",
        distortion: Sequence[float] = (),
    ) -> None:
        self._matrix = np.array(matrix, float).reshape(3, 3)
        self._distortion = np.array(distortion, float)
        self._view, self._fisheye = view, model == "equidistant"
        finite = np.isfinite(self._matrix).all() and np.isfinite(self._distortion).all()
        if not finite or min(self._matrix[0, 0], self._matrix[1, 1], view.width, view.height) <= 0:
            raise ValueError("the camera is not calibrated: it has no focal length or no size")
        if not (self._fisheye or self._distortion.any()):
            self._distortion = np.zeros(4)
        elif len(distortion) not in _MODELS.get(model, ()):
            raise ValueError(
                f"unknown distortion model {model!r} with {len(distortion)} coefficients; "
                f"known are {', '.join(_MODELS)}"
            )

    def rays(self, points: Sequence[tuple[float, float]], size: tuple[int, int]) -> list[Ray]:
        """The directions of points in an image of this size."""
        view = self._view
        scale = view.width / size[0], view.height / size[1]
        if not math.isclose(*scale, rel_tol=0.02):
            raise ValueError(
                f"the calibration is for {view.width:g}x{view.height:g}, "
                f"but the image is {size[0]}x{size[1]}"
            )
        # Boxes count from pixel corners, and calibrations from pixel centres.
        pixels = np.array([points]) * scale + (view.x - 0.5, view.y - 0.5)
        if self._fisheye:
            ideal = cv2.fisheye.undistortPoints(pixels, self._matrix, self._distortion)
        else:
            ideal = _undistort(
                pixels, self._matrix, self._distortion, R=None, P=None, criteria=_UNTIL_EXACT
            )
        return [Ray(*point) for point in ideal.reshape(-1, 2).tolist()]
