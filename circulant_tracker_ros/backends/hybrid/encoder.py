"""Running the encoder, the network whose features the filter works on."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ...arrays import Floats, Pixels
from ...networks.runtime import OnnxNetwork

SHIPPED = Path(__file__).with_name("encoder.onnx")
SIZE, CELLS, CONTEXT = 128, 32, 4.3  # a window's side: in pixels, cells and targets' sides
INPUT, OUTPUT = "pixels", "features"


class Encoder:
    def __init__(self, weights: Path) -> None:
        self._network = OnnxNetwork(weights, "encoder")
        shape = self.features(np.zeros((SIZE, SIZE, 3), np.uint8)).shape
        if shape[1:] != (CELLS, CELLS):
            raise ValueError(f"the encoder {weights} gives {shape}, not {CELLS}x{CELLS} cells")

    def features(self, window: Pixels) -> Floats:
        """From BGR to channels x CELLS x CELLS."""
        pixels = window.transpose(2, 0, 1).astype(np.float32, order="C")[np.newaxis]
        return np.asarray(self._network.run({INPUT: pixels}, (OUTPUT,))[0][0])
