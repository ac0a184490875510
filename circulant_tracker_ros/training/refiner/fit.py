"""The refiner's loss and training loop."""

from __future__ import annotations

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.utils.data import DataLoader

from ...backends.hybrid.view import KEY, LOG_ERROR, SHARPNESS
from ..descent import descend
from ..synthesis.material import Material
from ..synthesis.world import World
from .examples import Example, Examples
from .invented import SHARES, SPRITE, Invented, Mix
from .network import RefinerNetwork

BATCH = 32


def _iou(a: Tensor, b: Tensor) -> Tensor:
    shared = _area(torch.maximum(a[:, :2], b[:, :2]), torch.minimum(a[:, 2:], b[:, 2:]))
    return shared / (_area(a[:, :2], a[:, 2:]) + _area(b[:, :2], b[:, 2:]) - shared)


def _area(low: Tensor, high: Tensor) -> Tensor:
    width, height = (high - low).relu().unbind(1)
    return width * height  # the gradient of `prod` cannot be recorded in a CUDA graph


def loss_and_iou(
    network: RefinerNetwork, batch: Example | tuple[Tensor, ...], half: bool
) -> tuple[Tensor, Tensor]:
    """The batch's loss, and the mean IoU of its corrected boxes."""
    first, places, pixels, chance, truth, present = map(torch.as_tensor, batch)
    first, pixels = (x.contiguous(memory_format=torch.channels_last) for x in (first, pixels))
    with torch.autocast(pixels.device.type, torch.bfloat16, enabled=half):
        template = network.remember(network.embed(first)[1], places)
        votes, verdict, _ = network(pixels, chance, SHARPNESS * template[..., :KEY].mT, template)
    edges, verdict = votes.sum(dim=2), verdict.float()
    iou, error = _iou(edges, truth) * present, (edges - truth).abs()
    misplaced = 1 - iou + error.sum(dim=1)
    # The negative log-likelihood of the errors under a Laplace distribution of the predicted width.
    log_width = verdict[:, 1:] + LOG_ERROR
    surprise = (error.detach() * torch.exp(-log_width) + log_width).mean(dim=1)
    loss = ((misplaced + 0.1 * surprise) * present).mean()
    loss = loss + 0.7 * binary_cross_entropy_with_logits(verdict[:, 0], iou.detach())
    return loss, iou.detach().sum() / present.sum().clamp(min=1)


def fit(network: RefinerNetwork, examples: Examples, steps: int, half: bool) -> Iterator[float]:
    """Train in place, giving each step's mean IoU."""
    network.train().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = torch.optim.AdamW(
        network.parameters(), 3e-3, (0.9, 0.98), weight_decay=0.05, fused=True
    )
    for step, batch in zip(range(steps), DataLoader(examples, BATCH), strict=False):
        # A short warm-up, a plateau, and a straight fall to zero over the last 60%.
        optimizer.param_groups[0]["lr"] = 3e-3 * min((step + 1) / 200, 1, (1 - step / steps) / 0.6)
        loss, iou = loss_and_iou(network, batch, half)
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimizer.step()
        yield float(iou)


def fit_invented(
    network: RefinerNetwork, material: Material, things: int, batch: int, steps: int
) -> None:
    """Train in place, on torch's default device."""
    examples = Invented(World(material, things, SHARES, SPRITE), Mix())
    half = material.photos.is_cuda
    descend(network, lambda: loss_and_iou(network, examples.batch(batch), half)[0], steps)
