"""How far the whole picture has moved, as when the robot turns."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..arrays import Spectrum
from ..correlation.fourier import irfft2, rfft2
from ..correlation.peaks import cyclic_peak
from ..correlation.windows import window
from ..media.frame import Frame

SHAPE = 36, 48
MIN_PEAK = 0.17  # unrelated pictures peak near 0.1
# Things that move before a plain wall can outweigh it, and then the wall has a second peak at zero.
STILL = 0.5  # of the highest
PEAK_RADIUS = 1.5  # cells

Shift = tuple[float, float]  # px

_TAPER = window("sine", SHAPE)


class CameraMotion:
    """Phase correlation between thumbnails."""

    def __init__(self, frame: Frame) -> None:
        self._phases = _phases(frame)

    def shift(self, frame: Frame) -> Shift:
        """Since the last frame given. None is assumed if the two have too little in common."""
        earlier, self._phases = self._phases, _phases(frame)
        response = irfft2(self._phases * earlier.conj(), SHAPE)
        dx, dy, peak = cyclic_peak(response)
        if peak < MIN_PEAK or (
            math.hypot(dx, dy) > PEAK_RADIUS and response.item(0) > STILL * peak
        ):
            return 0.0, 0.0
        return dx * frame.width / SHAPE[1], dy * frame.height / SHAPE[0]


def _phases(frame: Frame) -> Spectrum:
    pixels = frame.crop(frame.bounds, SHAPE[::-1], grey=True)
    spectrum = rfft2((pixels - np.float32(cv2.mean(pixels)[0])) * _TAPER)
    return np.asarray(spectrum / (np.abs(spectrum) + 1))
