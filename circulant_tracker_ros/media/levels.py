"""Mapping 16-bit and float pixels to 8 bits, steadily from frame to frame."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array, Pixels

_SAMPLES_A_SIDE = 20
# The band leaves out the outer 1%, for dead and hot pixels. It reaches only so far past the middle
# 80% of the picture, in widths of that middle, so that a flame does not flatten all else.
_SHARES = (0.01, 0.1, 0.9, 0.99)
_REACH = 3.0
_HEADROOM = 0.15  # of the band, on either side: a warm target is often under 1% of the picture
_RATE = 0.02  # slower than any backend learns, so that the model keeps up with the mapping


class Ramp(NamedTuple):
    """A straight line from pixel values to 0..255."""

    gain: float
    offset: float

    def apply(self, values: Array) -> Pixels:
        if values.dtype.kind == "f":
            values = np.fmax(values, -1e30)  # NaN, an unknown value, becomes black
        # The one OpenCV call that scales, shifts and saturates.
        return cv2.addWeighted(values, self.gain, values, 0.0, self.offset, dtype=cv2.CV_8U)


DETAIL_FRAMES = 24


@dataclass
class Detail:
    """The most that the crops of one frame asked for."""

    step: float = 1.0  # image pixels to a decoded pixel, at most
    colour: bool = True


class Levels:
    """What one camera's or track's frames hand on to the next: brightness, and JPEG detail.

    A thermal camera fills a narrow band of its range. That band is stretched to 8 bits, and
    follows the scene slowly, so that a hot object which enters does not change the target's look.
    """

    def __init__(self) -> None:
        self.details: deque[Detail] = deque(maxlen=DETAIL_FRAMES)  # of the last frames
        self._band: tuple[float, float] | None = None

    def follow(self, pixels: Array) -> Ramp:
        """Take in the next frame, and give its mapping."""
        # Odd strides meet every colour of a Bayer mosaic.
        rows, columns = (length // _SAMPLES_A_SIDE | 1 for length in pixels.shape[:2])
        values = pixels[::rows, ::columns].astype(np.float32).ravel()
        whole = pixels.dtype.kind != "f"
        if not whole:
            values = values[np.isfinite(values)]
        if not values.size:
            return Ramp(0.0, 0.0)
        values.sort()
        if self._band is None and (gain := _gain_of_8_bit_picture(values, whole)):
            return Ramp(gain, 0.0)
        low, high = self._band = self._next_band(values)
        # A count is never stretched past one grey level, which would only show noise.
        span = max((high - low) * (1 + 2 * _HEADROOM), 255.0 if whole else 1e-12)
        return Ramp(255 / span, 127.5 - 255 / span * (low + high) / 2)

    def _next_band(self, ordered: Array) -> tuple[float, float]:
        dark, low, high, bright = (ordered.item(int(share * ordered.size)) for share in _SHARES)
        reach = _REACH * (high - low)
        low, high = max(dark, low - reach), min(bright, high + reach)
        if self._band is None:
            return low, high
        old_low, old_high = self._band
        first, last = ordered.searchsorted(self._band)
        if last - first < ordered.size / 10:  # the old band shows next to nothing of a new scene
            return low, high
        return old_low + _RATE * (low - old_low), old_high + _RATE * (high - old_high)


def _gain_of_8_bit_picture(ordered: Array, whole: bool) -> float | None:
    """The gain that restores an 8-bit picture which was only widened, if this is one."""
    low, high = float(ordered[0]), float(ordered[-1])
    gain = 1 / 257 if high > 255 else 255.0 if high <= 1 and not whole else 1.0
    if low < 0 or high * gain > 255.001 or abs(high * gain - round(high * gain)) > 1e-3:
        return None
    restored = ordered * gain
    return gain if cv2.norm(restored, np.rint(restored), cv2.NORM_INF) < 1e-3 else None
