"""The spotter's loss and training. Two shots of a scene give the templates for its third."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import softplus

from ...backends.hybrid.spotter import BASE, CELLS, CONTEXT, REACH, SIDE
from ..descent import descend
from ..mobilenet import MobileNet
from ..plan import Plan
from ..synthesis.dice import chance, factor, normal
from ..synthesis.material import Material
from ..synthesis.sampling import centres, places, sample
from ..synthesis.world import InventedWorld
from .network import SpotterNetwork
from .scenes import SHARES, SHOTS, SPRITE, Scenes, scenes

PAIRS_A_SCENE = 8  # of the refiner's, which cost about as much
FIRST_ERROR, RECENT_ERROR = 0.06, 0.14  # of the boxes that the template's views are read in
UNCHANGED = 0.25  # the share of templates whose recent view is still the first
SIZE_WEIGHT = 2.0


def train_spotter(material: Material, plan: Plan, checkpoint: Path) -> SpotterNetwork:
    """From a pretrained backbone, on torch's default device."""
    torch.manual_seed(plan.seed)
    network = SpotterNetwork(MobileNet(plan.backbone))
    world = InventedWorld(material, plan.things, SHARES, SPRITE)
    count = max(plan.batch // PAIRS_A_SCENE, 1)
    descend(
        network,
        lambda: _loss(network, scenes(world, count), plan.bfloat16),
        plan.steps,
        checkpoint=checkpoint,
        pretrained=network.backbone,
    )
    return network


def read_views(keys: Tensor, boxes: Tensor) -> Tensor:
    """What `view_of` reads, for several boxes in each window: windows x boxes x cells x KEY."""
    (x, y), box = places((SIDE, SIDE)), boxes.permute(2, 0, 1)[..., None, None]
    x, y = torch.broadcast_tensors(box[0] + REACH * box[2] * x, box[1] + REACH * box[3] * y)  # type: ignore[no-untyped-call]
    return sample(keys.float(), x.flatten(2), y.flatten(2)).permute(0, 2, 3, 1)


def _loss(network: SpotterNetwork, batch: Scenes, half: bool) -> Tensor:
    pixels, boxes, seen = batch
    shots, targets = seen.shape
    with torch.autocast(pixels.device.type, torch.bfloat16, enabled=half or pixels.is_cuda):
        own, keys = network.embed(pixels.contiguous(memory_format=torch.channels_last))
        # The recent view may be of an absent or hidden target, as it may be in tracking.
        first = _earlier(read_views(keys, _misdrawn(boxes, FIRST_ERROR)), 1)
        recent = _earlier(read_views(keys, _misdrawn(boxes, RECENT_ERROR)), 2)
        recent = first.where(chance(UNCHANGED, shots, targets, 1, 1), recent)
        templates = torch.cat((first, recent), dim=2).flatten(0, 1).to(own.dtype)
        own, keys = (each.to(own.dtype).repeat_interleave(targets, dim=0) for each in (own, keys))
        maps = network.match(own, keys, templates).float().flatten(2)
    boxes, present = boxes.flatten(0, 1), ((seen.flatten() - 0.15) / 0.3).clamp(0, 1)
    label, logits = _label(boxes) * present[:, None], maps[:, 0] + BASE
    # A cross-entropy over the cells and "nowhere", whose logit is 0.
    place = softplus(logits.logsumexp(dim=1)) - (label * logits).sum(dim=1)
    size = (maps[:, 1:] - (CONTEXT * boxes[:, 2:, None]).log()).abs().sum(dim=1)
    marked = (_earlier(seen, 1) > 0.6).flatten()  # a user marks only what is in view
    losses = place + SIZE_WEIGHT * (size * label).sum(dim=1)
    return (losses * marked).sum() / marked.sum().clamp(min=1)


def _earlier(values: Tensor, shots: int) -> Tensor:
    """Each shot's row is replaced by that of another shot of its scene."""
    return torch.unflatten(values, 0, (-1, SHOTS)).roll(shots, 1).flatten(0, 1)


def _misdrawn(boxes: Tensor, error: float) -> Tensor:
    centre, half = boxes[..., :2], boxes[..., 2:]
    return torch.cat(
        (centre + half * normal(error, *half.shape), half * factor(error, *half.shape)), dim=-1
    )


def _label(boxes: Tensor) -> Tensor:
    """A Gaussian on each box's centre, of sum 1."""
    at, (x, y, width, height) = centres(2 * CELLS), boxes.T[..., None, None]
    dx, dy = (at - x) / (0.035 + 0.12 * width), (at[:, None] - y) / (0.035 + 0.12 * height)
    return torch.softmax(-0.5 * (dx**2 + dy**2).flatten(1), dim=1)
