"""The kernel correlation filter as a running model, over any features."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
from scipy.fft import next_fast_len

from ..arrays import Floats, Spectrum
from ..box import Box
from ..correlation.fourier import rfft2, shifted
from ..correlation.kernels import KERNELS, Kernel
from ..correlation.labels import gaussian_label
from ..correlation.peaks import cyclic_peaks
from ..correlation.windows import WINDOWS, window
from ..media.frame import Frame
from ..settings import Settings, setting
from .interface import Candidate

# Describes a region of a frame on a grid of (rows, columns), as channels x rows x columns.
Describe = Callable[[Frame, Box, tuple[int, int]], Floats]

MIN_CELLS = 8
REUSE = 0.04  # the shift, in windows, up to which the search patch is also the one to learn from
MIN_WINDOW_PX = 16.0  # so that a target a few pixels thin has room to move


@dataclass(frozen=True)
class KernelSettings(Settings):
    """The defaults are those of Henriques et al. 2012, but for the window and the grid."""

    kernel: str = setting("gaussian", "Kernel; linear is the MOSSE filter", choices=KERNELS)
    window: str = setting("hann", "Window that fades the patch's edge", choices=tuple(WINDOWS))
    search_area: float = setting(2.0, "Side of the search window, in target sizes", 1.25, 6)
    label_sigma: float = setting(0.0625, "Width of the wanted peak, in target sizes", 0.01, 0.5)
    kernel_sigma: float = setting(0.2, "Bandwidth of the Gaussian kernel", 0.05, 5)
    degree: int = setting(7, "Degree of the polynomial kernel", 1, 15)
    regularization: float = setting(0.01, "Ridge penalty, lambda", 1e-6, 1)
    learning_rate: float = setting(0.075, "Weight of each new frame in the model", 0, 1)
    cells: int = setting(32, "Side of the largest feature grid", 16, 256)


class KernelFilter:
    """Follows translation. The grid is fixed at the start, and the window follows the box."""

    cues: tuple[str, ...] = ()
    follows_size = False
    embedder = None

    def __init__(
        self,
        settings: KernelSettings,
        describe: Describe,
        cell_px: float,
        calibration: Mapping[str, Any],
    ) -> None:
        self.calibration = calibration
        self._settings = settings
        self._describe = describe
        self._cell_px = cell_px

    def another(self) -> KernelFilter:
        return copy.copy(self)

    def fork(self) -> KernelFilter:
        return copy.deepcopy(self)

    def start(self, frame: Frame, box: Box) -> None:
        settings = self._settings
        region = self._region(box)
        cell_px = max(self._cell_px, region.side / settings.cells)
        rows, columns = self._shape = (
            2 * next_fast_len(max(MIN_CELLS, round(region.height / cell_px)) // 2, real=True),
            2 * next_fast_len(max(MIN_CELLS, round(region.width / cell_px)) // 2, real=True),
        )
        self._kernel = Kernel(settings.kernel, settings.kernel_sigma, settings.degree, self._shape)
        self._window = window(settings.window, self._shape)
        sigma = settings.label_sigma * math.sqrt(rows * columns) / settings.search_area
        self._label = cv2.dft(gaussian_label(self._shape, sigma))
        self._template = self._patch(frame, region)
        self._alpha = self._kernel.train(self._template, self._label, settings.regularization)
        self._owed = 0.0

    def locate(
        self, frame: Frame, guesses: Sequence[Box], crowded: bool = False
    ) -> list[Iterator[Candidate]]:
        return [self._search(frame, guess) for guess in guesses]

    def refine(self, frame: Frame, candidate: Candidate, last: Candidate | None) -> Candidate:
        return candidate

    def learn(self, frame: Frame, candidate: Candidate, steady: bool = False) -> None:
        """Every second steady frame leaves its weight to the next."""
        rate = self._owed + (1 - self._owed) * self._settings.learning_rate
        self._owed = rate if steady and not self._owed else 0.0
        if self._owed:
            return
        patch, dx, dy = candidate.sample
        if max(abs(dy) / self._shape[0], abs(dx) / self._shape[1]) <= REUSE:
            patch = shifted(patch, self._shape, dx, dy)
        else:
            patch = self._patch(frame, self._region(candidate.box))
        alpha = self._kernel.train(patch, self._label, self._settings.regularization)
        self._template += rate * (patch - self._template)
        cv2.accumulateWeighted(alpha, self._alpha, rate)

    def _search(self, frame: Frame, guess: Box) -> Iterator[Candidate]:
        region = self._region(guess)
        patch = self._patch(frame, region)
        rows, columns = self._shape
        for dx, dy, peak in cyclic_peaks(self._kernel.detect(self._alpha, self._template, patch)):
            box = guess.moved(dx * region.width / columns, dy * region.height / rows)
            yield Candidate(box, peak, (patch, dx, dy))

    def _region(self, box: Box) -> Box:
        area = self._settings.search_area
        width, height = max(area * box.width, MIN_WINDOW_PX), max(area * box.height, MIN_WINDOW_PX)
        return Box.around(*box.center, width, height)

    def _patch(self, frame: Frame, region: Box) -> Spectrum:
        features = self._describe(frame, region, self._shape)
        features *= self._window
        return rfft2(features)
