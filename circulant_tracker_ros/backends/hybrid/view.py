"""What the refiner network is shown, in tracking and in training alike."""

from __future__ import annotations

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...box import Box
from ...correlation.colour import colour_bins

SIZE = 64  # px; a crop is stretched so that the box is square in it
CONTEXT = 2.25  # a crop's side, in boxes
MIDDLE = Box(0, 0, SIZE, SIZE).scaled(1 / CONTEXT)  # the box that a crop was taken around
CELLS = 16  # the side of the network's feature grid
REMEMBERED = slice(2, 14)  # the rows and columns of that grid that make a template
KEY = 24  # channels by which cells are matched
SHARPNESS = 14  # turns the cosine between two cells into the logit that they correspond
LOG_ERROR = -3.5  # added to the network's outputs for the logarithms of its errors


class RefinerView:
    """A crop of `SIZE` pixels a side."""

    def __init__(self, bgr: Pixels) -> None:
        self._ycrcb = cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)
        self.bins = colour_bins(self._ycrcb)

    def pixels(self) -> Floats:
        """3 x SIZE x SIZE, with the crop's brightness and contrast taken out."""
        planes = self._ycrcb.transpose(2, 0, 1).astype(np.float32, order="C")
        mean, deviation = (value.item() for value in cv2.meanStdDev(planes[0]))
        planes[0] -= mean
        planes[0] *= 1 / (deviation + 6)
        planes[1:] -= 128
        planes[1:] *= 1 / (0.2 * deviation + 8)
        return planes


def cell_places(box: Box) -> Floats:
    """Where each template cell lies in a crop's box: inside or not, x, y and 1 - radius."""
    centres = ((np.arange(CELLS, dtype=np.float32) + 0.5) * (SIZE / CELLS))[REMEMBERED]
    x = (centres[np.newaxis] - box.center[0]) * (2 / box.width)
    y = (centres[:, np.newaxis] - box.center[1]) * (2 / box.height)
    depth = 1 - np.maximum(np.abs(x), np.abs(y))
    inside = np.clip(4 * depth + 0.5, 0, 1)
    near = np.clip(3 * depth + 1.5, 0, 1)
    places = np.stack((2 * inside - 1, x * near, y * near, depth), axis=-1)
    return places.reshape(-1, 4).astype(np.float32)
