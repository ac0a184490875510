"""The refiner: from a crop and a template, the target's box and how good that box is.

Every cell of the crop looks up the template's cells that resemble it, and so learns where on the
target it lies. That aligns a rigid target. Its own features and the colour model outline a target
that has changed shape.
"""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn

from ...backends.cfnet.onnx_writer import write_onnx
from ...backends.hybrid.view import CELLS, KEY, REMEMBERED, SIZE
from ..layers import conv_layer

PLACE = 4  # channels of `cell_places`
VOTERS = CELLS // 2  # the side of the grid whose cells vote on the box


class RefinerNetwork(nn.Module):
    voter_edges: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            conv_layer(3, 16, 2), conv_layer(16, 32, 2), conv_layer(32, 32)
        )
        self.key = nn.Sequential(nn.Conv2d(32, KEY, 1, bias=False), nn.BatchNorm2d(KEY))
        self.colour = nn.Conv2d(1, 4, 4, 4)
        self.mix = nn.Sequential(
            conv_layer(32 + KEY + PLACE + 4, 32, kernel=1), conv_layer(32, 64, 2)
        )
        self.blocks = nn.ModuleList(conv_layer(64, 64) for _ in range(3))
        self.weights, self.offsets = nn.Conv2d(64, 4, 1), nn.Conv2d(64, 4, 1)
        self.summary = nn.Sequential(conv_layer(64, 32, kernel=1), nn.Flatten())
        self.judge = nn.Sequential(nn.Linear(32 * VOTERS**2, 32), nn.ReLU(), nn.Linear(32, 5))
        nn.init.zeros_(self.offsets.weight)
        centres = (torch.arange(VOTERS) + 0.5) / VOTERS
        y, x = torch.meshgrid(centres, centres, indexing="ij")
        self.register_buffer("voter_edges", torch.stack((x, y, x, y))[None], persistent=False)

    def embed(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """A crop's features, and its keys, which have unit length."""
        features = self.features(pixels)
        return features, nn.functional.normalize(self.key(features), dim=1)

    @staticmethod
    def remember(keys: Tensor, places: Tensor) -> Tensor:
        """A template: cells x (KEY + PLACE)."""
        return torch.cat((keys[:, :, REMEMBERED, REMEMBERED].flatten(2).mT, places), dim=2)[:, None]

    def forward(
        self, pixels: Tensor, chance: Tensor, lookup: Tensor, template: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Votes on the box's edges, the verdict on it, and the crop's keys.

        `lookup` is the template's keys, transposed. The sum of the votes is left, top, right and
        bottom as shares of the crop. The verdict is the logit of that box's IoU with the target,
        and the logarithm of each edge's expected error.
        """
        count = int(pixels.shape[0])
        features, keys = self.embed(pixels)
        likeness = keys.reshape(count, 1, KEY, CELLS**2).transpose(2, 3) @ lookup
        found = torch.softmax(likeness, dim=3) @ template
        found = found.transpose(2, 3).reshape(count, KEY + PLACE, CELLS, CELLS)
        cues = (features, found[:, :KEY] * keys * 8, found[:, KEY:], self.colour(chance))
        hidden = self.mix(torch.cat(cues, dim=1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        with torch.autocast(pixels.device.type, enabled=False):
            hidden = hidden.float()
            weights = torch.softmax(self.weights(hidden).reshape(count, 4, VOTERS**2), dim=2)
            edges = (0.1 * self.offsets(hidden) + self.voter_edges).reshape(count, 4, VOTERS**2)
        return weights * edges, self.judge(self.summary(hidden)), keys

    def export(self, path: Path) -> None:
        """Write the network as ONNX."""
        cells = (REMEMBERED.stop - REMEMBERED.start) ** 2
        shapes = {
            "pixels": (1, 3, SIZE, SIZE),
            "chance": (1, 1, SIZE, SIZE),
            "lookup": (1, 1, KEY, cells),
            "template": (1, 1, cells, KEY + PLACE),
        }
        write_onnx(self, path, shapes, ["votes", "verdict", "keys"])
