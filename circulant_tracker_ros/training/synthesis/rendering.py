"""Casting parallel rays at figures."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from .dice import factor, normal, smooth_noise, uniform
from .paints import painted
from .sampling import Atlas, places
from .solids import Decal, Figures, Value, point
from .sprites import Sprites

FAR = 1e4
_NO_DECAL = Decal(0, shown=0)


class _Parts(NamedTuple):
    """In the camera's coordinates. Every field begins with pictures x parts."""

    centre: Tensor
    axes: Tensor  # a row for each of the part's own axes
    radii: Tensor
    quadric: Tensor  # roundness, taper and the constant
    shown: Tensor
    boxed: Tensor


def render(figures: Figures, photos: Atlas, size: tuple[int, int]) -> Sprites:
    """Things x views, each stretched to fill a picture of `size`."""
    shape = figures.turn.shape[:2]
    parts = _placed(figures)
    x, y = _window(parts, _table([figures.margin], shape), size)
    depths = _depths(parts, x, y)
    depth, nearest = depths.min(dim=1)
    boxed = ((depths < FAR) & parts.boxed[..., None, None]).any(dim=1)
    opacity = depth < FAR
    seen = _Parts(*(field[torch.arange(len(depth))[:, None, None], nearest] for field in parts))
    offset = point(x, y, -depth * opacity) - seen.centre
    local = ((seen.axes * offset[..., None, :]).sum(dim=-1) / seen.radii).clamp(-1, 1)
    # The pattern goes round the part, and keeps its scale from one part to the next.
    u = torch.atan2(local[..., 0], local[..., 2]) * seen.radii[..., 0]
    v = local[..., 1] * seen.radii[..., 1]
    which, u, v = (each.view(*shape, -1) for each in (_paints(figures, nearest, local), u, v))
    colour = painted(figures.paints, which, u, v, photos).reshape(local.shape)
    colour = _lit(colour.permute(0, 3, 1, 2), _normals(seen, local))
    sprites = Sprites.of(colour, opacity[:, None].float(), boxed)
    return Sprites(*(torch.unflatten(field, 0, shape) for field in sprites))


def _table(values: Iterable[Value], shape: torch.Size) -> Tensor:
    """Pictures x values."""
    columns = [
        value.float().expand(shape)
        if isinstance(value, Tensor)
        else torch.full(shape, float(value))
        for value in values
    ]
    return torch.stack(columns, dim=-1).flatten(0, 1)


def _placed(figures: Figures) -> _Parts:
    shape, parts = figures.turn.shape[:2], figures.parts
    bottom = torch.stack([part.bottom.expand(*shape, 3) for part in parts], dim=2).flatten(0, 1)
    top = torch.stack([part.top.expand(*shape, 3) for part in parts], dim=2).flatten(0, 1)

    def column(name: str) -> Tensor:
        return _table((getattr(part, name) for part in parts), shape)

    up = normalize(top - bottom, dim=-1)
    right = normalize(point(1, 0, 1e-3) - up * up[..., :1], dim=-1)
    axes = torch.stack((right, up, torch.linalg.cross(right, up)), dim=-2)
    turn = figures.turn.flatten(0, 1).mT
    taper, shown = column("taper"), column("shown") > 0
    return _Parts(
        (bottom + top) / 2 @ turn,
        axes @ turn[:, None],
        point(column("half_width"), (top - bottom).norm(dim=-1) / 2, column("half_depth")) + 1e-3,
        point(column("roundness"), taper, 1 - taper.abs() + column("squareness")),
        shown,
        shown & (column("boxed") > 0),
    )


