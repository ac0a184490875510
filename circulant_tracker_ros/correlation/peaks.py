"""Finding the peaks of a response."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array, Floats

_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)


class Peak(NamedTuple):
    """A response's maximum, and its shift in cells."""

    dx: float
    dy: float
    value: float


def vertex(left: float, top: float, right: float) -> float:
    """Where the parabola through three neighbouring values peaks, from the middle one."""
    curvature = 2 * top - left - right
    return 0.5 * (right - left) / curvature if curvature > 0 else 0.0


def summits(response: Floats) -> Iterator[tuple[int, int]]:
    """The row and column of each local maximum, the highest first.

    The first costs only an argmax. Of the rest, those on the rim are left out: they are slopes.
    """
    columns = response.shape[1]
    highest = int(response.argmax())
    yield divmod(highest, columns)
    is_summit = response == cv2.dilate(response, _NEIGHBOURHOOD)
    is_summit[:: max(len(response) - 1, 1)] = is_summit[:, :: max(columns - 1, 1)] = False
    places = np.flatnonzero(is_summit)
    for place in places[np.argsort(-response.take(places), kind="stable")].tolist():
        if place != highest:
            yield divmod(place, columns)


def cyclic_peak(response: Floats) -> Peak:
    """The sub-cell peak of a response whose index 0, 0 is no shift."""
    return _cyclic_peak_at(response, *divmod(int(response.argmax()), response.shape[1]))


def cyclic_peaks(response: Floats) -> Iterator[Peak]:
    """That peak, and then the lower ones."""
    yield cyclic_peak(response)
    rows, columns = response.shape
    lower = summits(response.take(_centred(response.shape)))
    next(lower)
    for row, column in lower:
        yield _cyclic_peak_at(response, (row - rows // 2) % rows, (column - columns // 2) % columns)


@lru_cache(maxsize=8)
def _centred(shape: tuple[int, int]) -> Array:
    """The indices that bring index 0, 0 to the middle."""
    return np.fft.fftshift(np.arange(shape[0] * shape[1]).reshape(shape))


def _cyclic_peak_at(response: Floats, row: int, column: int) -> Peak:
    rows, columns = response.shape
    at = response.item
    top = at(row, column)
    dx = column + vertex(at(row, column - 1), top, at(row, (column + 1) % columns))
    dy = row + vertex(at(row - 1, column), top, at((row + 1) % rows, column))
    return Peak(dx - columns * (2 * dx > columns), dy - rows * (2 * dy > rows), top)
