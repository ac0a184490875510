"""KCF (Henriques et al. 2015): the kernel filter on gradient and colour features, with scale."""

from __future__ import annotations

from dataclasses import dataclass

import cv2

from ..arrays import Floats
from ..box import Box
from ..correlation.features import CELL_PX, cell_features
from ..media.frame import Frame
from ..settings import setting
from .calibrations import shipped_calibration
from .interface import Candidate
from .kernel_filter import KernelFilter, KernelSettings
from .scale_filter import ScaleFilter


@dataclass(frozen=True)
class KcfSettings(KernelSettings):
    search_area: float = KernelSettings.like("search_area", 2.5)
    label_sigma: float = KernelSettings.like("label_sigma", 0.1)
    kernel_sigma: float = KernelSettings.like("kernel_sigma", 0.6)
    degree: int = KernelSettings.like("degree", 9)
    regularization: float = KernelSettings.like("regularization", 1e-4)
    learning_rate: float = KernelSettings.like("learning_rate", 0.02)
    cells: int = KernelSettings.like("cells", 20)
    scale: bool = setting(True, "Follow changes of the target's size")


def _features(frame: Frame, region: Box, shape: tuple[int, int]) -> Floats:
    pixels = frame.crop(region, (shape[1] * CELL_PX, shape[0] * CELL_PX))
    return cell_features(cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb))


class Kcf(KernelFilter):
    """Size changes more slowly than position, so it is measured on every second frame."""

    def __init__(self, settings: KcfSettings) -> None:
        super().__init__(settings, _features, 0, shipped_calibration("kcf"))
        self.follows_size = settings.scale

    def start(self, frame: Frame, box: Box) -> None:
        super().start(frame, box)
        self._scale = ScaleFilter(frame, box)

    def refine(self, frame: Frame, candidate: Candidate, last: Candidate | None) -> Candidate:
        box, size = candidate.box, None
        if self.follows_size and not (last and last.sample[1]):
            box, size = self._scale.resize(frame, box)
        return Candidate(box, candidate.peak, (candidate.sample, size))

    def learn(self, frame: Frame, candidate: Candidate, steady: bool = False) -> None:
        position, size = candidate.sample
        super().learn(frame, Candidate(candidate.box, candidate.peak, position), steady)
        if size:
            self._scale.learn(size, rate=2 * self._settings.learning_rate)
