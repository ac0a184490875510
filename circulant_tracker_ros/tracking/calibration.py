"""The fitted weights that turn cues into log odds."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array


class Calibration(NamedTuple):
    """Two logistic regressions from `circulant-tracker calibrate`: a weight for each input."""

    presence: dict[str, float]  # the box is on the target at all
    fit: dict[str, float]  # its IoU is above 0.5, if it is reported

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Calibration:
        """From JSON data. Where there is none, it is `UNFITTED`."""
        if not stored:
            return UNFITTED
        for name in cls._fields:
            weights = stored.get(name) if isinstance(stored, Mapping) else None
            if not isinstance(weights, dict) or not all(map(_is_number, weights.values())):
                raise ValueError(
                    f"the calibration's {name!r} is not a finite weight for each cue by name; "
                    "fit it again with circulant-tracker calibrate"
                )
        return cls(*(stored[name] for name in cls._fields))

    @classmethod
    def read(cls, path: Path, backend: str) -> Calibration:
        """The backend's entry in a JSON file."""
        try:
            entries = json.loads(path.read_bytes())
        except OSError as error:
            raise ValueError(f"cannot read the calibration {path}: {error.strerror}") from None
        except (ValueError, RecursionError) as error:
            raise ValueError(f"the calibration {path} is not JSON: {error}") from None
        if not isinstance(entries, dict) or not entries.get(backend):
            raise ValueError(f"the calibration {path} has no entry for {backend}")
        return cls.of(entries[backend])

    def table(self, inputs: Sequence[str]) -> Array:
        """A row for each regression, and a column for each of these inputs."""
        if unknown := sorted({name for weights in self for name in weights} - set(inputs)):
            raise ValueError(
                f"the calibration weighs cues that this backend lacks: {', '.join(unknown)}"
            )
        return np.array([[weights.get(name, 0.0) for name in inputs] for weights in self])


# Where the first calibration of a new backend starts from: cues that mean the same for all.
UNFITTED = Calibration(
    {"bias": -1.0, "visible": 3.0, "identity": 3.0, "peak_fall": 2.5, "recent_fall": 2.0},
    {"bias": 2.0},
)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e6
