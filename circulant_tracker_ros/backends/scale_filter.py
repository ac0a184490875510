"""A one-dimensional correlation filter over the target's size: DSST (Danelljan et al. 2014)."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array, Spectrum
from ..box import Box
from ..correlation.features import CELL_PX, gradient_cells
from ..media.frame import Frame

SIZES = 9
STEP = 1.045
CELLS = 6  # a side of each size's feature grid
SOURCE_PX = 84  # the side of the one crop that all sizes are taken from
LABEL_SIGMA = 0.9  # steps
REGULARIZATION = 0.01
FIRST = 0.4  # the share of the model that stays the first frame's, or errors in size would last

_STEPS = np.arange(SIZES) - SIZES // 2
_FREQUENCIES = np.fft.rfftfreq(SIZES)
_LABEL = np.exp(-2 * (np.pi * LABEL_SIGMA * _FREQUENCIES) ** 2)
# So few sizes are transformed fastest by a matrix, which holds the Hann window too.
_FORWARD = np.exp(-2j * np.pi * np.outer(_FREQUENCIES, _STEPS)) * np.hanning(SIZES + 2)[1:-1]
_FORWARD = _FORWARD.astype(np.complex64)
_CANDIDATES = np.linspace(-3, 3, 61)  # steps
_INVERSE = np.exp(2j * np.pi * np.outer(_CANDIDATES, _FREQUENCIES)) * np.where(_FREQUENCIES, 2, 1)


def _stack() -> tuple[Array, Array]:
    """Where each size's pixels lie in the crop of the largest: maps for `cv2.remap`."""
    side = CELLS * CELL_PX
    offsets = np.outer(STEP**_STEPS / _LARGEST, (np.arange(side) + 0.5) / side - 0.5)
    places = (SOURCE_PX * (offsets + 0.5) - 0.5).astype(np.float32)
    return places.repeat(side, axis=0), places.reshape(-1, 1).repeat(side, axis=1)


_LARGEST = STEP ** (SIZES // 2)
_STACK = _stack()


class Sizing(NamedTuple):
    """A measurement, kept so that it can be learnt from."""

    sample: Spectrum
    steps: float


class ScaleFilter:
    def __init__(self, frame: Frame, box: Box) -> None:
        self._numerator, self._denominator = _trained(self._sample(frame, box), 0.0)
        self._first = self._numerator.copy(), self._denominator.copy()

    def resize(self, frame: Frame, box: Box) -> tuple[Box, Sizing]:
        """The box at the target's size in this frame."""
        sample = self._sample(frame, box)
        steps = self._steps(sample)
        return box.scaled(STEP**steps), Sizing(sample, steps)

    @staticmethod
    def _sample(frame: Frame, box: Box) -> Spectrum:
        """The box's features at each size, transformed along the sizes."""
        largest = frame.crop(box.scaled(_LARGEST), (SOURCE_PX, SOURCE_PX), grey=True)
        # Stacked into one image, all the sizes take one call.
        crops = cv2.remap(largest, *_STACK, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        cells = gradient_cells(crops).reshape(-1, SIZES, CELLS**2)
        return np.asarray(_FORWARD @ cells.transpose(1, 0, 2).reshape(SIZES, -1))

    def _steps(self, sample: Spectrum) -> float:
        """By how many steps the target in this sample has grown."""
        spectrum = (self._numerator * sample).sum(axis=1) / (self._denominator + REGULARIZATION)
        response = (_INVERSE @ spectrum).real
        return float(_CANDIDATES[response.argmax()]) if response.max() > 0 else 0.0

    def learn(self, sizing: Sizing, rate: float) -> None:
        models = self._numerator, self._denominator
        for model, new, first in zip(models, _trained(*sizing), self._first, strict=True):
            model += rate * (new + FIRST * (first - new) - model)


def _trained(sample: Spectrum, steps: float) -> tuple[Array, Array]:
    """The filter's numerator, Y conj(X), and denominator, |X|^2, for a target at `steps`."""
    label = (_LABEL * np.exp(-2j * np.pi * _FREQUENCIES * steps)).astype(np.complex64)
    conjugate = sample.conj()
    return label[:, np.newaxis] * conjugate, (sample * conjugate).real.sum(axis=1)
