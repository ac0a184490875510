"""The objects of photographs that have masks."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from ..arrays import Pixels
from ..box import Box

PHOTO_SIDE = 240  # px; photographs are kept this small so that thousands fit in memory


class PhotoShot(NamedTuple):
    pixels: Pixels
    box: Box
    mask: Pixels  # 255 on the target


def photo_shots(path: Path) -> list[PhotoShot]:
    """The objects of NAME.jpg, from NAME.png, which has 0 for background and a value for each."""
    pixels, labels = cv2.imread(str(path)), cv2.imread(str(path.with_suffix(".png")), 0)
    if pixels is None or labels is None or labels.shape != pixels.shape[:2]:
        raise ValueError(f"{path} needs a mask of the same size, {path.stem}.png, beside it")
    scale = min(1.0, PHOTO_SIDE / max(labels.shape))
    pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    labels = cv2.resize(labels, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    shots = []
    for value in np.flatnonzero(np.bincount(labels.ravel().astype(int))[1:] > 150) + 1:
        mask = np.zeros_like(labels)  # with an empty rim, since a crop repeats the rim outwards
        mask[1:-1, 1:-1][labels[1:-1, 1:-1] == value] = 255
        box = Box(*map(float, cv2.boundingRect(mask)))
        if (
            min(box[2:]) >= 6 and cv2.countNonZero(mask) > 0.25 * box.side**2
        ):  # not scattered pieces
            shots.append(PhotoShot(pixels, box, mask))
    return shots


def with_random_target(shot: PhotoShot, random: Generator) -> PhotoShot:
    """The same picture with some part as the target, as when a user marks a face or a door."""
    side = shot.box.side * random.uniform(0.25, 0.7)
    stretch = math.exp(random.normal(0, 0.25))
    x, y = np.add(shot.box[:2], random.uniform(0.15, 0.85, 2) * shot.box[2:])
    size = max(side * stretch, 8), max(side / stretch, 8)
    mask = np.zeros(shot.pixels.shape[:2], np.uint8)
    cv2.ellipse(mask, ((x, y), size, 0), (255,), -1)
    return PhotoShot(shot.pixels, Box(*map(float, cv2.boundingRect(mask))), mask)
