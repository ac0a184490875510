"""The box: its geometry, and reading one from a user."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple


class Box(NamedTuple):
    """Left, top and size in pixels. The image's top left corner is 0, 0."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> Box:
        """The box of this size whose centre is x, y."""
        return cls(x - width / 2, y - height / 2, width, height)

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> Box:
        return cls(left, top, right - left, bottom - top)

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        return self.x, self.y, self.x + self.width, self.y + self.height

    @property
    def center(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def side(self) -> float:
        """The side of a square of the same area."""
        return math.sqrt(self.width * self.height)

    def moved(self, dx: float, dy: float) -> Box:
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def scaled(self, factor: float) -> Box:
        """Grown about its centre."""
        return Box.around(*self.center, self.width * factor, self.height * factor)

    def toward(self, other: Box, share: float) -> Box:
        """This share of the way to another box."""
        return Box(*(own + share * (new - own) for own, new in zip(self, other, strict=True)))

    def carried(self, old: Box, new: Box) -> Box:
        """Moved and resized in the way that makes one box the other."""
        x, y = new.width / old.width, new.height / old.height
        return self.moved(-old.x, -old.y).stretched(x, y).moved(new.x, new.y)

    def within(self, region: Box, size: float) -> Box:
        """This box in the pixels of a square crop of the region."""
        x, y = size / region.width, size / region.height
        return Box(
            (self.x - region.x) * x, (self.y - region.y) * y, self.width * x, self.height * y
        )

    def stretched(self, x: float, y: float) -> Box:
        """The same box in an image that is resized by these factors."""
        return Box(self.x * x, self.y * y, self.width * x, self.height * y)

    def clipped(self, bounds: Box) -> Box:
        """The part inside `bounds`. Its size is negative if there is none."""
        own, other = self.edges, bounds.edges
        return Box.between(*map(max, own[:2], other[:2]), *map(min, own[2:], other[2:]))

    def is_inside(self, width: float, height: float) -> bool:
        """Whether all of it lies in an image of this size."""
        return 0 <= self.x <= width - self.width and 0 <= self.y <= height - self.height

    def distance(self, other: Box) -> float:
        """Between the centres, in sides of this box."""
        return math.dist(self.center, other.center) / self.side

    def shared_area(self, other: Box) -> float:
        left, right = self.x, self.x + self.width
        if right <= other.x or other.x + other.width <= left:  # as most in a crowd are
            return 0.0
        width = min(right, other.x + other.width) - max(left, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return width * height if width > 0 and height > 0 else 0.0

    def iou(self, other: Box) -> float:
        """Intersection over union."""
        shared = self.shared_area(other)
        return shared and shared / (self.width * self.height + other.width * other.height - shared)

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)


def as_box(value: str | Iterable[Any]) -> Box:
    """A user's box, as four numbers of any type or as text such as `10,20,30,40`.

    Raises ValueError unless the numbers are finite and the size is positive.
    """
    try:
        parts = re.findall(r"[^\s,;()\[\]]+", value) if isinstance(value, str) else value
        box = Box(*map(float, parts))
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"a box is four numbers, x, y, width, height; got {value!r}") from None
    for name, number in zip(box._fields, box, strict=True):
        if not math.isfinite(number):
            raise ValueError(f"box {box}: {name} is {number}, and must be finite")
        if name in ("width", "height") and number <= 0:
            raise ValueError(f"box {box}: {name} is {number:g}, and must be positive")
    return box
