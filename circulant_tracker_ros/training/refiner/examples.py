"""The refiner's examples: pairs of crops, made in batches on the device."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ...backends.hybrid.view import CONTEXT, SIZE
from ..synthesis.camera import filmed
from ..synthesis.dice import chance, factor, normal, sign, smooth_noise, uniform
from ..synthesis.sampling import within
from ..synthesis.sprites import only, over
from ..synthesis.world import VIEWS, InventedWorld, Shares
from . import inputs
from .recorded import Recorded

SHARES = Shares(people=0.42, vehicles=0.08, heaps=0.25, cutouts=0.25)
SPRITE = (56, 48)
_SIZE = (SIZE, SIZE)


class Pairs(NamedTuple):
    first: Tensor  # the template's pixels
    places: Tensor
    pixels: Tensor
    chance: Tensor
    edges: Tensor  # the truth, as shares of the crop
    present: Tensor


@dataclass(frozen=True)
class Mix:
    """Shares of the examples."""

    recorded: float = 0.0  # the target is one of the footage's, and not invented
    patches: float = 0.22  # the target is a region of the scenery, with no outline of its own
    absent: float = 0.16
    replaced: float = 0.55  # of those, with another thing of its kind in its place
    recoloured: float = 0.25  # the target's light changes, and the background's does not
    unturned: float = 0.25  # the same view in both crops
    relighting: float = 1.2


class Examples:
    def __init__(self, world: InventedWorld, recorded: Recorded | None, mix: Mix) -> None:
        self._world, self._recorded, self._mix = world, recorded, mix
        self._levels = inputs.chroma_levels()

    def batch(self, count: int) -> Pairs:
        first_box = _misplaced(torch.full((count, 1), 0.03), 1)
        box = _misplaced(torch.where(chance(0.55, count, 1), 0.08, 0.22), 1.2)
        first, later, present = self._staged(first_box, box)
        crops = torch.stack((first, later), dim=1).flatten(0, 1)
        softness = (0.45 * factor(0.45, count, 1)).repeat_interleave(2, dim=0)
        shaken = chance(0.07, 2 * count, 2) * uniform(0, 2, 2 * count, 2)
        softness = softness * factor(0.3, 2 * count, 1) + shaken
        crops = filmed(crops, count, self._mix.relighting, softness)
        pixels, bins = inputs.viewed(crops, self._levels)
        shares = inputs.histograms(bins[::2], first_box)
        # The colour model has adapted, on boxes that were off as this one is.
        past = box.lerp(first_box, torch.rand(count, 1).sqrt().where(present[:, None], 1))
        adapted = chance(0.7, count, 1, 1) * uniform(0, 0.6, count, 1, 1)
        shares = shares.lerp(inputs.histograms(bins[1::2], past), adapted)
        edges = torch.cat((box[:, :2] - box[:, 2:], box[:, :2] + box[:, 2:]), dim=1) / 2 + 0.5
        colours = inputs.target_chance(shares, bins[1::2])
        places = inputs.cell_places(first_box)
        return Pairs(pixels[::2], places, pixels[1::2], colours, edges, present)

    def _staged(self, first_box: Tensor, box: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Both crops, and whether the second still shows the target."""
        world, mix, count = self._world, self._mix, len(box)
        patch, absent = chance(mix.patches, count), chance(mix.absent, count)
        replaced = absent & chance(mix.replaced, count)
        first, later = self._backgrounds(first_box, box, patch, patch & ~absent)
        things = world.pick(count)
        before, after = self._targets(things, replaced, first_box, box, first)
        first = over(self._neighbours(things, first_box, 0.3, 0.6), first)
        first = over(only(before, ~patch), first)
        for nearest in (0.25, 0.6):
            later = over(self._neighbours(things, box, 0.25, nearest), later)
        later = over(only(after, replaced | ~(patch | absent)), later)
        if self._recorded:
            real = chance(mix.recorded, count, 1, 1, 1)
            pair = self._recorded.pairs(first_box, box, absent, replaced)
            first, later = pair[0].where(real, first), pair[1].where(real, later)
        front = self._occluders(things, box)
        hidden = (front[:, 3] * after[:, 3]).sum(dim=(1, 2)) / (after[:, 3].sum(dim=(1, 2)) + 1)
        return first, over(front, later), ~absent & (hidden < 0.7)

    def _backgrounds(
        self, first_box: Tensor, box: Tensor, patch: Tensor, attached: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Where it is `attached`, the scenery moves, turns and bends with the box."""
        scenery, count = self._world.places, len(box)
        index, middle = scenery.pick(count, 1, 1), uniform(-0.6, 0.6, 2, count, 1, 1)
        zoom = 0.25 * factor(0.35, count, 1, 1) * factor(0.3, 2, count, 1, 1)
        x, y = within(first_box, _SIZE)
        first = scenery.read(index, middle[0] + zoom[0] * x, middle[1] + zoom[1] * y)
        change = uniform(0, 1, count, 1, 1)
        angle = change * normal(0.2, count, 1, 1)
        bend = 0.09 * change * smooth_noise(count, 2, 5, _SIZE).transpose(0, 1)
        x, y = within(box, _SIZE)
        x, y = x - angle * y + bend[0], y + angle * x + bend[1]
        # Scenery that stays put behind a target that moves must not hold the box back.
        drift = normal(1, 2, count, 1, 1) * factor(0.8, count, 1, 1) + 3 * patch[:, None, None]
        drift = drift * ~attached[:, None, None]
        x, y = middle[0] + zoom[0] * (x + drift[0]), middle[1] + zoom[1] * (y + drift[1])
        index = index.where(
            attached[:, None, None] | chance(0.65, count, 1, 1), scenery.pick(count, 1, 1)
        )
        return first, scenery.read(index, x, y)

    def _targets(
        self, things: Tensor, replaced: Tensor, first_box: Tensor, box: Tensor, scene: Tensor
    ) -> tuple[Tensor, Tensor]:
        """A layer for each crop."""
        sprites, mix, count = self._world.sprites, self._mix, len(things)
        view = torch.randint(VIEWS, (count,))
        turned = (view + torch.randint(1, VIEWS, (count,)) * ~chance(mix.unturned, count)) % VIEWS
        # Users draw tightly or loosely, and the box should stay as they drew.
        slack = chance(0.6, count, 1) * torch.where(chance(0.5, count, 1), 0.04, 0.11)
        shift = slack * normal(1, count, 2)
        growth = (slack * (normal(1, count, 2) + normal(0.9, count, 1) + 0.5)).exp()
        first_box, box = (_moved(each, shift, growth) for each in (first_box, box))
        box[:, 2] *= 1 - 2.0 * chance(0.06, count)
        before = sprites.take(things, view).layer(first_box, _SIZE)
        after = sprites.take(things.where(~replaced, self._kin(things)), turned).layer(box, _SIZE)
        # Real targets share their light, and often their colours, with the background.
        blend = (uniform(-0.5, 1, count, 1, 1, 1)).clamp(min=0)
        tint = blend * (scene.mean(dim=(2, 3), keepdim=True) - _mean_colour(before))
        light = normal(0.3, count, 1, 1, 1) + normal(0.07, count, 3, 1, 1)
        light = light + 0.2 * smooth_noise(count, 1, 6, _SIZE)
        after[:, :3] *= (light * chance(mix.recoloured, count, 1, 1, 1)).exp()
        for layer in before, after:
            layer[:, :3] += tint * layer[:, 3:]
        return before, after

    def _kin(self, things: Tensor) -> Tensor:
        return (things + torch.randint_like(things, 1, 8)) % self._world.count

    def _neighbours(self, things: Tensor, boxes: Tensor, share: float, nearest: float) -> Tensor:
        """Others of the target's kind, and farther off its twins."""
        count = len(things)
        twin = chance(0.25, count)
        place = _beside(boxes, (nearest + 0.4 * twin)[:, None] + uniform(0, 0.8, count, 1))
        layer = self._world.layer(things.where(twin, self._kin(things)), place, _SIZE)
        return only(layer, chance(share, count))

    def _occluders(self, things: Tensor, boxes: Tensor) -> Tensor:
        count = len(things)
        crossing = chance(0.5, count)
        place = _beside(boxes, uniform(0.1, 1, count, 1))
        place[:, 2:] *= factor(0.6, count, 2).where(~crossing[:, None], 1.08)
        others = self._kin(things).where(crossing, self._world.pick(count))
        return only(self._world.layer(others, place, _SIZE), chance(0.28, count))


def _misplaced(error: Tensor, stretch: float) -> Tensor:
    """Where the target really is in the crop."""
    count = len(error)
    shift = (error * normal(1, count, 2)).clamp(-0.55, 0.55)
    growth = (stretch * error * (normal(0.7, count, 2) + normal(0.7, count, 1))).clamp(-0.6, 0.6)
    return torch.cat((2 * shift, growth.exp()), dim=1) / CONTEXT


def _moved(boxes: Tensor, shift: Tensor, growth: Tensor) -> Tensor:
    return torch.cat((boxes[:, :2] + shift * boxes[:, 2:], boxes[:, 2:] * growth), dim=1)


def _beside(boxes: Tensor, distance: Tensor) -> Tensor:
    """`distance` boxes away, mostly sideways."""
    count = len(boxes)
    direction = torch.stack((sign(count), normal(0.35, count)), dim=1)
    direction = direction.where(chance(0.75, count, 1), direction.flip(1))
    return _moved(boxes, 2 * distance * direction, factor(0.15, count, 1) * factor(0.08, count, 2))


def _mean_colour(layer: Tensor) -> Tensor:
    sums = layer.sum(dim=(2, 3), keepdim=True)
    return sums[:, :3] / (sums[:, 3:] + 1)
