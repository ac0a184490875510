"""Loading and running an ONNX file, through OpenCV."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Floats


class Network:
    """One thread may use it at a time. `role` names it in errors, such as "embedder"."""

    def __init__(self, path: Path, role: str) -> None:
        self._name = f"the {role} {path}"
        if not path.is_file():
            raise ValueError(f"{self._name} is not a file")
        try:
            self._network = cv2.dnn.readNetFromONNX(str(path))
        except cv2.error:
            raise ValueError(
                f"{self._name} is not an ONNX network that OpenCV {cv2.__version__} reads"
            ) from None

    def run(self, inputs: Mapping[str, Floats], outputs: Sequence[str]) -> list[Floats]:
        """The named outputs, in their order."""
        try:
            for name, values in inputs.items():
                self._network.setInput(values, name)
            return [np.asarray(values) for values in self._network.forward(list(outputs))]
        except cv2.error:
            given = ", ".join(f"{name} {values.shape}" for name, values in inputs.items())
            raise ValueError(
                f"{self._name} does not compute {', '.join(outputs)} from {given}"
            ) from None
