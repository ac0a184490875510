"""Running the refiner network."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...box import Box
from ...networks.runtime import OnnxNetwork
from .view import (
    CELLS,
    KEY,
    LOG_ERROR,
    MIDDLE,
    REMEMBERED,
    SHARPNESS,
    SIZE,
    RefinerView,
    cell_places,
)

SHIPPED = Path(__file__).with_name("refiner.onnx")
MIN_SHARE = 0.1  # of the crop, for the side of a box

_MIDDLE_EDGES = np.array(MIDDLE.edges, np.float32) / SIZE


class Template(NamedTuple):
    """The target as the network remembers it."""

    lookup: Floats
    cells: Floats
    bias: Floats  # of each edge: what the network would change in the box as the user drew it

    @classmethod
    def of(cls, keys: Floats) -> Template:
        """From the keys of a view that has the target in its middle."""
        keys = keys.reshape(KEY, CELLS, CELLS)[:, REMEMBERED, REMEMBERED].reshape(1, 1, KEY, -1)
        cells = np.hstack((keys[0, 0].T, cell_places(MIDDLE)))[np.newaxis, np.newaxis]
        return cls(SHARPNESS * keys, np.ascontiguousarray(cells), np.zeros(4, np.float32))


class Opinion(NamedTuple):
    box: Box
    quality: float  # the logit of the box's expected IoU with the target
    errors: tuple[float, float]  # expected, of an edge along x and along y, in crop sides


_BLANK = Template.of(np.zeros(KEY * CELLS**2, np.float32))


class Refiner:
    def __init__(self, weights: Path) -> None:
        try:
            self._network = OnnxNetwork(weights, "refiner")
            black = np.zeros((SIZE, SIZE, 3), np.uint8)
            self._run(RefinerView(black), np.zeros((SIZE, SIZE), np.float32), _BLANK)
        except ValueError:
            if not weights.is_file():
                raise
            raise ValueError(f"{weights} is not a network from train-refiner") from None

    def template(self, view: RefinerView, chance: Floats) -> Template:
        """Remember the target in the middle of this view."""
        template = Template.of(self._run(view, chance, _BLANK)[2])
        return template._replace(bias=self._run(view, chance, template)[0] - _MIDDLE_EDGES)

    def judge(self, view: RefinerView, chance: Floats, template: Template, region: Box) -> Opinion:
        """Where the template's target is in a view of this region."""
        edges, verdict, _ = self._run(view, chance, template)
        left, top, right, bottom = (edges - template.bias).tolist()
        quality, *log_errors = verdict.tolist()
        box = Box(
            region.x + left * region.width,
            region.y + top * region.height,
            max(right - left, MIN_SHARE) * region.width,
            max(bottom - top, MIN_SHARE) * region.height,
        )
        errors = [math.exp(value + LOG_ERROR) for value in log_errors]
        return Opinion(box, quality, ((errors[0] + errors[2]) / 2, (errors[1] + errors[3]) / 2))

    def _run(
        self, view: RefinerView, chance: Floats, template: Template
    ) -> tuple[Floats, Floats, Floats]:
        """The box's edges as shares of the view, the verdict on them, and the view's keys."""
        inputs = {
            "pixels": view.pixels()[np.newaxis],
            "chance": chance[np.newaxis, np.newaxis],
            "lookup": template.lookup,
            "template": template.cells,
        }
        votes, verdict, keys = self._network.run(inputs, ("votes", "verdict", "keys"))
        return votes.reshape(4, -1).sum(axis=1), verdict.reshape(5), keys
