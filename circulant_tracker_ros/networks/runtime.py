"""Loading and running an ONNX file, through ONNX Runtime, on one thread."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..arrays import Floats

_FATAL = 4  # the log's level; errors come as exceptions as well


class OnnxNetwork:
    """`role` names it in errors, such as "embedder"."""

    def __init__(self, path: Path, role: str) -> None:
        self._name = f"the {role} {path}"
        if not path.is_file():
            raise ValueError(f"{self._name} is not a file")
        runtime = _onnxruntime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _FATAL
        try:
            self._session = runtime.InferenceSession(
                path.read_bytes(), options, ["CPUExecutionProvider"]
            )
        except OSError as error:
            raise ValueError(f"cannot read {self._name}: {error.strerror}") from None
        except Exception:  # its errors have no base class of their own
            raise ValueError(
                f"{self._name} is not an ONNX network that ONNX Runtime {runtime.__version__} reads"
            ) from None

    def run(self, inputs: Mapping[str, Floats], outputs: Sequence[str]) -> list[Floats]:
        """The named outputs, in their order."""
        try:
            return list(self._session.run(outputs, inputs))
        except Exception:
            given = ", ".join(f"{name} {values.shape}" for name, values in inputs.items())
            raise ValueError(
                f"{self._name} does not compute {', '.join(outputs)} from {given}"
            ) from None


def _onnxruntime() -> Any:
    """It is loaded only for the backends that have networks."""
    # Its official builds report to Microsoft, unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise ValueError(
            f"hybrid and cfnet need onnxruntime ({error}): pip install onnxruntime "
            "(on Humble, 'onnxruntime<1.13', which keeps its NumPy)"
        ) from None
    return onnxruntime
