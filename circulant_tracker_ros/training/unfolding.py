"""Taking up the training of a network from its ONNX file, which has no batch norms left."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

FILTER_NORM = 3.0  # about where Muon and its decay leave a filter, so that its steps suit it


def load_folded(network: nn.Module, path: Path, run: Callable[[], object]) -> None:
    """Make the network compute, in training, what the file does.

    `run` passes a typical batch through every layer, in the order of the export.
    """
    called: dict[nn.Module, None] = {}
    hooks = [
        layer.register_forward_hook(lambda layer, *_: called.setdefault(layer))
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d | nn.Linear)
    ]
    norms = {
        layer: norm
        for layer, norm in pairwise(network.modules())
        if isinstance(norm, nn.BatchNorm2d)
    }
    with torch.no_grad():
        run()
        for hook in hooks:
            hook.remove()
        for layer, (weight, bias) in zip(called, _layers(path), strict=True):
            layer.get_parameter("weight").copy_(weight)
            if norm := norms.get(layer):
                _unfold(layer.get_parameter("weight"), bias, norm)
            else:
                layer.get_parameter("bias").copy_(bias)
        run()


def _layers(path: Path) -> list[list[Tensor]]:
    graph = onnx.load(path).graph
    values = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    return [
        [torch.tensor(values[name]) for name in node.input[1:]]
        for node in graph.node
        if node.op_type in ("Conv", "Gemm")
    ]


def _unfold(weight: Tensor, bias: Tensor, norm: nn.BatchNorm2d) -> None:
    """Have the norm undo itself on the next batch that it sees, and add the bias."""
    scale = weight.flatten(1).norm(dim=1) / FILTER_NORM + 1e-12
    weight /= scale[:, None, None, None]

    def fit(_: nn.Module, inputs: tuple[Tensor]) -> None:
        variance, mean = torch.var_mean(inputs[0].float(), dim=(0, 2, 3), correction=0)
        norm.weight.copy_(scale * (variance + norm.eps).sqrt())
        norm.bias.copy_(scale * mean + bias)
        norm.get_buffer("running_mean").copy_(mean)
        norm.get_buffer("running_var").copy_(variance)
        hook.remove()

    hook = norm.register_forward_pre_hook(fit)
