"""Starting the first layer from that of a pretrained network."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ...backends.cfnet.network import Network
from ..pretrained import pretrained_tensors

DEAD = 0.01  # of the longest filter: weight decay has left nothing of it


def load_stem(network: Network, name: str) -> None:
    own = next(each for each in network.modules() if isinstance(each, nn.Conv2d)).weight.data
    tensors = pretrained_tensors(name, "stem")
    filters = next((each.float() for each in tensors.values() if each.shape == own.shape), None)
    if filters is None:
        count, _, side, _ = own.shape
        raise ValueError(f"{name} has no first layer of {count} filters of {side} x {side}")
    # Batch norm follows, so a filter's length only sets how fast it learns.
    lengths = _lengths(filters)
    own.copy_(torch.where(lengths > DEAD * lengths.max(), filters / lengths * _lengths(own), own))


def _lengths(filters: Tensor) -> Tensor:
    return filters.square().sum(dim=(1, 2, 3), keepdim=True).sqrt()
