"""CSK (Henriques et al. 2012): the kernel filter on raw grey pixels, at a fixed size."""

import cv2
import numpy as np

from ..arrays import Floats
from ..box import Box
from ..media.frame import Frame
from .calibrations import shipped_calibration
from .kernel_filter import KernelFilter, KernelSettings

_CENTRED = np.linspace(-0.5, 0.5, 256, dtype=np.float32)


def _pixels(frame: Frame, region: Box, shape: tuple[int, int]) -> Floats:
    grey = frame.crop(region, shape[::-1], grey=True)
    return cv2.LUT(grey, _CENTRED)[np.newaxis]


def create_csk(settings: KernelSettings) -> KernelFilter:
    return KernelFilter(settings, _pixels, 1, shipped_calibration("csk"))
