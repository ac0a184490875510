"""Random tensors."""

from __future__ import annotations

import torch
from torch import Tensor


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def normal(deviation: float, *shape: int) -> Tensor:
    return torch.empty(shape).normal_(0, deviation)


def factor(deviation: float, *shape: int) -> Tensor:
    """Log-normal, around 1."""
    return normal(deviation, *shape).exp()


def chance(probability: float, *shape: int) -> Tensor:
    return torch.rand(shape) < probability


def sign(*shape: int) -> Tensor:
    return chance(0.5, *shape) * 2.0 - 1


def smooth_noise(count: int, channels: int, cells: int, size: tuple[int, int]) -> Tensor:
    """Fields of `size` (rows, columns) with about `cells` bumps along each side."""
    coarse = torch.randn(count, channels, cells, cells)
    return torch.nn.functional.interpolate(coarse, size, mode="bilinear", align_corners=True)