def _window(parts: _Parts, margin: Tensor, size: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """Where the rays start, so that the boxed parts fill the picture."""
    across, along, deep = (parts.axes * parts.radii[..., None]).abs().unbind(-2)
    girth = torch.minimum(across + deep, across.hypot(deep) * parts.quadric[..., 2:].clamp(min=1))
    boxed = parts.boxed[..., None]
    low = (parts.centre - along - girth).where(boxed, FAR).amin(dim=1)
    high = (parts.centre + along + girth).where(boxed, -FAR).amax(dim=1)
    middle, half = ((low + high) / 2).T[..., None, None], (margin * (high - low) / 2).T
    x, y = places(size)
    return middle[0] + x * half[0, :, None, None], middle[1] - y * half[1, :, None, None]


def _depths(parts: _Parts, x: Tensor, y: Tensor) -> Tensor:
    """How far each ray goes before it enters each part: pictures x parts x rows x columns."""
    into = (parts.axes / parts.radii[..., None]).permute(2, 3, 0, 1)[..., None, None]
    centre = parts.centre.permute(2, 0, 1)[..., None, None]
    x, y = x[:, None] - centre[0], y[:, None] - centre[1]
    # In a part's own coordinates a ray is start + t * step, with t = 0 beside the part's centre.
    start = [row[0] * x + row[1] * y for row in into]
    step = [-row[2].where(row[2].abs() > 1e-3, 1e-3) for row in into]
    roundness, taper, constant = parts.quadric.permute(2, 0, 1)[..., None, None]
    a = step[0] ** 2 + step[2] ** 2 + roundness * step[1] ** 2
    slope = roundness * start[1] - taper / 2
    b = start[0] * step[0] + start[2] * step[2] + slope * step[1]
    c = start[0] ** 2 + start[2] ** 2 + (slope - taper / 2) * start[1] - constant
    root = (b * b - a * c).sqrt()  # NaN on a miss, which fails the comparison below
    enter, leave = (-b - root) / a, (root - b) / a
    for origin, pace in zip(start, step, strict=True):
        middle, half = origin / -pace, 1 / pace.abs()
        enter, leave = enter.maximum(middle - half), leave.minimum(middle + half)
    return torch.where((enter < leave) & parts.shown[..., None, None], enter - centre[2], FAR)


def _paints(figures: Figures, nearest: Tensor, local: Tensor) -> Tensor:
    """The number of each pixel's paint."""
    shape, parts = figures.turn.shape[:2], figures.parts
    pictures = torch.arange(len(nearest))[:, None, None]
    which = torch.tensor([part.paint for part in parts])[nearest]
    place = point(local[..., 0].abs(), local[..., 1], local[..., 2])
    for layer in range(max(len(part.decals) for part in parts)):
        decals = [(*part.decals[layer:], _NO_DECAL)[0] for part in parts]
        rows = [_table((*each.x, *each.y, *each.z, each.shown), shape) for each in decals]
        block = torch.stack(rows, dim=1)[pictures, nearest]
        inside = ((place > block[..., 0:6:2]) & (place < block[..., 1:6:2])).all(dim=-1)
        paint = torch.tensor([decal.paint for decal in decals])[nearest]
        which = paint.where(inside & (block[..., 6] > 0), which)
    return which


def _normals(seen: _Parts, local: Tensor) -> Tensor:
    roundness, taper, _ = seen.quadric.unbind(-1)
    curved = point(local[..., 0], roundness * local[..., 1] - taper / 2, local[..., 2])
    flat = local.abs() > 0.999
    gradient = (local * flat).where(flat.any(dim=-1, keepdim=True), curved) / seen.radii
    return normalize((seen.axes * gradient[..., None]).sum(dim=-2), dim=-1).permute(0, 3, 1, 2)


def _lit(colour: Tensor, normals: Tensor) -> Tensor:
    """Under one lamp and the sky, with folds that differ from view to view."""
    count, size = len(colour), (colour.shape[2], colour.shape[3])
    folds = smooth_noise(count, 3, 9, size) + smooth_noise(count, 3, 24, size)
    normals = normalize(normals + folds * uniform(0.05, 0.35, count, 1, 1, 1), dim=1)
    lamp = normalize(normal(0.7, count, 3) + point(0, 0.8, 0.5), dim=1)[..., None, None]
    facing = (normals * lamp).sum(dim=1, keepdim=True).clamp(min=0)
    shade = 1 + uniform(0.15, 0.9, count, 1, 1, 1) * (facing - 0.5)
    shade = shade * (1 + 0.06 * folds[:, :1]) * (0.85 + 0.2 * normals[:, 2:])
    # Black cloth shows its shape by sheen, not by shade.
    return colour * shade + 0.035 * factor(0.6, count, 1, 1, 1) * facing**3
