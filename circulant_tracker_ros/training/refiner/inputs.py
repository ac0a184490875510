"""What `RefinerView` and the colour model compute for one crop, for a batch of tensors."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ...backends.hybrid.view import CELLS, REMEMBERED, SIZE
from ...correlation.colour import BINS, LEVELS, colour_bins
from ..synthesis.camera import ycrcb
from ..synthesis.sampling import centres, within


def chroma_levels() -> Tensor:
    """The colour model's level for each 8-bit chroma."""
    ramp = np.zeros((1, 256, 3), np.uint8)
    ramp[0, :, 2] = np.arange(256)
    return torch.as_tensor(colour_bins(ramp)[0].astype(np.int64) % LEVELS)


def viewed(bgr: Tensor, levels: Tensor) -> tuple[Tensor, Tensor]:
    """`RefinerView.pixels` and `RefinerView.bins`."""
    planes = ycrcb(bgr).round()
    luma, chroma = planes[:, :1], planes[:, 1:].clamp(-128, 127)
    deviation, mean = torch.std_mean(luma, dim=(2, 3), keepdim=True)
    pixels = torch.cat(((luma - mean) / (deviation + 6), chroma / (0.2 * deviation + 8)), dim=1)
    cr, cb = levels[chroma.long() + 128].unbind(1)
    return pixels, (luma[:, 0].long() // LEVELS * LEVELS + cr) * LEVELS + cb


def histograms(bins: Tensor, boxes: Tensor) -> Tensor:
    """Count x 2 x BINS: in the middle of each box, and around it."""
    x, y = within(boxes, (SIZE, SIZE))
    radius = torch.maximum(x.abs(), y.abs()).flatten(1)
    weights = torch.stack((radius < 0.75, radius > 1), dim=1).float()
    index = bins.flatten(1)[:, None].expand_as(weights)
    counts = torch.zeros(len(bins), 2, BINS).scatter_add_(2, index, weights)
    return counts / counts.sum(dim=2, keepdim=True).clamp(min=1)


def target_chance(shares: Tensor, bins: Tensor) -> Tensor:
    """For each pixel."""
    unseen = 2e-4
    table = (shares[:, 0] + unseen) / (shares.sum(dim=1) + 3 * unseen)
    return table.gather(1, bins.flatten(1)).view(-1, 1, SIZE, SIZE)


def cell_places(boxes: Tensor) -> Tensor:
    at, box = centres(CELLS)[REMEMBERED], boxes.T[..., None, None]
    x, y = (at - box[0]) / box[2], (at[:, None] - box[1]) / box[3]
    depth = 1 - torch.maximum(x.abs(), y.abs())
    inside, near = (4 * depth + 0.5).clamp(0, 1), (3 * depth + 1.5).clamp(0, 1)
    return torch.stack((2 * inside - 1, x * near, y * near, depth), dim=-1).flatten(1, 2)
