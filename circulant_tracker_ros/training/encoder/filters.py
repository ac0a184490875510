"""The tracker's filter as a layer: for several targets in each window, wherever they lie."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ...backends.hybrid.encoder import CELLS, CONTEXT
from ...backends.hybrid.locator import label_spectrum
from ...correlation.confined import train_confined
from ..synthesis.sampling import centres


class Filters:
    """Places run from -1 to 1 across a window. A box is its centre, and half its size."""

    def __init__(self) -> None:
        self._label, self._cells = torch.as_tensor(label_spectrum(CONTEXT)), centres(CELLS)
        self._down = 1j * math.pi * CELLS * torch.fft.fftfreq(CELLS)[:, None]
        self._across = 1j * math.pi * CELLS * torch.fft.rfftfreq(CELLS)
        self.shifts: Tensor = 2 * torch.fft.fftfreq(CELLS)  # the place of each row of a response

    def learn(self, features: Tensor, boxes: Tensor) -> Tensor:
        """What a tracker would start with. `boxes` is windows x targets x 4."""
        x, y, width, height = boxes.permute(2, 0, 1)[..., None, None, None]
        columns, rows = self._cells, self._cells[:, None]
        tapered = features[:, None] * (_taper(columns - x) * _taper(rows - y))
        centred = torch.fft.rfft2(tapered) * torch.exp(self._down * y + self._across * x)
        support = _covered(columns, width) * _covered(rows, height)
        filters: Tensor = train_confined(centred, self._label, support, 0, 0, torch.fft)
        return filters

    @staticmethod
    def respond(filters: Tensor, spectra: Tensor) -> Tensor:
        """Windows x targets x CELLS x CELLS, from the spectra of the windows' features."""
        responses: Tensor = torch.fft.irfft2((spectra[:, None] * filters.conj()).sum(dim=2))
        return responses


def _taper(distance: Tensor) -> Tensor:
    return torch.cos(distance.clamp(-1, 1) * (math.pi / 2)) ** 2


def _covered(places: Tensor, half: Tensor) -> Tensor:
    return ((half - places.abs()) * (CELLS / 2) + 0.5).clamp(0, 1)
