"""A stock of things, each seen several times, and of places to put them in."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d
from tqdm import tqdm

from . import paints
from .cutouts import cutouts
from .dice import chance, factor, normal, sign, uniform
from .material import Material
from .objects import heaps, vehicles
from .people import people
from .rendering import render
from .sampling import Atlas, places
from .sprites import Sprites, over

VIEWS = 6
_PLACE = (160, 160)


class Shares(NamedTuple):
    """Of each kind of thing."""

    people: float
    vehicles: float
    heaps: float
    cutouts: float


class InventedWorld:
    """Rendering costs far more than pasting, so it is done once, ahead of training."""

    def __init__(
        self, material: Material, things: int, shares: Shares, size: tuple[int, int]
    ) -> None:
        self.photos = photos = Atlas(material.photos)
        makers: list[Callable[[int], Sprites]] = [
            lambda count: render(people(count, VIEWS, photos), photos, size),
            lambda count: render(vehicles(count, VIEWS, photos), photos, size),
            lambda count: render(heaps(count, VIEWS, photos), photos, size),
            lambda count: cutouts(count, VIEWS, material.cutouts, photos, size),
        ]
        counts = [max(round(share * things), 1) for share in shares]
        jobs = [
            (make, n) for make, count in zip(makers, counts, strict=True) for n in _chunks(count)
        ]
        made = [make(n) for make, n in tqdm(jobs, "inventing", disable=None)]
        self.sprites = Sprites(*map(torch.cat, zip(*made, strict=True)))
        self.count = sum(counts)  # things of one kind have neighbouring numbers
        self._looks = torch.cat([_looks(sprites) for sprites in made])
        self.scenery = torch.cat([self._scenery(photos, n) for n in _chunks(things // 8 + 1)])
        self.places = Atlas(self.scenery)

    def pick(self, *shape: int) -> Tensor:
        return torch.randint(self.count, shape)

    def lookalikes(self, groups: int, size: int) -> Tensor:
        """Groups x size different things, each group of much the same colours."""
        distances = (self._looks[self.pick(groups), None] - self._looks).norm(dim=2)
        blurred = distances * factor(0.3, groups, self.count)
        return torch.topk(blurred, size, largest=False).indices

    def layer(self, things: Tensor, boxes: Tensor, size: tuple[int, int]) -> Tensor:
        """Any view of each thing, at its box on a clear picture."""
        return self.sprites.take(things, torch.randint(VIEWS, things.shape)).layer(boxes, size)

    def _scenery(self, photos: Atlas, count: int) -> Tensor:
        """A few hundred photographs are soon learnt by heart, so each place mixes several."""
        x, y = places(_PLACE)
        picture = _surface(photos, count)
        busy = uniform(-0.4, 1.3, count, 1, 1)
        for _ in range(10):  # floors, doors, poles and kerbs
            tilt = normal(0.25, count, 1, 1) * chance(0.4, count, 1, 1)
            middle, half = uniform(-1, 1, 2, count, 1, 1), 0.2 * factor(1.4, 2, count, 1, 1)
            inside = ((x + tilt * y - middle[0]).abs() < half[0]) & (
                (y - tilt * x - middle[1]).abs() < half[1]
            )
            inside &= torch.rand(count, 1, 1) < busy
            picture = _surface(photos, count).where(inside[:, None], picture)
        for _ in range(3):
            boxes = torch.cat((uniform(-1, 1, count, 2), 0.15 * factor(0.5, count, 2)), dim=1)
            shown = torch.rand(count, 1, 1) < busy / 2
            picture = over(self.layer(self.pick(count), boxes, _PLACE) * shown[:, None], picture)
        return (255 * picture.clamp(0, 1)).byte()


def _looks(sprites: Sprites) -> Tensor:
    """Each thing's mean colour in three bands, from top to bottom."""
    sums = adaptive_avg_pool2d(sprites.pixels.float().mean(dim=1), (3, 1))
    return (sums[:, :3] / (sums[:, 3:] + 1)).sqrt().flatten(1)


def _chunks(count: int) -> list[int]:
    """How many to make at once. A GPU wants 256, whose rays take gigabytes."""
    most = 256 if torch.empty(0).is_cuda else 4
    return [min(most, count - done) for done in range(0, count, most)]


def _surface(photos: Atlas, count: int) -> Tensor:
    """Part of a photograph, often recoloured, and sometimes faded to a nearly plain wall."""
    x, y = places(_PLACE)
    zoom, middle = 1.0 * factor(0.55, 2, count, 1, 1), uniform(-0.6, 0.6, 2, count, 1, 1)
    x, y = middle[0] + zoom[0] * sign(count, 1, 1) * x, middle[1] + zoom[1] * y
    photo = photos.read(photos.pick(count, 1, 1), x, y)
    photo = photo.mean(dim=1, keepdim=True).lerp(photo, uniform(0.2, 1.4, count, 1, 1, 1))
    detail = (photo - photo.mean(dim=(2, 3), keepdim=True)) * uniform(0.1, 1.7, count, 1, 1, 1)
    recoloured = paints.colours(paints.ANY, count)[..., None, None] + detail
    return recoloured.where(chance(0.5, count, 1, 1, 1), photo)
