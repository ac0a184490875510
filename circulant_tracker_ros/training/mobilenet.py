"""The first stages of MobileNetV3-small (Howard et al. 2019), from timm's tensors.

Each batch norm is folded into its convolution, so that invented pictures cannot replace the
statistics of real ones.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, takewhile

from torch import Tensor, nn

from .pretrained import pretrained_tensors

MEAN, DEVIATION = 114.0, 57.5  # of ImageNet's pixels
# Each stage's stride and activation: up to a stride of 8 in all, and then up to 16.
_FINE = (2, nn.ReLU), (2, nn.ReLU)
_COARSE = (2, nn.Hardswish), (1, nn.Hardswish)

Tensors = dict[str, Tensor]


class MobileNet(nn.Module):
    """From BGR values of 0 to 255 to two maps of features, of strides 8 and 16."""

    def __init__(self, name: str) -> None:
        super().__init__()
        tensors = pretrained_tensors(name, "backbone")
        refusal = ValueError(f"the backbone {name} is not timm's MobileNetV3-small")
        if any(each.startswith("blocks.6.") for each in tensors):  # its larger kin have 7 stages
            raise refusal
        try:
            stem = _folded(tensors, "conv_stem", "bn1", 2)
            stages = [
                list(_stage(tensors, index, *form)) for index, form in enumerate(_FINE + _COARSE)
            ]
            self.channels = stages[len(_FINE) - 1][-1].channels, stages[-1][-1].channels
        except (KeyError, IndexError):
            raise refusal from None
        stem.weight.data = stem.weight.data.flip(1)  # it was trained on RGB
        layers = [nn.Sequential(*stage) for stage in stages]
        self.fine = nn.Sequential(stem, nn.Hardswish(), *layers[: len(_FINE)])
        self.coarse = nn.Sequential(*layers[len(_FINE) :])

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine((pixels - MEAN) * (1 / DEVIATION))
        return fine, self.coarse(fine)


class _Block(nn.Module):
    """Widen, filter each channel alone, gate, and narrow. The first block does not widen."""

    def __init__(self, tensors: Tensors, stride: int, activation: type[nn.Module]) -> None:
        super().__init__()
        widens = "conv_pwl.weight" in tensors
        layers: list[nn.Module] = (
            [_folded(tensors, "conv_pw", "bn1"), activation()] if widens else []
        )
        layers += _folded(tensors, "conv_dw", f"bn{1 + widens}", stride), activation()
        if "se.conv_reduce.weight" in tensors:
            layers.append(_Gate(tensors))
        last = _folded(tensors, "conv_pwl" if widens else "conv_pw", f"bn{2 + widens}")
        self.layers, self.channels = nn.Sequential(*layers, last), last.out_channels
        self._adds = stride == 1 and tensors["conv_pw.weight"].shape[1] == self.channels

    def forward(self, features: Tensor) -> Tensor:
        changed: Tensor = self.layers(features)
        return features + changed if self._adds else changed


class _Gate(nn.Module):
    def __init__(self, tensors: Tensors) -> None:
        super().__init__()
        narrow, widen = (
            _convolution(tensors[f"se.{name}.weight"], tensors[f"se.{name}.bias"])
            for name in ("conv_reduce", "conv_expand")
        )
        self.gains = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), narrow, nn.ReLU(), widen, nn.Hardsigmoid()
        )

    def forward(self, features: Tensor) -> Tensor:
        gains: Tensor = self.gains(features)
        return features * gains


def _stage(
    tensors: Tensors, index: int, stride: int, activation: type[nn.Module]
) -> Iterator[_Block]:
    prefixes = (f"blocks.{index}.{number}." for number in count())
    for prefix in takewhile(lambda each: f"{each}conv_dw.weight" in tensors, prefixes):
        own = {n.removeprefix(prefix): each for n, each in tensors.items() if n.startswith(prefix)}
        yield _Block(own, stride, activation)
        stride = 1


def _folded(tensors: Tensors, layer: str, norm: str, stride: int = 1) -> nn.Conv2d:
    gain = tensors[f"{norm}.weight"] / (tensors[f"{norm}.running_var"] + 1e-5).sqrt()
    bias = tensors[f"{norm}.bias"] - gain * tensors[f"{norm}.running_mean"]
    return _convolution(tensors[f"{layer}.weight"] * gain[:, None, None, None], bias, stride)


def _convolution(weight: Tensor, bias: Tensor, stride: int = 1) -> nn.Conv2d:
    outputs, inputs, side, _ = weight.shape
    groups = outputs if inputs == 1 else 1
    layer = nn.Conv2d(inputs * groups, outputs, side, stride, side // 2, groups=groups)
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer
