"""What a box holds, as vectors of length 1."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array, Floats
from ..box import Box
from ..media.frame import Frame
from ..networks.embedder import Embedder

BANDS = 5
BRIGHTNESSES = 5
CHROMAS = 9  # levels of each of Cr and Cb
STRIPES_SIZE = 12, 5 * BANDS  # px
PATTERN_SIDE = 12  # px
PATTERN_CONTEXT = 1.2  # a little background, so that a plain target has an outline
BLANK = 1.0  # grey levels: with less contrast than this there is nothing to see
FLOOR = 0.015  # added to a distance before its logarithm is taken

View = dict[str, Floats]  # by descriptor


class Descriptor(NamedTuple):
    describe: Callable[[Frame, Box], Floats]
    weight: float  # of one minus the cosine, in the distance between two views


def descriptors(embedder: Embedder | None) -> dict[str, Descriptor]:
    """Two need no trained weights. With the embedder, they matter less."""
    if embedder is None:
        return WEIGHT_FREE
    return {
        "pattern": Descriptor(pattern, 0.2),
        "stripes": Descriptor(stripes, 0.8),
        "embedding": Descriptor(lambda frame, box: embedder.describe(frame, [box])[0], 2.5),
    }


def margin(own: float, other: float) -> float:
    """From two distances: above 0 if the first is the shorter."""
    return math.log((other + FLOOR) / (own + FLOOR))


def stripes(frame: Frame, box: Box) -> Floats:
    """A colour histogram for each horizontal band, which a change of pose leaves much the same.

    With its square root, the product of two is their Bhattacharyya coefficient.
    """
    ycrcb = cv2.cvtColor(frame.crop(box, STRIPES_SIZE), cv2.COLOR_BGR2YCrCb)
    bins: Array = cv2.transform(cv2.LUT(ycrcb, _LEVELS), _PLACE_VALUES) + _BAND_STARTS
    counts = np.bincount(bins.ravel(), _WEIGHTS, len(_BLEND_ROWS) * CHROMAS**2)
    blended = _BLEND_ROWS @ counts.astype(np.float32).reshape(-1, CHROMAS**2) @ _BLEND_CHROMAS
    return np.asarray(np.sqrt(blended.ravel()))


def pattern(frame: Frame, box: Box) -> Floats:
    """A tiny picture less its mean, which is all that grey footage offers. 0 where it is blank."""
    pixels = frame.crop(box.scaled(PATTERN_CONTEXT), (PATTERN_SIDE, PATTERN_SIDE))
    means, deviations = (values.ravel().tolist() for values in cv2.meanStdDev(pixels))
    centred = np.subtract(pixels.ravel(), sum(means) / 3, dtype=np.float32)
    centred *= 0 if max(deviations) < BLANK else 1 / cv2.norm(centred)
    return np.asarray(centred)


def _blend(count: int) -> Floats:
    """A matrix that shares each level's count with its neighbours, and keeps the sum."""
    shares = np.eye(count) + 0.2 * (np.eye(count, k=1) + np.eye(count, k=-1))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)


def _levels() -> Floats:
    values = np.arange(256)
    brightness = np.minimum(BRIGHTNESSES * (values / 255) ** 0.7, BRIGHTNESSES - 1)
    # The levels are finest near grey, where most clothes are.
    chroma = CHROMAS / 2 * (1 + np.arcsinh((values - 128) / 2) / np.arcsinh(30))
    chroma = chroma.clip(0, CHROMAS - 1)
    return np.stack((brightness, chroma, chroma), axis=-1).astype(np.uint16)[np.newaxis]


def _weights() -> Floats:
    """A box's sides are mostly background."""
    x, y = (np.linspace(-1, 1, count) for count in STRIPES_SIZE)
    weights = np.exp(-0.5 * np.add.outer(y**2, (x / 0.35) ** 2)).ravel()
    return np.asarray(weights / weights.sum())


WEIGHT_FREE = {"pattern": Descriptor(pattern, 1.0), "stripes": Descriptor(stripes, 4.0)}

_LEVELS, _WEIGHTS = _levels(), _weights()
_PLACE_VALUES = np.array([[CHROMAS**2, CHROMAS, 1]], np.float32)
_BAND_STARTS = (np.arange(STRIPES_SIZE[1]) * BANDS // STRIPES_SIZE[1])[:, np.newaxis]
_BAND_STARTS *= BRIGHTNESSES * CHROMAS**2
_BLEND_ROWS = np.kron(np.eye(BANDS, dtype=np.float32), _blend(BRIGHTNESSES).T)
_BLEND_CHROMAS = np.kron(_blend(CHROMAS), _blend(CHROMAS))
