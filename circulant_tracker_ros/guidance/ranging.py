"""How far ahead the target is, along the optical axis: by a depth image, or by its height."""

from __future__ import annotations

import numpy as np

from ..arrays import Array
from ..box import Box
from .lens import Lens
from .sighting import RIM

_PLACES = (np.arange(24) + 0.5) / 24  # where a box is sampled, along each side
# The corners and edges of a box are mostly background.
_BELL = np.exp(-0.5 * ((_PLACES - 0.5) / 0.22) ** 2)
_WEIGHTS = np.outer(_BELL, _BELL) / _BELL.sum() ** 2
_THICKNESS = 1.1  # depths within this ratio are one surface
_OF_KNOWN = 0.25  # a surface needs this share of the known depths' weight,
_OF_ALL = 0.15  # and this of the box's, or a rim of wall would pass for a target too near to see
_REACH = 0.05, 50.0  # metres


def depth_in(metres_per_unit: float, depths: Array, box: Box) -> float | None:
    """The depth of the nearest surface that fills a fair part of the box. None if there is none.

    The nearest, since a wall behind a thin target can fill more of the box than the target does.
    """
    height, width = depths.shape
    box = box.clipped(Box(0, 0, width, height))
    if min(box.width, box.height) <= 0:
        return None
    rows = np.minimum(box.y + box.height * _PLACES, height - 1).astype(int)
    columns = np.minimum(box.x + box.width * _PLACES, width - 1).astype(int)
    samples = depths[rows[:, np.newaxis], columns].astype(float)
    known = np.isfinite(samples) & (samples > 0)
    order = samples[known].argsort()
    values = samples[known][order]
    below = np.concatenate(([0], _WEIGHTS[known][order].cumsum()))
    # Each value is the front of a surface, which reaches back to its `end`.
    ends = values.searchsorted(values * _THICKNESS, "right")
    weights = below[ends] - below[:-1]
    fair = np.flatnonzero(weights >= max(_OF_KNOWN * below[-1], _OF_ALL))
    if not fair.size:
        return None
    front = fair[0] + weights[fair[0] : ends[fair[0]]].argmax()
    metres = metres_per_unit * float(values[(front + ends[front]) // 2])
    _check_reach(metres, metres)
    return metres


def check_depths(metres_per_unit: float, depths: Array) -> None:
    """Refuse an image that is in other units than it says."""
    samples = depths[:: len(depths) // 16 + 1, :: depths.shape[1] // 16 + 1]
    if (known := samples[np.isfinite(samples) & (samples > 0)]).size:
        _check_reach(metres_per_unit * float(known.min()), metres_per_unit * float(known.max()))


def _check_reach(least: float, most: float) -> None:
    if least > _REACH[1] or most < _REACH[0]:
        raise ValueError(
            f"no depth camera gives {least:g} m; 32FC1 is in metres, and 16UC1 in millimetres"
        )


def depth_by_height(metres: float, lens: Lens, box: Box, size: tuple[int, int]) -> float | None:
    """Of an upright target this tall. None if the image cuts it off, when it would seem far."""
    top, bottom = box.y, box.y + box.height
    if top < RIM * size[1] or bottom > (1 - RIM) * size[1]:
        return None
    head, foot = lens.rays([(box.center[0], top), (box.center[0], bottom)], size)
    return metres / (foot.y - head.y) if foot.y > head.y else None
