"""The targets of annotated footage, as pairs of crops from one track."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from ...arrays import Pixels
from ...backends.hybrid.view import SIZE
from ...box import Box
from ...evaluation.sequences import Sequence
from ...media.frame import ArrayFrame
from ..synthesis.dice import chance, factor, normal, sign, uniform
from ..synthesis.sampling import sample, within
from ..thinning import usable_frames

SIDE, CONTEXT = 128, 4.0  # a shot's side, in pixels and in boxes
MOST_SHOTS = 150, 20_000  # of a track, and of all: 1 GB


class Recorded:
    def __init__(self, sequences: list[Sequence]) -> None:
        most = max(min(MOST_SHOTS[0], MOST_SHOTS[1] // len(sequences)), 2)
        tracks = [_shots(each, most) for each in tqdm(sequences, "footage", disable=None)]
        if not (tracks := [track for track in tracks if len(track) > 1]):
            raise ValueError("no sequence has boxes in two frames")
        shots = np.stack([shot for track in tracks for shot in track])
        self._shots = torch.as_tensor(shots).permute(0, 3, 1, 2)
        self._lengths = torch.tensor([len(track) for track in tracks])
        self._starts = self._lengths.cumsum(0) - self._lengths

    def pairs(
        self, first_box: Tensor, box: Tensor, absent: Tensor, replaced: Tensor
    ) -> tuple[Tensor, Tensor]:
        """An `absent` target is beside the second crop's box, or `replaced` by another track's."""
        count, tracks = len(box), len(self._lengths)
        track, when = torch.randint(tracks, (count,)), torch.rand(count)
        later = ((when + normal(0.2, count) * factor(1.2, count) - 1) % 2 - 1).abs()
        swapped = replaced & (tracks > 1)
        other = (track + swapped * torch.randint(1, max(tracks, 2), (count,))) % tracks
        aside = torch.stack((sign(count) * uniform(2.2, 3, count), normal(0.8, count)), dim=1)
        aside = aside.where(chance(0.5, count, 1), aside.flip(1)) * (absent & ~swapped)[:, None]
        mirror = sign(count, 1, 1)
        turned = mirror.where(chance(0.9, count, 1, 1), -mirror)
        return (
            self._crop(track, when, first_box, 0 * aside, mirror),
            self._crop(other, later, box, aside, turned),
        )

    def _crop(
        self, track: Tensor, when: Tensor, box: Tensor, aside: Tensor, mirror: Tensor
    ) -> Tensor:
        shots = self._shots[
            self._starts[track] + (when * (self._lengths[track] - 1)).round().long()
        ]
        (x, y), (dx, dy) = within(box, (SIZE, SIZE)), aside.T[..., None, None]
        return sample(shots / 255, (mirror * x + dx) / CONTEXT, (y + dy) / CONTEXT)


def _shots(sequence: Sequence, most: int) -> list[Pixels]:
    wanted = set(usable_frames(sequence, most))
    return [
        ArrayFrame(image).crop(Box(*sequence.boxes[index].tolist()).scaled(CONTEXT), (SIDE, SIDE))
        for index, image in enumerate(sequence.frames())
        if index in wanted
    ]
