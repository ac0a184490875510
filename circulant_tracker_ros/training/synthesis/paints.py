"""Colours and patterns for surfaces."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from .dice import chance, factor, normal, uniform
from .sampling import Atlas

# Rows of weight, red, green, blue and the spread of hue. Crowds are mostly dark, and that is where
# telling people apart is hard.
Palette = tuple[tuple[float, float, float, float, float], ...]
TOPS: Palette = (
    (28, 0.10, 0.10, 0.11, 0.06),
    (10, 0.22, 0.22, 0.23, 0.05),
    (9, 0.11, 0.14, 0.24, 0.10),
    (8, 0.48, 0.48, 0.49, 0.04),
    (10, 0.86, 0.86, 0.86, 0.03),
    (5, 0.66, 0.59, 0.48, 0.05),
    (4, 0.30, 0.21, 0.16, 0.10),
    (3, 0.27, 0.30, 0.20, 0.10),
    (5, 0.60, 0.13, 0.16, 0.25),
    (4, 0.18, 0.32, 0.58, 0.20),
    (4, 0.64, 0.68, 0.76, 0.12),
    (10, 0.42, 0.40, 0.36, 0.60),
)
BOTTOMS: Palette = (
    (36, 0.10, 0.10, 0.11, 0.06),
    (20, 0.14, 0.18, 0.27, 0.07),
    (13, 0.32, 0.40, 0.52, 0.06),
    (12, 0.28, 0.28, 0.29, 0.05),
    (8, 0.58, 0.52, 0.42, 0.06),
    (4, 0.82, 0.82, 0.82, 0.03),
    (7, 0.33, 0.30, 0.28, 0.50),
)
SHOES: Palette = (
    (55, 0.09, 0.09, 0.09, 0.06),
    (20, 0.80, 0.80, 0.80, 0.03),
    (15, 0.30, 0.21, 0.15, 0.10),
    (10, 0.40, 0.38, 0.38, 0.40),
)
SKINS: Palette = (
    (55, 0.74, 0.57, 0.49, 0.04),
    (30, 0.58, 0.42, 0.33, 0.04),
    (15, 0.33, 0.22, 0.17, 0.04),
)
HAIRS: Palette = (
    (45, 0.09, 0.08, 0.08, 0.05),
    (30, 0.24, 0.17, 0.12, 0.07),
    (13, 0.58, 0.47, 0.32, 0.06),
    (7, 0.60, 0.59, 0.58, 0.02),
    (5, 0.40, 0.35, 0.35, 0.50),
)
ANY: Palette = (
    (20, 0.13, 0.13, 0.13, 0.10),
    (20, 0.45, 0.45, 0.45, 0.07),
    (18, 0.84, 0.84, 0.84, 0.04),
    (12, 0.48, 0.38, 0.27, 0.12),
    (30, 0.42, 0.38, 0.36, 0.60),
)


def colours(palette: Palette, count: int) -> Tensor:
    table = torch.tensor(palette)
    rows = table[torch.multinomial(table[:, 0], count, replacement=True)]
    hue = (torch.randn(count, 3) * rows[:, 4:]).exp()
    return (rows[:, 1:4].flip(1) * hue * factor(0.16, count, 1)).clamp(0.02, 0.97)


class Paint(NamedTuple):
    """One surface for each thing of a batch. Every field is count x values."""

    colour: Tensor
    stripe_colour: Tensor
    stripes: Tensor  # waves a unit of length, across and along; zero for none
    photo: Tensor  # index, x, y and zoom of a print
    printed: Tensor  # how far the print replaces the colour, and how far it only mottles it

    @classmethod
    def random(cls, palette: Palette, photos: Atlas, count: int, patterned: float = 0.0) -> Paint:
        """`patterned` is the share with stripes, checks or a print."""
        striped, printed = chance(patterned / 2, count, 1), chance(patterned / 2, count, 1)
        colour = colours(palette, count)
        photo = photos.pick(count, 1), uniform(-1, 1, count, 2), 1.5 * factor(0.6, count, 1)
        weights = printed * uniform(0.4, 1, count, 1), normal(0.25 + patterned, count, 1)
        return cls(
            colour,
            colour.lerp(colours(ANY, count), uniform(0.3, 1, count, 1)),
            striped * chance(0.65, count, 2) * 9 * factor(0.7, count, 2),
            torch.cat(photo, dim=1),
            torch.cat(weights, dim=1),
        )

    def where(self, condition: Tensor, other: Paint) -> Paint:
        """This paint where the condition (count x 1) holds, and the other elsewhere."""
        return Paint(*(torch.where(condition, a, b) for a, b in zip(self, other, strict=True)))


def painted(paints: list[Paint], which: Tensor, u: Tensor, v: Tensor, photos: Atlas) -> Tensor:
    """The colour (last) of each pixel, from its paint and its place on the surface.

    `which`, `u` and `v` are things x views x pixels.
    """
    things = torch.arange(len(which))[:, None, None]
    paint = Paint(*(torch.stack(each, dim=1)[things, which] for each in zip(*paints, strict=True)))
    waves = torch.sin(2 * torch.pi * paint.stripes * torch.stack((u, v), dim=-1))
    striped = (3 * waves).clamp(0, 1).sum(dim=-1, keepdim=True) / 1.3
    colour = paint.colour.lerp(paint.stripe_colour, striped.clamp(max=1))
    index, x, y, zoom = paint.photo.unbind(-1)
    photo = photos.read(index.long(), x + zoom * u, y - zoom * v).permute(0, 2, 3, 1)
    mottled = colour * (1 + paint.printed[..., 1:] * (photo.mean(dim=-1, keepdim=True) - 0.5))
    return mottled.lerp(photo, paint.printed[..., :1])
