"""Figures made of convex parts: x is to the right, y up, and z out of the figure's front."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor

from .paints import Paint
from .sampling import joined

Value: TypeAlias = Tensor | float  # broadcasts to things x views


class Decal(NamedTuple):
    """Another paint on a block of a part's own coordinates, which run from -1 to 1."""

    paint: int
    x: tuple[Value, Value] = (0, 2)  # on both sides alike
    y: tuple[Value, Value] = (-2, 2)
    z: tuple[Value, Value] = (-2, 2)
    shown: Value = 1


class Part(NamedTuple):
    """What lies in the cube from -1 to 1 and in a quadric around its y axis.

    The quadric is x^2 + z^2 + roundness y^2 - taper y <= 1 - |taper| + squareness. So one formula
    gives balls, barrels, cones and boxes.
    """

    bottom: Tensor
    top: Tensor
    half_width: Value
    half_depth: Value
    paint: int
    roundness: Value = 0.25
    taper: Value = 0
    squareness: Value = 0
    decals: tuple[Decal, ...] = ()
    shown: Value = 1
    boxed: Value = 1  # whether the figure's box holds this part


class Figures(NamedTuple):
    parts: list[Part]
    paints: list[Paint]
    turn: Tensor  # things x views x 3 x 3: from the figure to the camera
    margin: Value = 1.06  # the picture's side, in boxes


def point(x: Value, y: Value, z: Value) -> Tensor:
    return joined(*(torch.as_tensor(value, dtype=torch.float32) for value in (x, y, z)))


def rotation(yaw: Tensor, pitch: Tensor, roll: Tensor) -> Tensor:
    """Turn about the upright, look down by `pitch`, and tilt the picture."""
    return _about(2, roll) @ _about(0, pitch) @ _about(1, yaw)


def _about(axis: int, angle: Tensor) -> Tensor:
    matrix = torch.eye(3).repeat(*angle.shape, 1, 1)
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix[..., a, a] = matrix[..., b, b] = angle.cos()
    matrix[..., a, b], matrix[..., b, a] = -angle.sin(), angle.sin()
    return matrix
