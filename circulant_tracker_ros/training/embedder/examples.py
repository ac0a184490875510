"""Batches of crops, with the identity that each shows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ...networks.embedder import CONTEXT, HEIGHT, WIDTH
from ..synthesis.camera import filmed
from ..synthesis.dice import chance, factor, normal, sign, uniform
from ..synthesis.sampling import places
from ..synthesis.sprites import only, over
from ..synthesis.world import VIEWS, InventedWorld, Shares

SHARES = Shares(people=0.68, vehicles=0.06, heaps=0.11, cutouts=0.15)
SPRITE = (96, 48)
CAST = 16  # identities in a scene; they share its camera and its backgrounds
SHOTS = 4  # crops of each identity
SCENE = CAST * SHOTS
_SIZE = (HEIGHT, WIDTH)


@dataclass(frozen=True)
class Hardships:
    relighting: float = 1.4  # scales the change of light between the crops of an identity
    jitter: float = 0.9  # scales the box's errors
    lookalikes: float = 0.5  # the share of scenes in which all have much the same colours
    bystanders: float = 0.5  # the chance of each of two, behind the target
    occluders: float = 0.55  # the chance of something in front


class Batch(NamedTuple):
    pixels: Tensor  # each run of SHOTS shows one identity
    mask: Tensor  # where that identity is seen
    names: Tensor  # equal for the same identity


def batch(world: InventedWorld, scenes: int, hardships: Hardships) -> Batch:
    """The last identity of each scene is a bare place, in which the others are also seen."""
    count = scenes * SCENE
    cast = (world.pick(scenes, 1) + torch.arange(CAST)) % world.count
    cast = world.lookalikes(scenes, CAST).where(chance(hardships.lookalikes, scenes, 1), cast)
    things = cast.repeat_interleave(SHOTS)
    bare = torch.arange(count) % SCENE >= SCENE - SHOTS
    boxes = _jittered(count, hardships.jitter)
    pixels = _backgrounds(world, scenes, bare, boxes)
    for _ in range(2):
        shown = chance(hardships.bystanders, count) & ~bare
        behind = world.layer(_others(cast), _beside(boxes, 0, 1.8), _SIZE)
        pixels = over(only(behind, shown), pixels)
    views = (torch.randint(VIEWS, (scenes * CAST, 1)) + torch.arange(SHOTS)).flatten() % VIEWS
    target = only(world.sprites.take(things, views).layer(boxes, _SIZE), ~bare)
    front = _occluders(world, cast, boxes, target[:, 3:], hardships.occluders)
    pixels = over(front, over(target, pixels))
    softness = 0.5 * factor(0.55, count, 1) * factor(0.25, count, 2)
    names = things.where(~bare, -1 - torch.arange(count) // SCENE)
    mask = target[:, 3:] * (1 - front[:, 3:])
    return Batch(filmed(pixels, scenes, hardships.relighting, softness), mask, names)


def _jittered(count: int, amount: float) -> Tensor:
    """Where the target really is in the crop. Boxes err more across than up and down."""
    amounts = amount * uniform(0.3, 1.4, count, 1)
    shift = amounts * normal(1, count, 2) * torch.linspace(0.22, 0.12, 2)
    growth = normal(0.12, count, 1) + normal(1, count, 2) * torch.linspace(0.16, 0.06, 2)
    return torch.cat((shift, (amounts * growth).exp()), dim=1) / CONTEXT


def _backgrounds(world: InventedWorld, scenes: int, bare: Tensor, boxes: Tensor) -> Tensor:
    """Shot k of every identity is at its scene's place k, so the background only misleads."""
    count = len(bare)
    scene, shot = torch.arange(count) // SCENE, (torch.arange(count) % SHOTS) * ~bare
    index = world.places.pick(scenes, SHOTS, 1, 1)[scene, shot]
    middle = uniform(-0.7, 0.7, scenes, SHOTS, 2, 1, 1)[scene, shot]
    zoom = (0.55 * factor(0.4, scenes, SHOTS, 1, 1))[scene, shot]
    box, (x, y) = boxes.T[..., None, None], places(_SIZE)
    x, y = 0.5 * zoom * (x - box[0]) / box[2], zoom * (y - box[1]) / box[3]
    return world.places.read(index, middle[:, 0] + x, middle[:, 1] + y)


def _others(cast: Tensor) -> Tensor:
    """For each crop, another member of its scene, whom the embedder must not see in it."""
    own = torch.arange(SCENE) // SHOTS
    return cast.gather(1, (own + torch.randint(1, CAST, (len(cast), SCENE))) % CAST).flatten()


def _beside(boxes: Tensor, nearest: float, farthest: float) -> Tensor:
    count = len(boxes)
    shift = torch.stack((sign(count) * uniform(nearest, farthest, count), normal(0.2, count)), 1)
    size = boxes[:, 2:] * factor(0.2, count, 1) * factor(0.1, count, 2)
    return torch.cat((boxes[:, :2] + shift * boxes[:, 2:], size), dim=1)


def _occluders(
    world: InventedWorld, cast: Tensor, boxes: Tensor, target: Tensor, share: float
) -> Tensor:
    """Passers-by, poles and low things. One that hid half of the target would be the subject."""
    count = len(boxes)
    place = _beside(boxes, 0.7, 1.8)
    low, pole = chance(0.25, count), chance(0.15, count)
    place[:, 0] = place[:, 0].where(~(low | pole), normal(0.5, count))
    place[:, 1] += low * uniform(1, 1.7, count)
    place[:, 2] *= torch.where(pole, 0.2, 1 + low * 1.0)
    things = world.pick(count).where(low | pole | chance(0.2, count), _others(cast))
    layer = world.layer(things, place, _SIZE)
    hidden = (layer[:, 3:] * target).sum(dim=(1, 2, 3))
    shown = chance(share, count) & (hidden < 0.45 * target.sum(dim=(1, 2, 3)))
    return only(layer, shown)
