"""The embedder: plain convolutions, which a CPU runs fastest, and a gate on the background."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn

from ...backends.cfnet.onnx_writer import write_onnx
from ...networks.embedder import HEIGHT, INPUT, LENGTH, OUTPUT, WIDTH
from ..layers import conv_layer
from ..synthesis.camera import ycrcb

MASK = (HEIGHT // 4, WIDTH // 4)
_ROWS, _COLUMNS = HEIGHT // 8, WIDTH // 8  # of the last grid
_CHANNELS = 48  # of that grid
_VALUES = 96  # for each of its rows


class EmbedderNetwork(nn.Module):
    colours: Tensor

    def __init__(self) -> None:
        super().__init__()
        # Chroma is faint beside brightness, so it is amplified.
        matrix = ycrcb(torch.eye(3)).T * torch.tensor((1 / 64, 1 / 12, 1 / 12))[:, None]
        self.register_buffer("colours", matrix[..., None, None].contiguous())
        self.stem = nn.Sequential(
            conv_layer(3, 16, 2),
            conv_layer(16, 32, 2),
            conv_layer(32, 32),
            conv_layer(32, _CHANNELS, 2),
        )
        self.blocks = nn.ModuleList(conv_layer(_CHANNELS, _CHANNELS) for _ in range(2))
        self.values = conv_layer(_CHANNELS, _VALUES, kernel=1)
        self.gate = nn.Conv2d(_CHANNELS, _VALUES, 1)
        self.head = nn.Sequential(
            nn.Flatten(), nn.Linear(_VALUES * _ROWS, LENGTH), nn.BatchNorm1d(LENGTH)
        )
        self.outline = nn.Sequential(nn.Conv2d(_CHANNELS, 4, 1), nn.PixelShuffle(2))

    def forward(self, pixels: Tensor) -> Tensor:
        """From BGR values of 0 to 255 to vectors, of any length."""
        return self._vectors(self._features(pixels))

    def with_mask(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors, and for training the logits of where the subject is."""
        features = self._features(pixels)
        return self._vectors(features), self.outline(features)

    def export(self, path: Path) -> None:
        """Write the network as ONNX."""
        free_axes = {INPUT: {0: "count"}, OUTPUT: {0: "count"}}
        write_onnx(self, path, {INPUT: (1, 3, HEIGHT, WIDTH)}, [OUTPUT], free_axes)

    def _features(self, pixels: Tensor) -> Tensor:
        # Half precision would round away the tint of dark clothes.
        with torch.autocast(pixels.device.type, enabled=False):
            planes = nn.functional.conv2d(pixels, self.colours)
        features: Tensor = self.stem(planes)
        for block in self.blocks:
            features = features + block(features)
        return features

    def _vectors(self, features: Tensor) -> Tensor:
        """Rows are pooled, since a thing that turns keeps its top and bottom but not its sides."""
        gated = self.values(features) * self.gate(features).sigmoid()
        vectors: Tensor = self.head(nn.functional.avg_pool2d(gated, (1, _COLUMNS)))
        return vectors
