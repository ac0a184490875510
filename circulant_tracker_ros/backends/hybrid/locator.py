"""Finding the target's centre in a wide window, by its gradients, its colours and the spotter."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ...arrays import Floats, Pixels, Spectrum
from ...box import Box
from ...correlation.colour import colour_bins
from ...correlation.confined import train_confined
from ...correlation.features import CELL_PX, cell_features
from ...correlation.fourier import irfft2, rfft2, shifted
from ...correlation.labels import gaussian_label
from ...correlation.peaks import cyclic_peaks
from ...correlation.windows import window
from ...media.frame import Frame
from ..interface import Candidate
from .settings import HybridSettings
from .spotter import Lookout, Spotted, Spotter

CELLS = 32
MAX_ASPECT = 3.0  # the window stretches with a target longer than this, to keep it inside
LABEL_SIGMA = 1 / 16
FAINT = 0.02  # a lower peak counts as this, so that the colours alone can lead

_SHAPE = CELLS, CELLS
_TAPER = window("hann", _SHAPE)
_PRIOR = 0.6 + 0.4 * np.fft.fftshift(_TAPER) ** 4  # a small shift is likelier than a large one


class Window(NamedTuple):
    """A region of a frame, as the filter sees it."""

    region: Box
    spectrum: Spectrum
    spotted: Spotted | None  # None if the spotter rested


class Locator:
    def __init__(self, frame: Frame, box: Box, settings: HybridSettings, spotter: Spotter) -> None:
        self._settings, area = settings, settings.filter_area
        self._label = rfft2(gaussian_label(_SHAPE, LABEL_SIGMA * CELLS / area)).real
        region = _region(box, area)
        bgr, pixels = _pixels(frame, region)
        self._lookout = Lookout(spotter, bgr, box, region)
        spectrum = rfft2(cell_features(pixels) * _TAPER)
        self._filter = train_confined(spectrum, self._label, _support(box, region), 0 * spectrum, 0)
        self._conjugate = self._filter.conj()

    def search(
        self, frame: Frame, guess: Box, chance: Floats, due: bool, crowded: bool
    ) -> Iterator[Candidate]:
        """The likeliest boxes, each with the filter's response and the window to learn from.

        `due` says whether this frame can be a lesson. Where it is `crowded`, the spotter only
        keeps its template fresh: it sees that something is a person, and hardly which.
        """
        settings = self._settings
        region = _region(guess, settings.filter_area)
        bgr, pixels = _pixels(frame, region)
        features = cell_features(pixels)
        features *= _TAPER
        spectrum = rfft2(features)
        response = irfft2((spectrum * self._conjugate).sum(axis=0), _SHAPE)
        # The mean chance of the colours under the box, at each shift.
        size = [2 * max(round(CELLS * guess[i] / region[i]), 1) - 1 for i in (2, 3)]
        half = cv2.resize(pixels, (2 * CELLS, 2 * CELLS), interpolation=cv2.INTER_NEAREST)
        colour = cv2.blur(chance.take(colour_bins(half)), size).take(_UNCENTRED)
        top = float(response.max())
        both = response + colour * (settings.colour_weight * max(top, FAINT))
        spotted = None
        if (top < settings.spotter_peak and not crowded) or (due and self._lookout.stale):
            spotted = self._lookout.look(bgr)
            both += settings.spotter_weight * spotted.support.take(_SHIFTS)
        seen = Window(region, spectrum, spotted)
        for dx, dy, _ in cyclic_peaks(both * _PRIOR):
            box = guess.moved(dx * region.width / CELLS, dy * region.height / CELLS)
            yield Candidate(box, response.item(round(dy), round(dx)), seen)

    def learn(self, seen: Window, box: Box) -> None:
        """Learn from the window that found the box: shifting its spectrum saves a second crop."""
        (x, y), region = box.center, seen.region
        dx, dy = (x - region.center[0]) / region.width, (y - region.center[1]) / region.height
        centred = shifted(seen.spectrum, _SHAPE, dx * CELLS, dy * CELLS)
        support, inertia = _support(box, region), self._settings.filter_inertia
        self._filter = train_confined(centred, self._label, support, self._filter, inertia)
        self._conjugate = self._filter.conj()
        self._lookout.learn(seen.spotted, box, region)


def _region(box: Box, area: float) -> Box:
    aspect = box.width / box.height
    stretch = math.sqrt(aspect / min(max(aspect, 1 / MAX_ASPECT), MAX_ASPECT))
    side = area * box.side
    return Box.around(*box.center, side * stretch, side / stretch)


def _pixels(frame: Frame, region: Box) -> tuple[Pixels, Pixels]:
    """As BGR, and as YCrCb."""
    bgr = frame.crop(region, (CELLS * CELL_PX,) * 2)
    return bgr, cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb)


def _support(box: Box, region: Box) -> Floats:
    """The share of each cell that the box covers, when it is in the window's middle."""
    reach = np.array([[CELLS / 2 * box[i] / region[i] + 0.5] for i in (3, 2)], np.float32)
    rows, columns = np.minimum(np.maximum(reach - _FROM_MIDDLE, 0), 1)
    return np.asarray(rows[:, np.newaxis] * columns)


_FROM_MIDDLE = np.abs(np.arange(CELLS, dtype=np.float32) - (CELLS - 1) / 2)
# These pick a value for each shift, with no shift at index 0, 0: from a map of the window's cells,
# and from one of twice the resolution.
_SHIFTS = np.fft.fftshift(np.arange(CELLS**2).reshape(_SHAPE))
_UNCENTRED = np.fft.fftshift(np.arange(4 * CELLS**2).reshape(2 * CELLS, -1)[::2, ::2])
