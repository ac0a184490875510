"""Where one coordinate frame lies in another at a time, from the transforms that TF carries."""

from __future__ import annotations

import math
from bisect import bisect
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array

KEPT = 500  # transforms of each frame
MAX_FRAMES = 2000  # beyond so many, the one that was heard of longest ago is forgotten
AHEAD = 0.1  # s for which a frame's last movement is carried on
STALE = 0.5  # s from a frame's nearest transform, beyond which it is not known


class Transform(NamedTuple):
    stamp: float
    translation: tuple[float, float, float]
    rotation: tuple[float, float, float, float]  # x, y, z, w


class _Link(NamedTuple):
    parent: str
    static: bool
    transforms: deque[Transform]


class FrameTree:
    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}  # by child

    def add(self, parent: str, child: str, transform: Transform, static: bool = False) -> None:
        """One that is no rigid motion is left out, as TF leaves it out."""
        _, translation, rotation = transform
        if not (math.isfinite(sum(translation)) and abs(math.hypot(*rotation) - 1) < 0.01):
            return
        parent, child = parent.lstrip("/"), child.lstrip("/")
        link = self._links.pop(child, None)
        # Time that jumps back, as in a looping bag, ends what was known.
        if not link or static or link[:2] != (parent, static) or _jumps_back(link, transform):
            link = _Link(parent, static, deque(maxlen=KEPT))
        if not link.transforms or transform.stamp > link.transforms[-1].stamp:
            link.transforms.append(transform)
        self._links[child] = link
        if len(self._links) > MAX_FRAMES:
            moving = (name for name, each in self._links.items() if not each.static)
            del self._links[next(moving, child)]

    def pose(self, frame: str, fixed: str, stamp: float) -> Array:
        """The 4 x 4 matrix from `frame` to `fixed`, or a ValueError that says what is missing."""
        up, down = self._ancestors(frame.lstrip("/")), self._ancestors(fixed.lstrip("/"))
        common = next((name for name in up if name in down), None)
        if common is None:
            raise ValueError(
                f"TF does not join {frame or 'an image without a frame_id'} to {fixed}"
            )
        own, other = (self._chain(names[: names.index(common)], stamp) for names in (up, down))
        return np.asarray(np.linalg.solve(other, own))

    def _ancestors(self, frame: str) -> list[str]:
        names = [frame]
        while (link := self._links.get(names[-1])) and link.parent not in names:
            names.append(link.parent)
        return names

    def _chain(self, names: list[str], stamp: float) -> Array:
        matrix = np.eye(4)
        for name in names:
            matrix = self._matrix(name, stamp) @ matrix
        return matrix

    def _matrix(self, name: str, stamp: float) -> Array:
        _, static, transforms = self._links[name]
        index = min(
            max(bisect(transforms, stamp, key=lambda each: each.stamp), 1), len(transforms) - 1
        )
        before, after = transforms[max(index - 1, 0)], transforms[index]
        if not static and (apart := max(before.stamp - stamp, stamp - after.stamp)) > STALE:
            raise ValueError(f"TF's nearest pose of {name} is {apart:.2f} s from the image")
        span = after.stamp - before.stamp
        share = min(max(stamp - before.stamp, 0), span + min(span, AHEAD)) / span if span else 0.0
        start, end = _rotation(*before.rotation), _rotation(*after.rotation)
        turn = cv2.Rodrigues(start.T @ end)[0]
        matrix = np.eye(4)
        matrix[:3, :3] = start @ cv2.Rodrigues(share * turn)[0]
        matrix[:3, 3] = np.dot((1 - share, share), (before.translation, after.translation))
        return matrix


def _rotation(x: float, y: float, z: float, w: float) -> Array:
    """A quaternion's matrix. SciPy's rotations would add 4 MB to the node."""
    sine = math.hypot(x, y, z)
    scale = 2 * math.atan2(sine, w) / sine if sine else 0.0
    return cv2.Rodrigues(np.multiply((x, y, z), scale))[0]


def _jumps_back(link: _Link, transform: Transform) -> bool:
    return transform.stamp < link.transforms[-1].stamp - STALE
