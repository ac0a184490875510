"""The spotter's examples: a few things and their scenery, each seen in three windows."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from ...backends.hybrid.spotter import CONTEXT, SIZE
from ..synthesis.camera import blurred, filmed
from ..synthesis.dice import chance, factor, normal, smooth_noise, uniform
from ..synthesis.sampling import Atlas, sample, within
from ..synthesis.sprites import only, over
from ..synthesis.world import VIEWS, InventedWorld, Shares

SHARES = Shares(people=0.36, vehicles=0.1, heaps=0.22, cutouts=0.32)
SPRITE = (56, 48)
SHOTS = 3  # of a scene
THINGS = 4  # in it; a region of its scenery is one more target
_SIZE = SIZE, SIZE
_COARSE = 4  # px in a cell, where it is counted what is hidden


class Scenes(NamedTuple):
    """Each field begins with scenes x SHOTS, as one dimension."""

    pixels: Tensor
    boxes: Tensor  # x targets x 4
    seen: Tensor  # x targets: the share of each that is in view


def scenes(world: InventedWorld, count: int) -> Scenes:
    shots = count * SHOTS
    box = _places(factor(0.35, count), 0.1)
    pixels, there = _scenery(world, box)
    boxes, covers, shown = [box], [], [there]
    first = world.pick(count)
    for _ in range(THINGS):
        kin = (first + torch.randint(12, (count,))) % world.count  # now and then a twin
        things = kin.where(chance(0.7, count), world.pick(count))
        upright = things < SHARES.people * world.count
        box = _places(factor(0.4, count) * torch.where(upright & chance(0.7, count), 0.45, 1), 0.2)
        layer, box = _thing(world, things, box, pixels)
        there = _each_shot(chance(0.8, count)) & chance(0.88, shots)
        pixels = over(layer := only(layer, there), pixels)
        boxes.append(box)
        covers.append(avg_pool2d(layer[:, 3:], _COARSE)[:, 0])
        shown.append(there)
    softness = _each_shot(0.42 * factor(0.5, count, 1)) * factor(0.3, shots, 1)
    softness = softness + chance(0.08, shots, 2) * uniform(0, 2.5, shots, 2)
    seen = _uncovered(boxes, covers) * torch.stack(shown, dim=1)
    return Scenes(filmed(pixels, count, 1.4, softness), torch.stack(boxes, dim=1), seen)


def _each_shot(values: Tensor) -> Tensor:
    return values.repeat_interleave(SHOTS, dim=0)


def _places(aspect: Tensor, reshaping: float) -> Tensor:
    """A target's box in each shot. It stays near one place, or jumps about."""
    count, shots = len(aspect), len(aspect) * SHOTS
    near = _each_shot(uniform(-0.7, 0.7, count, 2)) + normal(0.2, shots, 2)
    centre = near.clamp(-0.85, 0.85).where(
        _each_shot(chance(0.4, count, 1)), uniform(-0.8, 0.8, shots, 2)
    )
    stretch = (_each_shot(aspect) * factor(reshaping, shots)).sqrt()
    half = torch.stack((stretch, 1 / stretch), dim=1) * factor(0.22, shots, 1) / CONTEXT
    return torch.cat((centre, half), dim=1)


