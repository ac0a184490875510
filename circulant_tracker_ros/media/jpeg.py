"""JPEG frames, decoded no finer than the track needs."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from ..arrays import Pixels
from ..box import Box
from .frame import ArrayFrame, Frame, Levels
from .levels import Detail

ENLARGEMENT = 2  # a crop tracks as well when it is enlarged so much from what was decoded
THIN_ENLARGEMENT = 3  # at most, along either axis

# By reduction: the flags that decode to grey and to colour.
_FLAGS = {
    8: (cv2.IMREAD_REDUCED_GRAYSCALE_8, cv2.IMREAD_REDUCED_COLOR_8),
    4: (cv2.IMREAD_REDUCED_GRAYSCALE_4, cv2.IMREAD_REDUCED_COLOR_4),
    2: (cv2.IMREAD_REDUCED_GRAYSCALE_2, cv2.IMREAD_REDUCED_COLOR_2),
    1: (cv2.IMREAD_GRAYSCALE, cv2.IMREAD_COLOR),
}
_SIZE_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_LOSSY_MARKERS = (0xC0, 0xC1, 0xC2, 0xC9, 0xCA)  # the others are lossless or hierarchical
_START_OF_SCAN = 0xDA
_END = b"\xff\xd9"


class JpegFrame(Frame):
    """Decodes once a frame, at the detail that the track's last frames turned out to need."""

    def __init__(self, data: memoryview, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._data = data
        self._asked = Detail(math.inf, False)
        self._image: ArrayFrame | None = None
        self._reduction, self._colour = 8, False
        self._for_track = False

    def decoded(self, levels: Levels | None) -> Frame:
        if self._for_track:
            return self
        # A new frame: this one may sit in a buffer, which should not also hold its pixels.
        frame = JpegFrame(self._data, self.width, self.height)
        levels = levels or Levels()
        frame._covering(_expected(levels.details))
        levels.details.append(frame._asked)
        frame._for_track = True
        return frame

    def crop(self, region: Box, size: tuple[int, int], grey: bool = False) -> Pixels:
        x, y = region.width / size[0], region.height / size[1]
        step = min(ENLARGEMENT * math.sqrt(x * y), THIN_ENLARGEMENT * min(x, y))
        return self._crop(region, size, step, grey)

    def sharp_crop(self, region: Box, size: tuple[int, int]) -> Pixels:
        return self._crop(region, size, min(region.width / size[0], region.height / size[1]))

    def _crop(self, region: Box, size: tuple[int, int], step: float, grey: bool = False) -> Pixels:
        """From an image that is reduced by at most `step`."""
        asked = self._asked
        asked.step = min(asked.step, step)
        asked.colour |= not grey
        image = self._covering(asked)
        return image.crop(Box(*(length / self._reduction for length in region)), size, grey)

    def _covering(self, detail: Detail) -> ArrayFrame:
        """The decoded image, decoded anew if it lacks this detail."""
        needed = min(_reduction(detail), self._reduction), detail.colour or self._colour
        if self._image is None or needed != (self._reduction, self._colour):
            flags = _FLAGS[needed[0]][needed[1]] | cv2.IMREAD_IGNORE_ORIENTATION
            self._image = ArrayFrame(decode(self._data, flags))
            self._reduction, self._colour = needed
        return self._image


def _reduction(detail: Detail) -> int:
    return next((factor for factor in _FLAGS if factor <= detail.step), 1)


def _expected(details: Sequence[Detail]) -> Detail:
    """What the last frame needed; or, if the need keeps rising again, the most that any did.

    A track looks closer at every few frames, and each of those would otherwise be decoded twice.
    """
    rises = sum(
        _reduction(later) < _reduction(earlier) or later.colour > earlier.colour
        for earlier, later in pairwise(details)
    )
    if rises < 2:
        return details[-1] if details else Detail()
    return Detail(min(each.step for each in details), any(each.colour for each in details))


def decode(data: memoryview, flags: int) -> Pixels:
    """Any picture that OpenCV reads."""
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise ValueError(f"cannot decode the image ({len(data)} bytes): corrupt, or not a picture")
    return pixels


def jpeg_header(data: memoryview) -> tuple[int, int, bool]:
    """Width, height, and whether there are Exif data, without decoding.

    Also refuses a JPEG that is cut short, which OpenCV would fill up with grey.
    """
    place, marker, size, exif = 2, 0, None, False
    try:
        while marker != _START_OF_SCAN:
            lead, marker, length = struct.unpack_from(">BBH", data, place)
            if lead != 0xFF:
                break
            if marker in _SIZE_MARKERS:
                size = struct.unpack_from(">HH", data, place + 5)
                if marker not in _LOSSY_MARKERS or data[place + 4] == 12:
                    raise ValueError("lossless, hierarchical and 12-bit JPEGs are unsupported")
            exif |= bytes(data[place + 4 : place + 8]) == b"Exif"
            place += 1 if marker == 0xFF else 2 + length  # markers may be padded with 0xFF
    except struct.error:
        size = None
    if size is None or marker != _START_OF_SCAN:
        raise ValueError(f"the JPEG is corrupt: its header is damaged ({len(data)} bytes)")
    # Some cameras pad the data after the end marker.
    if bytes(data[-2:]) != _END and bytes(data[place:]).rfind(_END) < 0:
        raise ValueError(f"the JPEG is corrupt: it is cut short at {len(data)} bytes")
    return size[1], size[0], exif
