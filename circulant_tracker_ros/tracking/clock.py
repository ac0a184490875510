"""From a camera's stamps to the time that has passed."""

from __future__ import annotations

import math
import numbers
from contextlib import suppress

USUAL_STEP = 1 / 30  # s
MIN_STEP = 1e-3
MAX_STEP = 3600.0


class Clock:
    """Where stamps are missing, repeat or jump back, frames are `USUAL_STEP` apart."""

    def __init__(self, stamp: float | None) -> None:
        self._stamp = stamp

    def step(self, stamp: float | None) -> float:
        """The seconds since the last frame."""
        last, self._stamp = self._stamp, stamp
        if stamp is None or last is None or stamp <= last:
            return USUAL_STEP
        # Rounded, since a float's error grows with the stamp, and the track should not follow it.
        return round(min(max(stamp - last, MIN_STEP), MAX_STEP), 5)


def as_stamp(value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            if math.isfinite(value):
                return float(value)
    raise ValueError(f"a stamp is a finite number of seconds; got {value!r}")


def share(seconds: float, time_constant: float) -> float:
    """How far a running mean with this time constant moves in so many seconds."""
    return -math.expm1(-seconds / time_constant)
