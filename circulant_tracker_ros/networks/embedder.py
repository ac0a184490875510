"""The identity embedder: a unit vector for what a box shows."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..box import Box
from ..media.frame import Frame
from ..settings import setting, user_path
from .runtime import OnnxNetwork

SHIPPED = Path(__file__).with_name("embedder.onnx")
WIDTH, HEIGHT = 32, 64  # px; every crop is stretched to this
CONTEXT = 1.1  # a crop's side, in boxes
LENGTH = 128  # of a vector
INPUT, OUTPUT = "pixels", "vectors"


def embedder_setting() -> str:
    """Declare the `embedder` setting of a backend."""
    return setting("", "ONNX file from train-hybrid; empty for the shipped network")


class Embedder:
    """Views of one thing give vectors with a high dot product, and other things a low one."""

    def __init__(self, weights: str | Path = "") -> None:
        """From an ONNX file, or the shipped one if the name is empty."""
        path = user_path(weights or SHIPPED)
        self._network = OnnxNetwork(path, "embedder")
        shape = self._run(np.zeros((1, 3, HEIGHT, WIDTH), np.float32)).shape
        if shape != (1, LENGTH):
            raise ValueError(f"the embedder {path} gives {shape}, not {(1, LENGTH)}")

    def describe(self, frame: Frame, boxes: Sequence[Box]) -> Floats:
        """One row of length 1 for each box."""
        if not boxes:
            return np.zeros((0, LENGTH), np.float32)
        pixels = np.empty((len(boxes), 3, HEIGHT, WIDTH), np.float32)
        for planes, box in zip(pixels, boxes, strict=True):
            planes[:] = frame.crop(box.scaled(CONTEXT), (WIDTH, HEIGHT)).transpose(2, 0, 1)
        vectors = self._run(pixels)
        lengths = np.sqrt((vectors * vectors).sum(axis=1, keepdims=True))
        return np.asarray(vectors / (lengths + 1e-12))

    def _run(self, pixels: Floats) -> Floats:
        return self._network.run({INPUT: pixels}, (OUTPUT,))[0]
