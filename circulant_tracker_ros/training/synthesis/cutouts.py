"""Flat things: outlines filled with their own drawing or with a photograph, turned and bent."""

from __future__ import annotations

import torch
from torch import Tensor

from .dice import chance, factor, normal, smooth_noise, uniform
from .sampling import Atlas, places, sample
from .sprites import Sprites

_FACE = (64, 64)


def cutouts(
    count: int, views: int, drawings: Tensor, photos: Atlas, size: tuple[int, int]
) -> Sprites:
    faces = _faces(count, drawings, photos).repeat_interleave(views, dim=0)
    change = uniform(0.1, 1, count, 1, 1).repeat_interleave(views, dim=0)
    total = count * views
    angle = change * normal(0.35, total, 1, 1)
    cos, sin, shear = angle.cos(), angle.sin(), change * normal(0.12, total, 1, 1)
    x, y = (1.2 * (cos.abs() + sin.abs()) * each for each in places(size))
    bend = 0.11 * change[:, None] * smooth_noise(total, 2, 4, size)
    x, y = cos * x + (shear - sin) * y + bend[:, 0], sin * x + cos * y + bend[:, 1]
    seen = sample(faces, x, y)
    opacity = seen[:, 3:] * (torch.maximum(x.abs(), y.abs()) < 1)[:, None]
    opacity = torch.nn.functional.pad(opacity[..., 1:-1, 1:-1], (1, 1, 1, 1))
    light = 1 + 0.13 * change[:, None] * smooth_noise(total, 1, 3, size)
    sprites = Sprites.of(seen[:, :3] * light, opacity, opacity[:, 0] > 0.5)
    return Sprites(*(torch.unflatten(field, 0, (count, views)) for field in sprites))


def _faces(count: int, drawings: Tensor, photos: Atlas) -> Tensor:
    """Each thing as it is seen from straight ahead: BGR and opacity."""
    drawing = drawings[torch.randint(len(drawings), (count,))] / 255
    x, y = places(_FACE)
    zoom, middle = 0.35 * factor(0.45, count, 1, 1), normal(0.25, 2, count, 1, 1)
    photo = photos.read(photos.pick(count, 1, 1), middle[0] + zoom * x, middle[1] + zoom * y)
    # Drawings are gaudier and flatter than real things.
    grey = drawing[:, :3].mean(dim=1, keepdim=True)
    drawn = grey.lerp(drawing[:, :3], uniform(0.2, 1, count, 1, 1, 1)) * 0.8 + 0.08
    drawn = drawn * (0.55 + 0.8 * photo.mean(dim=1, keepdim=True))
    power = uniform(1.8, 5, count, 1, 1)
    radius = (x.abs() ** power + y.abs() ** power)[:, None] ** (1 / power[:, None])
    blob = (20 * (0.9 - radius + 0.08 * smooth_noise(count, 1, 5, _FACE))).clamp(0, 1)
    rounded = chance(0.4, count, 1, 1, 1)
    colour = photo.where(rounded | chance(0.4, count, 1, 1, 1), drawn)
    return torch.cat((colour, blob.where(rounded, drawing[:, 3:])), dim=1)
