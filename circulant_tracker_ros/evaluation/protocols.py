"""OTB's protocols (Wu, Lim and Yang 2015): where and how a tracker is started on a sequence."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..box import Box
from .metrics import has_box

PROTOCOLS = ("one-pass", "temporal", "spatial")
SEGMENTS = 20
MIN_SEGMENT_FRAMES = 20
SHIFT = 0.1
SCALES = (0.8, 0.9, 1.1, 1.2)
NUDGE = 0.04  # of the box's size: still a good box, yet enough to change what follows


class Start(NamedTuple):
    frames: range  # that the tracker sees; it is given the box on the first
    box: Box


def starts(
    truth: Array, protocol: str = "one-pass", stride: int = 1, count: int = 1
) -> list[Start]:
    """The runs of a protocol. All lie on every `stride`th frame from the first with a box.

    With a `count` above 1, each is made that many times, from boxes that are slightly shifted.
    """
    if protocol not in PROTOCOLS:
        raise ValueError(f"protocol must be one of {', '.join(PROTOCOLS)}; got {protocol!r}")
    if stride < 1:
        raise ValueError(f"stride must be at least 1; got {stride}")
    if count < 1:
        raise ValueError(f"starts must be at least 1; got {count}")
    boxed = np.flatnonzero(has_box(truth))
    boxed = boxed[(boxed - boxed[0]) % stride == 0]
    firsts = boxed[:1]
    if protocol == "temporal":
        early = boxed[: max(1, np.sum(boxed + (MIN_SEGMENT_FRAMES - 1) * stride < len(truth)))]
        firsts = np.unique(early[np.linspace(0, len(early) - 1, SEGMENTS).astype(int)])
    runs = [Start(range(i, len(truth), stride), Box(*truth[i].tolist())) for i in firsts]
    if protocol == "spatial":
        runs = [Start(runs[0].frames, box) for box in _perturbed(runs[0].box)]
    return [Start(run.frames, box) for run in runs for box in _nudged(run.box, count)]


def _nudged(box: Box, count: int) -> list[Box]:
    """Shifted in evenly spaced directions, so that their mean is the box itself."""
    if count == 1:
        return [box]
    angles = (math.tau * (index + 0.5) / count for index in range(count))
    dx, dy = NUDGE * box.width, NUDGE * box.height
    return [box.moved(dx * math.cos(angle), dy * math.sin(angle)) for angle in angles]


def _perturbed(box: Box) -> list[Box]:
    """Four shifts of the centre, four corners pulled outward, and four scales."""
    dx, dy = SHIFT * box.width, SHIFT * box.height
    shifted = [box.moved(x, y) for x, y in ((-dx, 0), (dx, 0), (0, -dy), (0, dy))]
    pulled = [box.scaled(1 + SHIFT).moved(x / 2, y / 2) for x in (-dx, dx) for y in (-dy, dy)]
    return [*shifted, *pulled, *map(box.scaled, SCALES)]
