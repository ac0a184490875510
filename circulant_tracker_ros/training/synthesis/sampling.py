"""Reading pictures at arbitrary places."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn.functional import grid_sample


def centres(count: int) -> Tensor:
    """The places of a row of pixels."""
    return (torch.arange(count) + 0.5) * (2 / count) - 1


def places(size: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """x and y of a picture of `size` (rows, columns), shaped to broadcast over a batch."""
    return centres(size[1])[None, None, :], centres(size[0])[None, :, None]


def within(boxes: Tensor, size: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """Each pixel's place, from -1 to 1 across its picture's box."""
    (x, y), box = places(size), boxes.T[..., None, None]
    return (x - box[0]) / box[2], (y - box[1]) / box[3]


def sample(pictures: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return grid_sample(pictures, joined(x, y), padding_mode="border", align_corners=False)


def joined(*values: Tensor) -> Tensor:
    """Broadcast together, and stacked along a new last dimension."""
    return torch.stack(torch.broadcast_tensors(*values), dim=-1)  # type: ignore[no-untyped-call]


class Atlas:
    """Square pictures in one tensor, so that each pixel of a batch can read from any of them."""

    def __init__(self, pictures: Tensor) -> None:
        self.count, channels, self._side, _ = pictures.shape
        self._across = int(self.count**0.5) + 1
        tiles = pictures[torch.arange(self._across**2) % self.count]
        tiles = torch.unflatten(tiles, 0, (self._across, self._across)).permute(2, 0, 3, 1, 4)
        self._sheet = tiles.reshape(1, channels, self._across * self._side, -1) / 255

    def pick(self, *shape: int) -> Tensor:
        return torch.randint(self.count, shape)

    def read(self, index: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """The pictures `index` at x and y, mirrored past their edges."""
        x, y = self._on_sheet(x, index % self._across), self._on_sheet(y, index // self._across)
        x, y = joined(x, y).unbind(-1)
        seen = sample(self._sheet, x.flatten(0, 1)[None], y.flatten(0, 1)[None])
        return torch.unflatten(seen[0], 1, x.shape[:2]).transpose(0, 1)

    def _on_sheet(self, place: Tensor, tile: Tensor) -> Tensor:
        mirrored = ((place - 1) % 4 - 2).abs() - 1
        return (mirrored * (1 - 1 / self._side) + 2 * tile + 1) / self._across - 1
