"""The embedder's loss and training."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ..descent import descend
from ..plan import Plan
from ..synthesis.material import Material
from ..synthesis.world import InventedWorld
from .examples import CAST, SHARES, SPRITE, Batch, Hardships, batch
from .network import MASK, EmbedderNetwork

TEMPERATURE = 0.06  # at 0.13 a ridge classifier on the vectors does clearly worse
MASK_WEIGHT = 2.0
LONGER = 1.5  # than the refiner's training


def train_embedder(material: Material, plan: Plan, checkpoint: Path) -> EmbedderNetwork:
    """From random weights, on torch's default device."""
    torch.manual_seed(plan.seed)
    network = EmbedderNetwork()
    world, scenes = InventedWorld(material, plan.things, SHARES, SPRITE), max(plan.batch // CAST, 1)
    descend(
        network,
        lambda: _loss(network, batch(world, scenes, Hardships()), plan.bfloat16),
        round(LONGER * plan.steps),
        checkpoint=checkpoint,
    )
    return network


def contrastive_loss(vectors: Tensor, names: Tensor) -> Tensor:
    """Each pair of one identity against all of the first one's negatives (InfoNCE)."""
    vectors = functional.normalize(vectors.float(), dim=1)
    logits = vectors @ vectors.T / TEMPERATURE
    same = names[:, None] == names
    rivals = logits.masked_fill(same, -torch.inf).logsumexp(dim=1, keepdim=True)
    pairs = same & ~torch.eye(len(names), dtype=torch.bool)
    return (functional.softplus(rivals - logits) * pairs).sum() / pairs.sum()


def _loss(network: EmbedderNetwork, examples: Batch, half: bool) -> Tensor:
    pixels = examples.pixels.contiguous(memory_format=torch.channels_last)
    with torch.autocast(pixels.device.type, torch.bfloat16, enabled=half or pixels.is_cuda):
        vectors, logits = network.with_mask(pixels)
    mask = functional.adaptive_avg_pool2d(examples.mask, MASK)
    mask_loss = functional.binary_cross_entropy_with_logits(logits.float(), mask)
    return contrastive_loss(vectors, examples.names) + MASK_WEIGHT * mask_loss