def _turned(boxes: Tensor, tumbling: float) -> tuple[Tensor, Tensor, Tensor]:
    """Each pixel's place in a box that is turned and bent, and the upright box around that."""
    shots = len(boxes)
    spread = torch.where(_each_shot(chance(tumbling, shots // SHOTS)), 1.2, 0.1)
    angle = spread * normal(1, shots)
    cos, sin, (width, height) = angle.cos(), angle.sin(), boxes[:, 2:].T
    around = torch.hypot(width * cos, height * sin), torch.hypot(width * sin, height * cos)
    x, y = within(torch.cat((boxes[:, :2], torch.ones(shots, 2)), dim=1), _SIZE)
    cos, sin, width, height = (each[:, None, None] for each in (cos, sin, width, height))
    bend = smooth_noise(shots, 2, 12, _SIZE) * uniform(0, 0.12, shots, 1, 1, 1)
    x, y = (cos * x + sin * y) / width + bend[:, 0], (cos * y - sin * x) / height + bend[:, 1]
    return x, y, torch.cat((boxes[:, :2], torch.stack(around, dim=1)), dim=1)


def _scenery(world: InventedWorld, boxes: Tensor) -> tuple[Tensor, Tensor]:
    """It moves with the boxes. Also says which shots show the scene's own place."""
    shots, count = len(boxes), len(boxes) // SHOTS
    x, y, _ = _turned(boxes, 0.05)
    shape = boxes[::SHOTS, 2:] * 1.15 * factor(0.4, count, 1)
    zoom = _each_shot(shape).T[..., None, None]
    middle = _each_shot(normal(0.3, count, 2)).T[..., None, None]
    x, y, own = middle[0] + zoom[0] * x, middle[1] + zoom[1] * y, chance(0.8, shots)

    def read(stock: Atlas, fineness: Tensor | float = 1.0) -> Tensor:
        index = _each_shot(stock.pick(count)).where(own, stock.pick(shots))
        return stock.read(index[:, None, None], fineness * x, fineness * y)

    mixed = _each_shot(chance(0.55, count, 1, 1, 1))
    # Leaves, crowds and streets are busier than most of the pictures.
    clutter = read(world.photos, _each_shot(uniform(1.5, 4, count, 1, 1)))
    clutter = clutter - clutter.mean(dim=(2, 3), keepdim=True)
    clutter = clutter * _each_shot(uniform(-0.9, 1, count, 1, 1, 1).clamp(min=0))
    return read(world.places).where(mixed, read(world.photos)) + clutter, own


def _thing(
    world: InventedWorld, things: Tensor, boxes: Tensor, behind: Tensor
) -> tuple[Tensor, Tensor]:
    """A layer for each shot, and the boxes that a user might draw around them."""
    shots, count = len(boxes), len(things)
    view = _each_shot(torch.randint(VIEWS, (count,)))
    view = view.where(chance(0.25, shots), torch.randint(VIEWS, (shots,)))
    pixels, own = world.sprites.take(_each_shot(things), view)
    pixels = blurred(pixels / 255, 0.3 + chance(0.1, shots, 2) * uniform(0, 5, shots, 2))
    # Real targets share their light, and often their colours, with the background.
    sums = torch.unflatten(pixels.sum(dim=(2, 3)), 0, (count, SHOTS)).sum(dim=1)
    towards = behind[::SHOTS].mean(dim=(2, 3)) - sums[:, :3] / (sums[:, 3:] + 1)
    tint = _each_shot(uniform(-0.5, 1, count, 1).clamp(min=0) * towards)[..., None, None]
    light = normal(0.3, shots, 1, 1, 1) + normal(0.06, shots, 3, 1, 1)
    light = (light + 0.2 * smooth_noise(shots, 1, 3, SPRITE)) * chance(0.3, shots, 1, 1, 1)
    pixels[:, :3] = (pixels[:, :3] + tint * pixels[:, 3:]) * light.exp()
    x, y, boxes = _turned(boxes, 0.15)
    own, mirror = own.T[..., None, None], 1 - 2.0 * chance(0.12, shots, 1, 1)
    layer = sample(pixels, own[0] + mirror * x * own[2], own[1] + y * own[3])
    slack = _each_shot((normal(0.08, count, 2) + normal(0.08, count, 1) + 0.04).exp())
    return layer, torch.cat((boxes[:, :2], boxes[:, 2:] * slack), dim=1)


def _uncovered(boxes: list[Tensor], covers: list[Tensor]) -> Tensor:
    """For each target, the share that the later things leave in view. The first is the scenery."""
    clear, shares = torch.ones_like(covers[0]), []
    for box, cover in reversed(list(zip(boxes, [clear, *covers], strict=True))):
        x, y = within(box, (SIZE // _COARSE,) * 2)
        body = cover * ((x.abs() < 1) & (y.abs() < 1))
        shares.append((body * clear).sum(dim=(1, 2)) / (body.sum(dim=(1, 2)) + 0.1))
        clear = clear * (1 - cover)
    return torch.stack(shares[::-1], dim=1)
