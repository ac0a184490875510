"""Running the spotter network, which knows the target in a window however it has turned."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ...arrays import Floats, Pixels
from ...box import Box
from ...networks.runtime import OnnxNetwork

SHIPPED = Path(__file__).with_name("spotter.onnx")
SIZE, CONTEXT = 128, 4.3  # a window's side: in pixels, and in targets' sides
CELLS = 16  # the side of the grid of keys; the maps have twice that
KEY = 32  # channels by which cells are matched
SIDE, REACH = 6, 1.2  # of a view in the template: in keys, and in boxes
TEMPLATE = 1, 2 * SIDE**2, KEY  # its shape: the first view, and a recent one
BASE = -5.0  # added to the network's logits
SURE = 0.1  # about the most chance that one cell gets

RATE = 0.1  # the weight of a new view in the recent one
STALE = 8  # lessons without a view, after which one is due


class Spotted(NamedTuple):
    support: Floats  # up to about 1, for the target's centre at each cell's top left corner
    keys: Floats


class Spotter:
    def __init__(self, weights: Path) -> None:
        self._network = OnnxNetwork(weights, "spotter")
        self.keys(np.zeros((SIZE, SIZE, 3), np.uint8))

    def keys(self, window: Pixels) -> Floats:
        return self.look(window, np.zeros(TEMPLATE, np.float32)).keys

    def look(self, window: Pixels, template: Floats) -> Spotted:
        pixels = window.transpose(2, 0, 1).astype(np.float32, order="C")[np.newaxis]
        maps, keys = self._network.run({"pixels": pixels, "template": template}, ("maps", "keys"))
        odds = np.exp(np.minimum(cv2.blur(maps[0, 0], (2, 2)) + BASE, 40))  # against nowhere
        # The root leaves a second likely place a chance with the filter.
        return Spotted(np.sqrt(odds / (SURE * (odds.sum() + 1))), keys[0])


class Lookout:
    """The spotter, with its template of one target."""

    def __init__(self, spotter: Spotter, window: Pixels, box: Box, region: Box) -> None:
        view = view_of(spotter.keys(window), box, region)
        self._spotter, self._template = spotter, np.vstack((view, view))[np.newaxis]
        self._missed = 0  # lessons

    @property
    def stale(self) -> bool:
        return self._missed >= STALE

    def look(self, window: Pixels) -> Spotted:
        return self._spotter.look(window, self._template)

    def learn(self, spotted: Spotted | None, box: Box, region: Box) -> None:
        self._missed = 0 if spotted else self._missed + 1
        if spotted:
            recent = self._template[0, SIDE**2 :]
            recent += RATE * (view_of(spotted.keys, box, region) - recent)


def view_of(keys: Floats, box: Box, region: Box) -> Floats:
    """The keys across a box, from those of a window on this region."""
    x, y, width, height = box.scaled(REACH).within(region, CELLS)
    columns, rows = _reader(x, width), _reader(y, height)
    return np.asarray((rows @ keys @ columns.T).reshape(KEY, -1).T, np.float32)


def _reader(start: float, length: float) -> Floats:
    """A matrix that interpolates `SIDE` evenly spread values from a row of cells."""
    places = np.minimum(np.maximum(start - 0.5 + length * _SHARES, 0), CELLS - 1)
    return np.asarray(np.maximum(1 - np.abs(places - _CELLS), 0))


_SHARES = (np.arange(SIDE, dtype=np.float32)[:, np.newaxis] + 0.5) / SIDE
_CELLS = np.arange(CELLS, dtype=np.float32)
