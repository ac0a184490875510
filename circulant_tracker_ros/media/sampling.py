"""Scaling a region of one plane of pixels, at a cost that follows the output's size."""

from __future__ import annotations

import cv2
import numpy as np

from ..arrays import Array

Region = tuple[float, float, float, float]  # left, top, width, height

# OpenCV 4 keeps source coordinates in 16 bits.
_REACH_PX = 32000
# A new frame is not in the cache, and the warp's scattered reads then take three times as long as
# copying the region first. That pays up to this many source pixels for each one of the output.
_DENSE = 30
_FEW = 1000  # output pixels


class Plane:
    """An array of rows x columns (x channels), in any memory layout. It is never copied whole."""

    __slots__ = ("_pixels", "_warpable")

    def __init__(self, pixels: Array) -> None:
        self._pixels = pixels
        # OpenCV reads padded rows in place, but silently copies an array of any other layout.
        row = pixels[0]
        self._warpable = (
            row.flags.c_contiguous
            and len(pixels) > 1  # OpenCV 4.5 misreads the strides of a lone row
            and pixels.strides[0] >= row.nbytes
            and pixels.flags.aligned
            and pixels.dtype.isnative
        )

    def sample(self, region: Region, size: tuple[int, int], nearest: bool = False) -> Array:
        """The region, scaled to a new array of `size`. The plane's edge is repeated."""
        x, y, width, height = region
        step_x, step_y = width / size[0], height / size[1]
        # Boxes count from pixel corners, and OpenCV from pixel centres.
        first_x, first_y = x + step_x / 2 - 0.5, y + step_y / 2 - 0.5
        method = cv2.INTER_NEAREST if nearest else cv2.INTER_LINEAR
        if self._warpable and abs(x) + width < _REACH_PX > abs(y) + height:
            pixels = self._pixels
            if step_x * step_y < _DENSE and size[0] * size[1] > _FEW:
                left, top = max(int(x) - 1, 0), max(int(y) - 1, 0)
                part = pixels[top : max(int(y + height) + 2, 0), left : max(int(x + width) + 2, 0)]
                if part.size:
                    pixels, first_x, first_y = part.copy(), first_x - left, first_y - top
            to_source = np.array(((step_x, 0.0, first_x), (0.0, step_y, first_y)))
            method |= cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(pixels, to_source, size, None, method, cv2.BORDER_REPLICATE)
        rows, map_y = _neighbours(first_y, step_y, size[1], self._pixels.shape[0])
        columns, map_x = _neighbours(first_x, step_x, size[0], self._pixels.shape[1])
        needed = native(self._pixels[rows[:, np.newaxis], columns])
        return cv2.remap(needed, *np.meshgrid(map_x, map_y), method)


def native(pixels: Array) -> Array:
    """The pixels in this machine's byte order, and aligned, which OpenCV takes for granted."""
    if pixels.dtype.isnative and pixels.flags.aligned:
        return pixels
    return pixels.astype(pixels.dtype.newbyteorder("="))


def _neighbours(first: float, step: float, count: int, length: int) -> tuple[Array, Array]:
    """The indices on either side of each sample, and the samples' places in that list."""
    places = (first + step * np.arange(count)).clip(0, length - 1)
    before = places.astype(np.intp)
    indices = np.union1d(before, np.minimum(before + 1, length - 1))
    return indices, (indices.searchsorted(before) + places - before).astype(np.float32)
