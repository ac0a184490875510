"""Whether a stream of images is one live camera's."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Hashable
from functools import lru_cache

import numpy as np

from ..arrays import Array

SAMPLES = 8191  # bytes of an image
BUFFERS = 8  # a frozen driver may go round so many
SWITCHES, WITHIN = 2, 1.5  # so many changes of sender in so many seconds; a restart makes one


class Feed:
    def __init__(self) -> None:
        self.repeated = False  # the last image had the pixels of one just before
        self._samples: deque[bytes] = deque(maxlen=BUFFERS)
        self._sender: Hashable = None
        self._number = 0
        self._switches = deque([-math.inf] * SWITCHES, SWITCHES)
        self._now = 0.0

    @property
    def mixed(self) -> bool:
        return self._now - self._switches[0] < WITHIN

    def add_pixels(self, data: Array) -> None:
        self.repeated = (sample := data[_places(len(data))].tobytes()) in self._samples
        self._samples.append(sample)

    def add_sender(self, sender: Hashable, number: int | None, publishers: int, now: float) -> None:
        """`sender` is what an image says of its camera, and `number` its publisher's count.

        Where the middleware gives no count, a second publisher cannot be cleared of blame.
        """
        uncounted = publishers > 1 and (number is None or number <= self._number)
        if uncounted or (self._sender is not None and sender != self._sender):
            self._switches.append(now)
        self._sender, self._number, self._now = sender, number or 0, now


@lru_cache(maxsize=1)
def _places(length: int) -> Array:
    return np.linspace(0, length - 1, min(SAMPLES, length)).astype(int)
