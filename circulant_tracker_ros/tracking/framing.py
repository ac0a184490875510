"""Whether a box frames the target as the first box did.

Whatever is learnt later goes along with a box that slips or shrinks, so this learns nothing.
"""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..arrays import Array, Floats
from ..box import Box
from ..correlation.colour import colour_bins, histograms, target_chance
from ..media.frame import Frame
from .descriptors import WEIGHT_FREE, View, margin

CELLS = 24  # the side of a crop of twice the box's size
# Boxes with an IoU of about 0.4: shifts in widths and heights, and factors on the size.
SHIFTED = (0.4, 0), (-0.4, 0), (0, 0.4), (0, -0.4)
RESIZED = 0.65, 1.55

_COLOURS = "core", "rim", "spill", "worst_spill"
CUES = (
    "first_size",
    *_COLOURS,
    *(f"{name}_fall" for name in _COLOURS),
    *(f"{name}_{kind}" for name in WEIGHT_FREE for kind in ("placed", "sized")),
)


class Framing:
    def __init__(self, frame: Frame, box: Box) -> None:
        self._side, fine = box.side, 2 * CELLS
        middle = Box(0, 0, fine, fine).scaled(0.5)
        self._chance = target_chance(histograms(_bins(frame, box, fine), middle))
        self._first = self._colours(frame, box)
        shifted = (box.moved(dx * box.width, dy * box.height) for dx, dy in SHIFTED)
        boxes = box, *shifted, *map(box.scaled, RESIZED)
        self._views = {
            name: np.array([descriptor.describe(frame, each) for each in boxes])
            for name, descriptor in WEIGHT_FREE.items()
        }

    def cues(self, frame: Frame, box: Box, view: View) -> list[float]:
        """As `CUES` names them; more is better."""
        colours = self._colours(frame, box)
        falls = [min(now - first, 0) for now, first in zip(colours, self._first, strict=True)]
        cues = [-abs(math.log(box.side / self._side)), *colours, *falls]
        for name, views in self._views.items():
            first, *misfits, smaller, larger = views.dot(view[name]).tolist()
            cues += margin(1 - first, 1 - max(misfits)), margin(1 - first, 1 - max(smaller, larger))
        return cues

    def _colours(self, frame: Frame, box: Box) -> list[float]:
        """How much of the target's colour is in the box's core and rim, and how little outside."""
        chances = self._chance.take(_bins(frame, box, CELLS).ravel())
        core, rim, *sides = _PARTS.dot(chances).tolist()
        return [core, rim, -sum(sides) / len(sides), -max(sides)]


def _bins(frame: Frame, box: Box, side: int) -> Array:
    return colour_bins(cv2.cvtColor(frame.crop(box.scaled(2), (side, side)), cv2.COLOR_BGR2YCrCb))


def _parts() -> Floats:
    """A row of weights for the mean over the core, the rim, and a strip beyond each side."""
    x, y = np.meshgrid(*[(np.arange(CELLS) + 0.5) * 4 / CELLS - 2] * 2)  # the box is -1 to 1
    radius = np.maximum(abs(x), abs(y))
    strips = [
        (abs(along) < 1) & (out > 1) & (out < 1.7)
        for out, along in ((x, y), (-x, y), (y, x), (-y, x))
    ]
    masks = np.reshape([radius < 0.5, (radius > 0.5) & (radius < 1), *strips], (-1, CELLS**2))
    return np.asarray(masks / masks.sum(axis=1, keepdims=True), np.float32)


_PARTS = _parts()
