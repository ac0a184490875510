"""What a depth image shows that is not the floor, and how far the way ahead is free."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..arrays import Array
from .lens import Lens

ROWS, COLUMNS = 48, 80  # of the samples
FARTHEST = 5.0  # m
# The floor's thickness: metres, and more for each metre ahead and for each of the camera's height.
ROUGH = 0.02, 0.012, 0.035
MAX_TILT = math.radians(50)  # of the camera
LOWEST_CAMERA = 0.05  # m
FLOOR_SHARE = 0.04  # of the samples, which a plane needs to count as the floor
RECEDING = 1.015  # the least ratio of the depths, two rows apart
SINKING = 0.75  # of the camera's height: a plane nearer than this is not the floor
HEADROOM, ABOVE_CAMERA = 1.8, 0.3  # m: higher things are no obstacles
THICK = 0.25  # m: what lies so near behind an obstacle's front is a part of it
SIDE_MARGIN, SIGHT_MARGIN = 0.1, 0.1  # m
# Each three samples propose a floor. They count from the image's end, and lie ever farther up it.
_TRIPLES = np.random.default_rng(0).random((3, 40)) * np.geomspace(0.04, 0.5, 40)


class Scanner:
    """For one lens and one size of depth image. It remembers the floor while that is hidden."""

    def __init__(self, lens: Lens, size: tuple[int, int]) -> None:
        self._columns, self._rows = (
            ((np.arange(count) + 0.5) * length / count).astype(int)
            for count, length in zip((COLUMNS, ROWS), size, strict=True)
        )
        places = [(x + 0.5, y + 0.5) for y in self._rows for x in self._columns]
        self._rays = np.column_stack((lens.rays(places, size), np.ones(len(places))))
        self._down, self._height = np.array((0.0, 1.0, 0.0)), math.inf  # the floor, once seen

    def scan(self, depths: Array, metres_per_unit: float) -> Array | None:
        """The nearest obstacle in each column that has one, as in `CameraView.obstacles`.

        None for an empty image, as of a sensor that is covered.
        """
        metres = depths[self._rows[:, np.newaxis], self._columns].ravel() * metres_per_unit
        if np.mean(metres > 0) < FLOOR_SHARE:
            return None
        known = (metres > 0) & (metres < FARTHEST)
        points = self._rays * np.where(known, metres, 0)[:, np.newaxis]
        # Up the image, a floor recedes and a wall does not.
        receding = np.roll(metres, 2 * COLUMNS) > RECEDING * points[:, 2]
        self._find_floor(points[known & receding])
        forward = np.array((0.0, 0.0, 1.0)) - self._down[2] * self._down
        forward /= np.linalg.norm(forward)
        axes = np.array((forward, np.cross(forward, self._down), self._down))
        ahead, left, below = (axes @ points.T).reshape(3, ROWS, COLUMNS)
        ceiling = min(self._height - HEADROOM, -ABOVE_CAMERA)
        solid = known.reshape(ROWS, COLUMNS) & (below > ceiling)
        solid &= below < self._height - _roughness(ahead, self._height)
        # A sample or two alone may be noise.
        around = cv2.boxFilter(
            solid.astype(np.uint8), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT
        )
        ahead = np.where(solid & (around > 2), ahead, math.inf)
        front = ahead.argmin(axis=0), np.arange(COLUMNS)
        top = np.where(ahead < ahead[front] + THICK, below, math.inf).min(axis=0)
        lowest_ahead, _, lowest_below = axes @ self._rays[-COLUMNS:].T
        sight = top * lowest_ahead / np.maximum(lowest_below, 0.01)
        found = np.column_stack((ahead[front], left[front], np.maximum(sight, 0)))
        return np.asarray(found[np.isfinite(found[:, 0])])

    def _find_floor(self, points: Array) -> None:
        """By RANSAC: the level plane below the camera with much on it, and nothing under it."""
        if len(points) < FLOOR_SHARE * ROWS * COLUMNS:
            return
        a, b, c = points[-1 - (_TRIPLES * len(points)).astype(int)]
        downs = np.cross(b - a, c - a)
        downs /= np.copysign(np.linalg.norm(downs, axis=1) + 1e-12, downs[:, 1])[:, np.newaxis]
        heights = (downs * a).sum(axis=1)
        some = points[::4]
        under, rough = downs @ some.T - heights[:, np.newaxis], _roughness(some[:, 2], 1.0) / 2
        votes = (abs(under) < rough).sum(axis=1) - 3 * (under > 3 * rough).sum(axis=1)
        votes[(downs[:, 1] < math.cos(MAX_TILT)) | (heights < LOWEST_CAMERA)] = 0
        best = votes.argmax()
        if votes[best] < FLOOR_SHARE * ROWS * COLUMNS / 4:
            return
        floor = some[abs(under[best]) < rough]
        middle = floor.mean(axis=0)
        down = np.linalg.eigh(np.cov(floor.T))[1][:, 0]
        down *= np.sign(down[1])
        # A table top that hides the floor is level too, but the camera does not sink.
        if math.isinf(self._height) or down @ middle > SINKING * self._height:
            self._down, self._height = down, float(down @ middle)


def free_way(obstacles: Array, width: float, clearance: float) -> float:
    """Metres that a robot this wide may drive straight on.

    It also stops before a low obstacle passes under the camera's view, and is forgotten.
    """
    ahead, left, sight = obstacles.T
    ways = ahead - np.maximum(sight + SIGHT_MARGIN, clearance)
    return float(ways[abs(left) < width / 2 + SIDE_MARGIN].min(initial=math.inf))


def _roughness(ahead: Array, height: float) -> Array:
    return ROUGH[0] + ROUGH[1] * ahead + ROUGH[2] * min(height, HEADROOM)
