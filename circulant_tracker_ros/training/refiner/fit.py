"""The refiner's loss and training loop."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...backends.hybrid.refiner import SHIPPED
from ...backends.hybrid.view import KEY, LOG_ERROR, SHARPNESS
from ...evaluation.sequences import Sequence
from ..descent import descend
from ..plan import Plan
from ..synthesis.material import Material
from ..synthesis.world import InventedWorld
from ..unfolding import load_folded
from .examples import SHARES, SPRITE, Examples, Mix, Pairs
from .network import RefinerNetwork
from .recorded import Recorded

ADAPTING = 0.1  # of the learning rates, from the shipped weights
TYPICAL = 512  # pairs, from which the batch norms are restored


def train_refiner(
    sequences: list[Sequence], material: Material, plan: Plan, checkpoint: Path | None = None
) -> RefinerNetwork:
    """On torch's default device."""
    torch.manual_seed(plan.seed)
    network, world = RefinerNetwork(), InventedWorld(material, plan.things, SHARES, SPRITE)
    recorded = Recorded(sequences) if plan.footage_share else None
    examples = Examples(world, recorded, Mix(recorded=plan.footage_share))
    if not plan.afresh:
        typical = examples.batch(TYPICAL)
        load_folded(network, SHIPPED, lambda: _loss(network, typical, half=False))
    pace = 1 if plan.afresh else ADAPTING
    descend(
        network,
        lambda: _loss(network, examples.batch(plan.batch), plan.bfloat16),
        plan.steps,
        pace,
        checkpoint,
    )
    return network


def _iou(a: Tensor, b: Tensor) -> Tensor:
    shared = _area(torch.maximum(a[:, :2], b[:, :2]), torch.minimum(a[:, 2:], b[:, 2:]))
    return shared / (_area(a[:, :2], a[:, 2:]) + _area(b[:, :2], b[:, 2:]) - shared)


def _area(low: Tensor, high: Tensor) -> Tensor:
    width, height = (high - low).relu().unbind(1)
    return width * height  # the gradient of `prod` cannot be recorded in a CUDA graph


def _loss(network: RefinerNetwork, batch: Pairs, half: bool) -> Tensor:
    first, places, pixels, chance, truth, present = batch
    first, pixels = (x.contiguous(memory_format=torch.channels_last) for x in (first, pixels))
    with torch.autocast(pixels.device.type, torch.bfloat16, enabled=half or pixels.is_cuda):
        template = network.remember(network.embed(first)[1], places)
        votes, verdict, _ = network(pixels, chance, SHARPNESS * template[..., :KEY].mT, template)
    edges, verdict = votes.sum(dim=2), verdict.float()
    iou, error = _iou(edges, truth) * present, (edges - truth).abs()
    misplaced = 1 - iou + error.sum(dim=1)
    # The negative log-likelihood of the errors under a Laplace distribution of the predicted width.
    log_width = verdict[:, 1:] + LOG_ERROR
    surprise = (error.detach() * torch.exp(-log_width) + log_width).mean(dim=1)
    loss: Tensor = ((misplaced + 0.1 * surprise) * present).mean()
    return loss + 0.7 * binary_cross_entropy_with_logits(verdict[:, 0], iou.detach())
