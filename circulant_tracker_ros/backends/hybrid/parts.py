"""Which cells show a part of the target, wherever on it they lie.

A filter needs the parts in their places. This does not, so it still knows a target that has turned.
"""

from __future__ import annotations

import cv2
import numpy as np

from ...arrays import Floats
from ...box import Box
from ...correlation.windows import window
from .encoder import CELLS

INSIDE, OUTSIDE = 0.85, 1.1  # of the box; between these, a cell may show either
SURROUNDINGS = 2.0  # their weight, against the target's
RATE = 0.05  # the weight of a new view
FIRST = 0.3  # the share of the model that stays as it was in the first frame

_RIDGE = 1e-3
_CENTRES = np.arange(CELLS, dtype=np.float32) + 0.5
_NEARNESS = window("hann", (CELLS, CELLS)).ravel()
_ONES = np.ones((1, CELLS**2), np.float32)


class Parts:
    """A ridge regression from one cell's features to 1 on the target, and 0 around it.

    Boxes are in cells of the window.
    """

    def __init__(self, features: Floats, box: Box) -> None:
        self._recent = _moments(features, box)
        self._anchor = FIRST * self._recent + _RIDGE * np.eye(*self._recent.shape, dtype=np.float32)
        self._solve()

    def learn(self, features: Floats, box: Box) -> None:
        self._recent += RATE * (_moments(features, box) - self._recent)
        self._solve()

    def shares(self, features: Floats, box: Box) -> Floats:
        """How much of a box of this size they fill, around each cell's top left corner."""
        scores = self._weights[:-1] @ features.reshape(len(features), -1) + self._weights[-1]
        size = [2 * max(round(side / 2), 1) for side in box[2:]]
        return np.asarray(cv2.blur(np.minimum(np.maximum(scores, 0), 1).reshape(CELLS, -1), size))

    def _solve(self) -> None:
        moments = self._anchor + (1 - FIRST) * self._recent
        self._weights = np.linalg.solve(moments[:, :-1], moments[:, -1])


def _moments(features: Floats, box: Box) -> Floats:
    """The regression's normal equations, with their right side as the last column."""
    cells = np.concatenate((features.reshape(len(features), -1), _ONES))
    inside = coverage(box.scaled(INSIDE)).ravel()
    around = (1 - coverage(box.scaled(OUTSIDE)).ravel()) * _NEARNESS
    inside /= inside.sum() + 1e-6
    around *= SURROUNDINGS / (around.sum() + 1e-6)
    return np.column_stack(((cells * (inside + around)) @ cells.T, cells @ inside))


def coverage(box: Box) -> Floats:
    """The share of each cell that the box covers."""
    (x, y), width, height = box.center, box.width, box.height
    reach = np.array(((height / 2 + 0.5, y), (width / 2 + 0.5, x)), np.float32)
    rows, columns = np.minimum(np.maximum(reach[:, :1] - np.abs(_CENTRES - reach[:, 1:]), 0), 1)
    return np.asarray(rows[:, np.newaxis] * columns)
