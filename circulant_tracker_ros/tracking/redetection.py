"""Proposing places for the target anywhere in the image, at a bounded cost a frame."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Floats
from ..box import Box
from ..correlation.peaks import summits
from ..correlation.sliding import slide
from ..media.frame import Frame

CELLS = 6.5  # the side of the target in a sketch
CONTEXT = 1.1
SIZES = 1.0, 0.8, 1.25, 1.0, 0.65, 1.5  # of the target's last, in the order that they are tried
FINE_SIZES = 1.0, 0.9, 1.11, 0.8, 1.25, 0.72, 1.38, 0.65, 1.5
RESIZING = 0.5  # another size has to fit clearly better: a part of a plain thing is like the whole
TILE_CELLS = 150  # the side of the largest sketch that is scanned in one frame
NEIGHBOURHOOD = 12  # target sizes
RATE = 0.15  # the weight of each new view in the sketch
GREY_LEVELS = 60  # a root mean square difference that counts as much as a correlation of 1

_GAINS = np.array([[1, 0, 0, 0], [0, 4, 0, -512], [0, 0, 4, -512]], np.float32)  # Y, Cr, Cb


class _Tile(NamedTuple):
    region: Box  # of the centres that are tried
    like: Box  # of the size that is tried
    template: Floats


class Redetector:
    """Slides a sketch of the target, a few cells wide, over a sketch of the image."""

    def __init__(self, frame: Frame, box: Box) -> None:
        stretch = min(max(box.width / box.height, 1 / 4), 4) ** 0.25
        self._size = round(CELLS * stretch), round(CELLS / stretch)
        self._template = self._sight(frame, box)
        self._first = self._template.copy()
        self._tiles: Iterator[_Tile] = iter(())

    def learn(self, frame: Frame, box: Box) -> None:
        cv2.accumulateWeighted(self._sight(frame, box), self._template, RATE)

    def restart(self) -> None:
        """Have the next sweep begin afresh, from where the target is then expected."""
        self._tiles = iter(())

    def sweep(self, frame: Frame, expected: Box, count: int) -> list[Box]:
        """The best places in the next tile. The tiles cover the image at each size in turn."""
        tile = next(self._tiles, None)
        if tile is None:
            self._tiles = self._plan(frame.bounds, expected)
            tile = next(self._tiles)
        return self._scan(frame, tile, count)

    def sized(self, frame: Frame, place: Box) -> Box:
        """This box, at the size that makes it most like the target."""

        def misfit(factor: float) -> float:
            difference = cv2.norm(self._sight(frame, place.scaled(factor)), self._template)
            return difference * (1 + RESIZING * abs(math.log(factor)))

        return place.scaled(min(FINE_SIZES, key=misfit))

    def around(self, frame: Frame, box: Box, count: int) -> list[Box]:
        """The places within a few sizes of the target that look most like it, its own included."""
        region = box.scaled(NEIGHBOURHOOD).clipped(frame.bounds)
        return self._scan(frame, _Tile(region, box, self._template), count)

    def _scan(self, frame: Frame, tile: _Tile, count: int) -> list[Box]:
        region, like, template = tile
        (columns, rows), (step_x, step_y) = self._size, self._steps(like)
        # One more shift on each side, since a peak on the rim does not count.
        x, y = math.ceil(region.width / step_x) + 2, math.ceil(region.height / step_y) + 2
        size = columns + x, rows + y
        picture = _sketch(
            frame, Box.around(*region.center, size[0] * step_x, size[1] * step_y), size
        )
        # Correlation survives a change of light, and the difference finds a plain target.
        correlation, squares = slide(picture, template)
        score = correlation - np.sqrt(squares) / GREY_LEVELS
        middle = Box.around(*region.center, like.width, like.height)
        return [
            middle.moved((column - x / 2) * step_x, (row - y / 2) * step_y)
            for row, column in islice(summits(score), count)
        ]

    def _sight(self, frame: Frame, box: Box) -> Floats:
        return _sketch(frame, box.scaled(CONTEXT), self._size)

    def _steps(self, box: Box) -> tuple[float, float]:
        """A cell's width and height in pixels."""
        return CONTEXT * box.width / self._size[0], CONTEXT * box.height / self._size[1]

    def _plan(self, bounds: Box, expected: Box) -> Iterator[_Tile]:
        # The first sketch has its turn, in case the track ended on the wrong thing.
        for template, size in product((self._template, self._first), SIZES):
            like = expected.scaled(size)
            step_x, step_y = self._steps(like)
            rows = math.ceil(bounds.height / step_y / TILE_CELLS)
            columns = math.ceil(
                bounds.width / step_x * bounds.height / step_y / rows / TILE_CELLS**2
            )
            width, height = bounds.width / columns, bounds.height / rows
            x, y = expected.center
            for column, row in _outward(columns, rows, x / width, y / height):
                yield _Tile(Box(column * width, row * height, width, height), like, template)


def _outward(columns: int, rows: int, x: float, y: float) -> Iterator[tuple[int, int]]:
    """Every cell of a grid, in rings around a point. None is made before its turn."""
    xs = sorted(range(columns), key=lambda column: abs(column + 0.5 - x))
    ys = sorted(range(rows), key=lambda row: abs(row + 0.5 - y))
    for ring in range(max(rows, columns)):
        yield from product(xs[:ring], ys[ring : ring + 1])
        yield from product(xs[ring : ring + 1], ys[: ring + 1])


def _sketch(frame: Frame, region: Box, size: tuple[int, int]) -> Floats:
    """Each cell is the mean of four samples. Chroma counts for more, since it varies less."""
    fine = frame.crop(region, (2 * size[0], 2 * size[1]))
    ycrcb = cv2.cvtColor(cv2.resize(fine, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2YCrCb)
    return cv2.transform(ycrcb.astype(np.float32), _GAINS)
