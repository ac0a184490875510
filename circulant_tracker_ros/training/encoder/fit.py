"""The encoder's loss and training loop."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from ..descent import descend
from ..mobilenet import MobileNet
from ..plan import Plan
from ..synthesis.dice import factor, normal
from ..synthesis.material import Material
from ..synthesis.world import InventedWorld
from .filters import Filters
from .network import COARSE, EncoderNetwork
from .scenes import SHARES, SHOTS, SPRITE, Scenes
from .stock import Stock

PAIRS_A_SCENE = 8  # of the refiner's, which cost about as much
SCENES_A_THING, MOST_SCENES = 5, 60_000  # a scene takes 150 kB
TARGETS = 3  # of a window: those that are best seen
GAIN = 55.0  # from a response to a logit. If it is learnt, the features fade and track worse
IMITATION = 0.5  # the weight of the teacher's features in the loss


def train_encoder(material: Material, plan: Plan, checkpoint: Path) -> EncoderNetwork:
    """From random weights, on torch's default device."""
    torch.manual_seed(plan.seed)
    count = max(plan.batch // PAIRS_A_SCENE, 1)
    stock = Stock.of(
        InventedWorld(material, plan.things, SHARES, SPRITE),
        min(SCENES_A_THING * plan.things, MOST_SCENES, count * plan.steps),
    )
    teacher = MobileNet(plan.backbone).requires_grad_(False).to(memory_format=torch.channels_last)
    pupil = Pupil(teacher.channels)
    descend(
        pupil,
        lambda: pupil.loss(stock.draw(count), teacher, plan.bfloat16),
        plan.steps,
        checkpoint=checkpoint,
    )
    return pupil.network


class Pupil(nn.Module):
    """The network, and the weights that only its training needs.

    A filter that is learnt from one shot has to find its target in the others. The coarsest map
    also has to predict a pretrained teacher's, which brings in what invented scenes cannot show.
    """

    def __init__(self, taught: int) -> None:
        super().__init__()
        self.network, self.imitation = EncoderNetwork(), nn.Conv2d(COARSE, taught, 1)
        self.bias, self._filters = nn.Parameter(torch.tensor(-6.0)), Filters()

    def loss(self, batch: Scenes, teacher: MobileNet, half: bool) -> Tensor:
        pixels = batch.pixels.contiguous(memory_format=torch.channels_last).float()
        with torch.autocast(pixels.device.type, torch.bfloat16, enabled=half or pixels.is_cuda):
            features, coarse = self.network.encode(pixels)
            taught, imitated = teacher(pixels[::SHOTS]).float(), self.imitation(coarse[::SHOTS])
        deviation, mean = torch.std_mean(taught, dim=(0, 2, 3), keepdim=True)
        unlike: Tensor = (imitated - (taught - mean) / deviation).square().mean()
        return self._misses(features.float().contiguous(), batch) + IMITATION * unlike

    def _misses(self, features: Tensor, batch: Scenes) -> Tensor:
        """A cross-entropy over the cells and "nowhere", whose logit is 0."""
        _, boxes, seen, change = batch
        shot = torch.arange(len(seen))[:, None]
        targets = (seen + 0.3 * torch.rand_like(seen)).topk(TARGETS).indices
        marked = seen[shot, targets] > 0.6  # a user marks only what is in view
        filters = self._filters.learn(features, _misdrawn(boxes[shot, targets]))
        spectra, losses = torch.fft.rfft2(features), []
        for later in range(1, SHOTS):
            other = shot - shot % SHOTS + (shot + later) % SHOTS
            responses = self._filters.respond(filters, spectra[other[:, 0]]).flatten(2)
            logits = GAIN * responses + self.bias
            present = ((seen[other, targets] - 0.15) / 0.3).clamp(0, 1)
            right = (self._label(boxes[other, targets], change) * logits).sum(dim=2)
            losses.append(softplus(logits.logsumexp(dim=2)) - present * right)
        return (torch.stack(losses).mean(dim=0) * marked).sum() / marked.sum().clamp(min=1)

    def _label(self, boxes: Tensor, change: Tensor) -> Tensor:
        """A Gaussian of sum 1 on each box's centre: the wider, the more its target changes."""
        x, y, width, height = boxes.permute(2, 0, 1)[..., None, None]
        at, slack = self._filters.shifts, 0.13 * change.view(-1, 1, 1, 1)
        dx, dy = (at - x) / (0.03 + slack * width), (at[:, None] - y) / (0.03 + slack * height)
        return torch.softmax(-0.5 * (dx**2 + dy**2).flatten(2), dim=2)


def _misdrawn(boxes: Tensor) -> Tensor:
    centre, half = boxes[..., :2], boxes[..., 2:]
    return torch.cat(
        (centre + half * normal(0.04, *half.shape), half * factor(0.06, *half.shape)), dim=-1
    )
