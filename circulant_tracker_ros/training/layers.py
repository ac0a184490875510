"""What `hybrid`'s networks are built from."""

from __future__ import annotations

from torch import Tensor, nn


def conv_layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    """A convolution, batch norm and ReLU, which ONNX Runtime runs as one step."""
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = conv_layer(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.change(features)
        return features + change
