"""Scenes that are made once, since making one costs as much as learning from it."""

from __future__ import annotations

import torch
from tqdm import tqdm

from ..synthesis.dice import chance, sign
from ..synthesis.world import InventedWorld, chunks
from .scenes import SHOTS, Scenes, each_shot, scenes

SWAPPED = 0.3  # the share of scenes whose colours are swapped


class Stock:
    def __init__(self, made: Scenes) -> None:
        self._scenes = made

    @classmethod
    def of(cls, world: InventedWorld, count: int) -> Stock:
        counts = tqdm(chunks(count), "staging", disable=None)
        return cls(Scenes(*map(torch.cat, zip(*(scenes(world, n) for n in counts), strict=True))))

    def draw(self, count: int) -> Scenes:
        """Some are mirrored, and some have their colours swapped."""
        first = SHOTS * torch.randint(len(self._scenes.seen) // SHOTS, (count, 1))
        shots = (first + torch.arange(SHOTS)).flatten()
        order = torch.rand(count, 3).argsort().where(chance(SWAPPED, count, 1), torch.arange(3))
        pixels = self._scenes.pixels[shots[:, None], each_shot(order)]
        boxes, seen, change = (field[shots] for field in self._scenes[1:])
        mirror = each_shot(sign(count, 1))
        boxes[..., 0] *= mirror
        pixels = pixels.where(mirror[..., None, None] > 0, pixels.flip(3))
        return Scenes(pixels, boxes, seen, change)
