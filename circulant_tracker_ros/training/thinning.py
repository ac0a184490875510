"""Taking no more of some material than training needs."""

from __future__ import annotations

import math
from typing import TypeVar

import numpy as np

from ..evaluation.sequences import Sequence

MIN_SIDE = 3  # px

T = TypeVar("T")


def thinned(items: list[T], most: int) -> list[T]:
    """At most so many, evenly spaced."""
    return items[:: math.ceil(len(items) / most) or 1]


def usable_frames(sequence: Sequence, most: int) -> list[int]:
    """The numbers of at most so many frames whose box is large enough to learn from."""
    return thinned(np.flatnonzero((sequence.boxes[:, 2:] >= MIN_SIDE).all(axis=1)).tolist(), most)
