"""A frame: an image that is cropped before it is converted."""

from __future__ import annotations

from abc import ABC, abstractmethod

import cv2
import numpy as np

from ..arrays import Array, Pixels
from ..box import Box
from .levels import Levels
from .sampling import Plane

__all__ = ["MAX_PIXELS", "MAX_SIDE", "ArrayFrame", "Frame", "Levels", "as_frame", "check_size"]

MAX_SIDE = 16384
MAX_PIXELS = 8192 * 8192  # twice an 8K picture; 200 MB as BGR

# By channels and whether red comes first: the conversions to BGR and to grey.
_CONVERSIONS = {
    (1, False): (cv2.COLOR_GRAY2BGR, None),
    (3, False): (None, cv2.COLOR_BGR2GRAY),
    (3, True): (cv2.COLOR_RGB2BGR, cv2.COLOR_RGB2GRAY),
    (4, False): (cv2.COLOR_BGRA2BGR, cv2.COLOR_BGRA2GRAY),
    (4, True): (cv2.COLOR_RGBA2BGR, cv2.COLOR_RGBA2GRAY),
}
_TYPES = (np.uint8, np.uint16, np.int16, np.float32, np.float64)


class Frame(ABC):
    """An image in any encoding, from which a tracker asks for one region at one size."""

    width: int
    height: int

    @abstractmethod
    def crop(self, region: Box, size: tuple[int, int], grey: bool = False) -> Pixels:
        """The region scaled to `size` (width, height), as new 8-bit BGR or grey pixels.

        The image's edge is repeated where the region lies outside it. The cost follows `size`.
        A frame may give half the detail, where that is much cheaper.
        """

    def sharp_crop(self, region: Box, size: tuple[int, int]) -> Pixels:
        """The same in BGR, with all the detail that `size` can hold."""
        return self.crop(region, size)

    @property
    def bounds(self) -> Box:
        return Box(0.0, 0.0, float(self.width), float(self.height))

    def picture(self) -> Pixels:
        """The whole image, as new BGR pixels."""
        return self.sharp_crop(self.bounds, (self.width, self.height))

    def decoded(self, levels: Levels | None) -> Frame:
        """This frame, ready for a track that keeps `levels`. After this, no crop can fail."""
        return self


class ArrayFrame(Frame):
    """Grey, BGR or BGRA pixels (or RGB and RGBA), of 8 bits or more."""

    def __init__(self, pixels: Array, levels: Levels | None = None, rgb: bool = False) -> None:
        self.height, self.width = pixels.shape[:2]
        channels = pixels.shape[2] if pixels.ndim == 3 else 1
        if channels == 3 and pixels.strides[2] < 0:  # image[..., ::-1], which OpenCV cannot read
            pixels, rgb = pixels[..., ::-1], not rgb
        self._plane = Plane(pixels)
        self._conversions = _CONVERSIONS[channels, rgb]
        self._ramp = None if pixels.itemsize == 1 else (levels or Levels()).follow(pixels)

    def crop(self, region: Box, size: tuple[int, int], grey: bool = False) -> Pixels:
        patch = self._plane.sample(region, size)
        if self._ramp is not None:
            patch = self._ramp.apply(patch)
        conversion = self._conversions[grey]
        return patch if conversion is None else cv2.cvtColor(patch, conversion)


def check_size(width: int, height: int) -> None:
    """Refuse an image that is empty or past the limits."""
    if width <= 0 or height <= 0:
        raise ValueError(f"the image is empty: {width}x{height}")
    if width > MAX_SIDE or height > MAX_SIDE or width * height > MAX_PIXELS:
        raise ValueError(
            f"the image is too large: {width}x{height}; "
            f"the limits are {MAX_SIDE} pixels a side and {MAX_PIXELS:,} in all"
        )


def as_frame(image: Array | Frame, levels: Levels | None = None) -> Frame:
    """A user's image as a frame, or a ValueError that names what is wrong with it."""
    if not isinstance(image, np.ndarray):
        if isinstance(image, Frame):
            return image.decoded(levels)
        raise ValueError(f"an image is a NumPy array, BGR or grey; got {type(image).__name__}")
    if image.ndim < 2 or image.shape[2:] not in ((), (3,), (4,), (1,)):
        raise ValueError(
            f"an image is rows x columns, with 1, 3 or 4 channels last; got shape {image.shape}"
        )
    if image.dtype.type not in _TYPES:
        names = ", ".join(kind.__name__ for kind in _TYPES)
        raise ValueError(f"an image's type is one of {names}; got {image.dtype}")
    check_size(image.shape[1], image.shape[0])
    return ArrayFrame(image, levels)
