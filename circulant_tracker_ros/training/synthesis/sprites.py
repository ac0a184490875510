"""Views of things, ready to be pasted."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from .sampling import centres, places, sample


class Sprites(NamedTuple):
    """Every field begins with the same dimensions, such as things x views."""

    pixels: Tensor  # 8-bit: BGR times opacity, and opacity
    boxes: Tensor  # of the thing, in its picture

    @classmethod
    def of(cls, colour: Tensor, opacity: Tensor, boxed: Tensor) -> Sprites:
        """`boxed` marks the pixels that the box has to hold. It has no channels."""
        pixels = torch.cat((colour.clamp(0, 1) * opacity, opacity), dim=-3)
        (x, width), (y, height) = _span(boxed.any(dim=-2)), _span(boxed.any(dim=-1))
        return cls((255 * pixels).round().byte(), torch.stack((x, y, width, height), dim=-1))

    def take(self, things: Tensor, views: Tensor) -> Sprites:
        return Sprites(self.pixels[things, views], self.boxes[things, views])

    def layer(self, boxes: Tensor, size: tuple[int, int]) -> Tensor:
        """Each sprite on a clear picture, with its box at `boxes`. A negative width mirrors it."""
        x, y = places(size)
        own, new = self.boxes.T[..., None, None], boxes.T[..., None, None]
        x, y = own[0] + (x - new[0]) * (own[2] / new[2]), own[1] + (y - new[1]) * (own[3] / new[3])
        return sample(self.pixels / 255, x, y)


def over(layer: Tensor, picture: Tensor) -> Tensor:
    return torch.addcmul(layer[:, :3], picture, 1 - layer[:, 3:])


def only(layer: Tensor, shown: Tensor) -> Tensor:
    """The layer, cleared in each picture that is not `shown`."""
    return layer * shown[:, None, None, None]


def _span(filled: Tensor) -> tuple[Tensor, Tensor]:
    """The middle and half the length of the filled part of a row."""
    at = centres(filled.shape[-1])
    first, last = at.where(filled, 1).amin(dim=-1), at.where(filled, -1).amax(dim=-1)
    return (first + last) / 2, (last - first).abs() / 2 + 1 / filled.shape[-1]
