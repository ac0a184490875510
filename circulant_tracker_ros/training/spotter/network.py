"""The spotter: from a window and a template, where the target's centre may be.

Every cell looks up the template's cells that resemble it, wherever on the target they lie, so a
target may turn and bend. Convolutions then find where those matches add up to a whole.
"""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate, normalize

from ...backends.cfnet.onnx_writer import write_onnx
from ...backends.hybrid.spotter import CELLS, KEY, SIDE, SIZE, TEMPLATE
from ..layers import Residual, conv_layer
from ..mobilenet import MEAN, MobileNet

SHARPNESS = 12  # turns the cosine between two cells into the logit that they correspond
PLACE = 8  # channels that say which of the template's cells was matched
_WIDE, _OWN = 48, 16  # channels: of the features, and of those that bypass the matching


class SpotterNetwork(nn.Module):
    def __init__(self, backbone: MobileNet) -> None:
        super().__init__()
        self.backbone = backbone
        self.fine, self.coarse = (_projection(each, _WIDE, 1) for each in backbone.channels)
        self.colour = nn.Conv2d(3, _WIDE, 1)  # a classifier's features keep little of it
        self.own, self.key = conv_layer(_WIDE, _OWN, kernel=1), _projection(_WIDE, KEY, 3)
        self.places = nn.Parameter(_first_places() + 0.1 * torch.randn(TEMPLATE[1], PLACE))
        self.prior = nn.Parameter(torch.zeros(TEMPLATE[1]))
        self.mix = conv_layer(_OWN + KEY + PLACE, 32, kernel=1)
        self.wider = nn.Sequential(
            conv_layer(32, 48, 2), Residual(48), Residual(48), nn.Conv2d(48, 32, 1)
        )
        self.maps = nn.Sequential(conv_layer(32, 32), nn.Conv2d(32, 12, 1), nn.PixelShuffle(2))

    def embed(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """A window's own features, and its keys, which have unit length."""
        fine, coarse = self.backbone(pixels)
        coarse = interpolate(self.coarse(coarse), scale_factor=2.0, mode="bilinear")
        colour = self.colour((avg_pool2d(pixels, SIZE // CELLS) - MEAN) * (1 / 30))
        features = (self.fine(fine) + coarse + colour).relu()
        return self.own(features), normalize(self.key(features), dim=1)

    def match(self, own: Tensor, keys: Tensor, template: Tensor) -> Tensor:
        """Maps of the centre's logit, and of the logarithms of the target's width and height."""
        count = int(keys.shape[0])
        cells = keys.reshape(count, KEY, CELLS**2).transpose(1, 2)
        likeness = cells @ (SHARPNESS * template).transpose(1, 2) + self.prior
        remembered = torch.cat((template, self.places.expand(count, -1, -1)), dim=2)
        found = (torch.softmax(likeness, dim=2) @ remembered).transpose(1, 2)
        found = found.reshape(count, KEY + PLACE, CELLS, CELLS)
        hidden = self.mix(torch.cat((own, found[:, :KEY] * keys * SHARPNESS, found[:, KEY:]), 1))
        maps: Tensor = self.maps(hidden + interpolate(self.wider(hidden), scale_factor=2.0))
        return maps

    def forward(self, pixels: Tensor, template: Tensor) -> tuple[Tensor, Tensor]:
        own, keys = self.embed(pixels)
        return self.match(own, keys, template), keys

    def export(self, path: Path) -> None:
        """Write the network as ONNX."""
        shapes = {"pixels": (1, 3, SIZE, SIZE), "template": TEMPLATE}
        write_onnx(self, path, shapes, ["maps", "keys"])


def _projection(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    return conv_layer(inputs, outputs, kernel=kernel)[:2]


def _first_places() -> Tensor:
    """Each of the template's cells: its x, y and depth in the box, and which view it is of."""
    at = torch.linspace(-1, 1, SIDE)
    y, x = (each.flatten() for each in torch.meshgrid(at, at, indexing="ij"))
    depth = 1.4 - 2 * torch.maximum(x.abs(), y.abs())
    views = [torch.stack((x, y, depth, torch.full_like(x, view)), dim=1) for view in (1, -1)]
    return torch.cat(views).repeat(1, PLACE // 4)
