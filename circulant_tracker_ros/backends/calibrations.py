"""Where calibrations are stored: with the weights that they were fitted with.

A calibration is a JSON object that only the tracking layer understands. An empty one is none.
"""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..extras import needs
from ..networks.metadata import read_metadata, with_metadata
from ..settings import user_path

SHIPPED = Path(__file__).with_name("calibrations.json")  # of the backends without weights
KEY = "calibration"  # in a weights file


def shipped_calibration(backend: str) -> dict[str, Any]:
    """That of a backend without weights."""
    return as_calibration(json.loads(SHIPPED.read_text())[backend])


def onnx_calibration(path: Path) -> dict[str, Any]:
    """The one that an ONNX file carries."""
    try:
        text = read_metadata(path.read_bytes(), KEY)
        return {} if text is None else as_calibration(json.loads(text))
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot read the calibration in {path}: {error}") from None


def as_calibration(stored: object) -> dict[str, Any]:
    if not isinstance(stored, dict):
        raise ValueError(f"a calibration is a JSON object; got {json.dumps(stored):.40}")
    return stored


def store_calibration(
    backend: str, settings: Mapping[str, Any], calibration: Mapping[str, Any], out: Path
) -> None:
    """Write a copy of the weights that the settings name, or the shipped, with this calibration."""
    # Imported here because the backends import this module, and cfnet's weights need torch.
    if backend == "hybrid":
        from .hybrid.refiner import SHIPPED as SHIPPED_REFINER

        source = user_path(settings.get("refiner") or SHIPPED_REFINER)
        text = json.dumps(dict(calibration)).encode()
        try:
            model = with_metadata(source.read_bytes(), KEY, text)
        except (OSError, ValueError) as error:
            raise ValueError(f"cannot use the refiner {source}: {error}") from None
        out.write_bytes(model)
    elif backend == "cfnet":
        with needs("cfnet", extra="cfnet"):
            from .cfnet.weights import load_weights

        weights = load_weights(settings.get("weights", ""))
        dataclasses.replace(weights, calibration=calibration).save(out)
    else:
        raise ValueError(f"{backend} has no weights to store a calibration in; hybrid and cfnet do")
