"""Vehicles, and jointed heaps of parts that stand for animals, tools and toys."""

from __future__ import annotations

import torch

from . import paints
from .dice import chance, factor, normal, uniform
from .paints import Paint
from .sampling import Atlas
from .solids import Decal, Figures, Part, point, rotation

_GLASS: paints.Palette = ((1, 0.14, 0.16, 0.18, 0.08),)
_LAMPS: paints.Palette = ((1, 0.6, 0.12, 0.1, 0.1), (1, 0.85, 0.85, 0.8, 0.03))


def vehicles(count: int, views: int, photos: Atlas) -> Figures:
    body, glass, lamp, plate = range(4)
    length, width = uniform(1.7, 2.7, count, 1), uniform(0.8, 1, count, 1)
    bonnet = uniform(0.8, 1.15, count, 1)
    roof = bonnet + 0.55 * factor(0.3, count, 1)
    cabin = length * uniform(0.45, 0.85, count, 1)
    back = (cabin - length) * uniform(0, 0.9, count, 1)
    trim = (
        Decal(lamp, (uniform(0.4, 0.7, count, 1), 0.95), (0.2, 0.65)),
        Decal(plate, (0, 0.3), (-0.3, 0.1)),
        Decal(glass, y=(-2, uniform(-1, -0.4, count, 1))),
    )
    windows = Decal(glass, y=(-0.7, 0.75)), Decal(body, (0.5, 2), z=(-0.08, 0.08))
    parts = [
        Part(point(0, 0.25, 0), point(0, bonnet, 0), width, length, body, 0.3, 0, 0.75, trim),
        Part(
            point(0, bonnet, back),
            point(0, roof, back),
            width,
            cabin,
            body,
            0.1,
            -0.35,
            0.7,
            windows,
        ),
    ]
    for x in (-0.9 * width, 0.9 * width):
        for z in (-0.62 * length, 0.62 * length):
            hub = (Decal(plate, y=(-0.4, 0.4), z=(-0.4, 0.4)),)
            parts.append(Part(point(x, 0, z), point(x, 0.68, z), 0.16, 0.34, glass, 1, decals=hub))
    yaw = uniform(-3.14, 3.14, count, 1) + uniform(0.05, 0.8, count, 1) * normal(1, count, views)
    pitch = normal(0.5, count, 1).abs() + normal(0.07, count, views)
    coats = [
        Paint.random(palette, photos, count) for palette in (paints.ANY, _GLASS, _LAMPS, paints.ANY)
    ]
    return Figures(parts, coats, rotation(yaw, pitch, normal(0.04, count, views)))


def heaps(count: int, views: int, photos: Atlas) -> Figures:
    main = Paint.random(paints.ANY, photos, count, 0.9)
    coats = [main] + [
        main.where(chance(0.4, count, 1), Paint.random(paints.ANY, photos, count, 0.8))
        for _ in range(3)
    ]
    bending = uniform(0, 0.25, count, 1, 1) * chance(0.6, count, 1, 1)
    limbs = uniform(-0.2, 1.2, count, 1)
    parts = []
    for index in range(8):
        root = normal(0.17, count, 1, 3) if index else point(0, -0.35, 0)
        reach = normal(0.3, count, 1, 3) + bending * normal(1, count, views, 3)
        tip = root + reach if index else -root
        radii = ((0.1 if index else 0.27) * factor(0.4, 2, count, 1)).unbind()
        low = uniform(-1, 0.7, count, 1)
        mark = Decal((index + 1) % 4, (0, uniform(0.2, 1.5, count, 1)), (low, low + 0.6))
        boxy = chance(0.3, count, 1)
        roundness = uniform(0, 1.6, count, 1).clamp(max=1) * ~boxy
        shown = (torch.rand(count, 1) < limbs) | (index == 0)
        taper = normal(0.15, count, 1) * ~boxy
        parts.append(
            Part(root, tip, radii[0], radii[1], index % 4, roundness, taper, boxy, (mark,), shown)
        )
    turning = uniform(0.05, 0.7, count, 1)
    yaw, pitch, roll = (
        normal(start, count, 1) + share * turning * normal(1, count, views)
        for start, share in ((2, 1), (0.4, 0.4), (0.7, 0.6))
    )
    return Figures(parts, coats, rotation(yaw, pitch, roll))
