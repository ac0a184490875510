"""Finding the target's centre in a wide window, by the encoder's features and its colours."""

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
from ...correlation.fourier import irfft2, rfft2, shifted
from ...correlation.labels import gaussian_label
from ...correlation.peaks import cyclic_peaks
from ...correlation.windows import window
from ...media.frame import Frame
from ..interface import Candidate
from .encoder import CELLS, SIZE, Encoder
from .parts import Parts, coverage
from .settings import HybridSettings

MAX_ASPECT = 3.0  # the window stretches with a target longer than this, to keep it inside
LABEL_SIGMA = 1 / 16
FAINT = 0.02  # a lower peak counts as this, so that the colours alone can lead

_SHAPE = CELLS, CELLS
_TAPER = window("hann", _SHAPE)
_PRIOR = 0.6 + 0.4 * np.fft.fftshift(_TAPER) ** 4  # a small shift is likelier than a large one
# These pick a value for each shift, with no shift at index 0, 0: from a map of the window's cells,
# and from one of twice the resolution.
_SHIFTS = np.fft.fftshift(np.arange(CELLS**2).reshape(_SHAPE))
_FINE_SHIFTS = np.fft.fftshift(np.arange(4 * CELLS**2).reshape(2 * CELLS, -1)[::2, ::2])


class Window(NamedTuple):
    """A region of a frame, as the filter sees it."""

    region: Box
    pixels: Pixels
    features: Floats
    spectrum: Spectrum


class Locator:
    """The filter's response, plus votes for the places that the target's colours and parts fill."""

    def __init__(self, frame: Frame, box: Box, settings: HybridSettings, encoder: Encoder) -> None:
        self._settings, self._encoder = settings, encoder
        self._label = label_spectrum(settings.filter_area)
        region, _, features, spectrum = self._window(frame, box)
        cells = box.within(region, CELLS)
        self._filter = train_confined(spectrum, self._label, coverage(cells), 0, 0)
        self._conjugate, self._parts = self._filter.conj(), Parts(features, cells)

    def search(self, frame: Frame, guess: Box, chance: Floats) -> Iterator[Candidate]:
        """The likeliest boxes, each with the filter's response and the window to learn from.

        `chance` is the colour model's, for each bin.
        """
        settings = self._settings
        region, pixels, features, spectrum = seen = self._window(frame, guess)
        cells = guess.within(region, CELLS)
        response = irfft2((spectrum * self._conjugate).sum(axis=0), _SHAPE)
        top = max(float(response.max()), FAINT)
        parts = self._parts.shares(features, cells).take(_SHIFTS)
        scores = response + settings.parts_weight * parts  # so they lead only where a peak is weak
        scores += settings.colour_weight * top * _mean_chance(pixels, chance, cells)
        for dx, dy, _ in cyclic_peaks(scores * _PRIOR):
            box = guess.moved(dx * region.width / CELLS, dy * region.height / CELLS)
            yield Candidate(box, response.item(round(dy), round(dx)), seen)

    def learn(self, seen: Window, box: Box) -> None:
        """Learn from the window that found the box: shifting its spectrum saves a second crop."""
        cells, inertia = box.within(seen.region, CELLS), self._settings.filter_inertia
        dx, dy = (each - CELLS / 2 for each in cells.center)
        centred, support = shifted(seen.spectrum, _SHAPE, dx, dy), coverage(cells.moved(-dx, -dy))
        self._filter = train_confined(centred, self._label, support, self._filter, inertia)
        self._conjugate = self._filter.conj()
        self._parts.learn(seen.features, cells)

    def _window(self, frame: Frame, box: Box) -> Window:
        aspect = box.width / box.height
        stretch = math.sqrt(aspect / min(max(aspect, 1 / MAX_ASPECT), MAX_ASPECT))
        side = self._settings.filter_area * box.side
        region = Box.around(*box.center, side * stretch, side / stretch)
        pixels = frame.crop(region, (SIZE, SIZE))
        features = self._encoder.features(pixels)
        return Window(region, pixels, features, rfft2(features * _TAPER))


def label_spectrum(area: float) -> Floats:
    """What the filter should answer to a target in the middle of a window of `area` sides."""
    return rfft2(gaussian_label(_SHAPE, LABEL_SIGMA * CELLS / area)).real


def _mean_chance(bgr: Pixels, chance: Floats, cells: Box) -> Floats:
    """Of the colours under a box of this size, at each shift."""
    half = cv2.resize(bgr, (2 * CELLS, 2 * CELLS), interpolation=cv2.INTER_NEAREST)
    chances = chance.take(colour_bins(cv2.cvtColor(half, cv2.COLOR_BGR2YCrCb)))
    size = [2 * max(round(side), 1) - 1 for side in cells[2:]]
    return np.asarray(cv2.blur(chances, size).take(_FINE_SHIFTS))
