"""Views of targets that nobody annotated: invented things, and parts of plain pictures."""

from __future__ import annotations

import math

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from ...arrays import Array, Pixels
from ...backends.cfnet.crops import exemplar_region
from ...box import Box
from ..synthesis.material import Material
from ..synthesis.world import VIEWS, InventedWorld, Shares
from .warps import Warps

SHARES = Shares(people=0.4, vehicles=0.1, heaps=0.2, cutouts=0.3)
SPRITE = (64, 56)
PATCHES = 0.35  # the share of targets that are a part of a picture
REAL_SCENERY = 0.65  # of the backgrounds; the rest mix several pictures
TURNING = 0.5  # the chance that a thing shows another side in the next view
NEIGHBOURS = 3  # at most


class Invented:
    """It keeps only arrays, so that it can be sent to worker processes."""

    def __init__(self, material: Material, things: int, warps: Warps) -> None:
        world = InventedWorld(material, things, SHARES, SPRITE)
        self._warps, self._people = warps, SHARES.people * world.count
        self._sprites, self._boxes = (
            _arrays(world.sprites.pixels),
            world.sprites.boxes.cpu().numpy(),
        )
        self._photos, self._places = _arrays(material.photos), _arrays(world.scenery)

    def views(self, shifts: Array, random: Generator) -> list[Pixels]:
        """One target among others of its kind, before scenery that moves."""
        thing = int(random.integers(len(self._sprites)))
        aspect = math.exp(random.normal(-0.75 * (thing < self._people), 0.35))
        size = np.array((aspect, 1.0))
        size *= self._warps.exemplar_px / exemplar_region(Box(0, 0, *size)).width
        views = self._scenery(shifts, random.choice((3, 15, 50)), random)
        for _ in range(random.integers(NEIGHBOURS + 1)):
            kin = (thing + int(random.integers(1, 8))) % len(self._sprites)
            angles = random.uniform(0, 2 * math.pi) + random.normal(0, 0.5, len(shifts))
            reach = random.uniform(0.6, 1.3, (len(shifts), 1)) * np.maximum(size, size.mean())
            places = reach * np.c_[np.cos(angles), np.sin(angles)]
            views = self._paste(self._thing(kin, size, places, random), views)
        if random.random() < PATCHES:
            return self._paste(self._patch(size, shifts, random), views)
        return self._paste(self._thing(thing, size, shifts, random), views)

    def _scenery(self, shifts: Array, travel: float, random: Generator) -> list[Pixels]:
        stock = self._photos if random.random() < REAL_SCENERY else self._places
        picture = stock[random.integers(len(stock))]
        zoom = random.uniform(0.3, 0.9) * len(picture) / self._warps.side
        middle = random.uniform(0.25, 0.75, 2) * len(picture)
        moves = shifts + random.normal(0, travel, shifts.shape)
        grids = (self._warps.grid(move, 0.3, random) * zoom + middle for move in moves)
        return [self._warps.sample(picture, grid) for grid in grids]

    def _thing(self, thing: int, size: Array, places: Array, random: Generator) -> list[Pixels]:
        """A layer for each place: BGR times opacity, and opacity."""
        layers, side, amount = [], int(random.integers(VIEWS)), random.uniform(0.3, 1.3)
        half = np.array(SPRITE[::-1]) / 2
        for place in places:
            side = (side + (random.random() < TURNING)) % VIEWS
            centre, reach = self._boxes[thing, side].reshape(2, 2)
            grid = (self._warps.grid(place, amount, random) * 2 * reach / size + centre + 1) * half
            layers.append(self._warps.sample(self._sprites[thing, side], grid, cv2.BORDER_CONSTANT))
        return layers

    def _patch(self, size: Array, shifts: Array, random: Generator) -> list[Pixels]:
        """A part of a photograph, such as a face, with more or less of what is around it."""
        picture = self._photos[random.integers(len(self._photos))]
        zoom = random.uniform(0.3, 1.1) * len(picture) / self._warps.side
        middle = random.normal(0.5, 0.13, 2) * len(picture)
        outline = np.zeros(picture.shape[:2], np.uint8)
        extent = size * zoom * random.choice((1.1, 1.5, 8))
        cv2.ellipse(outline, (middle.tolist(), extent.tolist(), 0), (255,), -1)
        cut = np.dstack((picture * (outline > 0)[..., None], outline))
        amount = random.uniform(0.5, 1.8)
        grids = (self._warps.grid(shift, amount, random) * zoom + middle for shift in shifts)
        return [self._warps.sample(cut, grid, cv2.BORDER_CONSTANT) for grid in grids]

    @staticmethod
    def _paste(layers: list[Pixels], views: list[Pixels]) -> list[Pixels]:
        clear = (cv2.cvtColor(255 - layer[..., 3], cv2.COLOR_GRAY2BGR) for layer in layers)
        return [
            cv2.add(cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), cv2.multiply(view, gap, scale=1 / 255))
            for layer, view, gap in zip(layers, views, clear, strict=True)
        ]


def _arrays(pictures: Tensor) -> Pixels:
    """With the channels last."""
    return torch.movedim(pictures, -3, -1).contiguous().cpu().numpy()
