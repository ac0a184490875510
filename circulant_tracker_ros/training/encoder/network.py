"""The encoder: from a window to the features that the filter works on.

Each cell adds what is seen at three scales. The finest places a target, and the coarsest still
knows it when it has turned or bent. All are plain convolutions, which a CPU runs fastest.
"""

from __future__ import annotations

from pathlib import Path

from torch import Tensor, nn
from torch.nn.functional import conv2d, interpolate

from ...backends.cfnet.onnx_writer import write_onnx
from ...backends.hybrid.encoder import INPUT, OUTPUT, SIZE
from ..layers import Residual, conv_layer

CHANNELS = 20
FINE, MIDDLE, COARSE = 16, 40, 64  # channels, at strides of 4, 8 and 16
LENGTH = 1.5  # the most of a cell's features, so that no cell outshouts the rest


class EncoderNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv_layer(3, FINE, 2), conv_layer(FINE, FINE, 2))
        self.middle = nn.Sequential(conv_layer(FINE, MIDDLE, 2), Residual(MIDDLE))
        self.coarse = nn.Sequential(
            conv_layer(MIDDLE, COARSE, 2), Residual(COARSE), Residual(COARSE)
        )
        self.of_coarse = _projection(COARSE, MIDDLE)
        self.of_middle, self.of_fine = _projection(MIDDLE, CHANNELS), _projection(FINE, CHANNELS)

    def encode(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """From BGR values of 0 to 255: the features, and the coarsest map behind them."""
        fine = self.fine(pixels.sqrt() - 10)  # the root brings out what is in shadow
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = (middle + _doubled(self.of_coarse(coarse))).relu()
        features = (self.of_fine(fine) + _doubled(self.of_middle(middle))).float()
        # ONNX Runtime sums channels several times faster as a convolution.
        energy = conv2d(features * features, features.new_ones(1, CHANNELS, 1, 1))
        return features * (LENGTH / (energy + 4).sqrt()), coarse

    def forward(self, pixels: Tensor) -> Tensor:
        return self.encode(pixels)[0]

    def export(self, path: Path) -> None:
        """Write the network as ONNX."""
        write_onnx(self, path, {INPUT: (1, 3, SIZE, SIZE)}, [OUTPUT])


def _projection(inputs: int, outputs: int) -> nn.Sequential:
    return conv_layer(inputs, outputs, kernel=1)[:2]


def _doubled(cells: Tensor) -> Tensor:
    doubled: Tensor = interpolate(cells, scale_factor=2.0, mode="bilinear")
    return doubled
