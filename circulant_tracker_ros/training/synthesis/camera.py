"""What light, lenses, sensors and compression do to a picture."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from .dice import chance, factor, normal, smooth_noise, uniform

GREY = 0.12  # the share of cameras without colour; a third of them are thermal
_BLOCK = 8


def filmed(pictures: Tensor, scenes: int, relighting: float, softness: Tensor) -> Tensor:
    """8-bit values, as floats. Each of the `scenes` equal runs of pictures shares a camera.

    `relighting` scales the change of light between pictures, and `softness` is each one's blur in
    pixels.
    """
    count = len(pictures)

    def shared(values: Tensor) -> Tensor:
        return values.repeat_interleave(count // scenes, dim=0)[..., None, None]

    kind = shared(torch.rand(scenes, 1))
    pictures = (1 - pictures).where(kind < GREY / 3, pictures)  # people are mostly the warmer
    gain = shared(factor(0.2, scenes, 1) * factor(0.05, scenes, 3))
    gamma, haze = shared(1.1 * factor(0.2, scenes, 1)), shared(normal(0.04, scenes, 1).abs() - 0.02)
    planes = ycrcb(_relit(pictures, gain, gamma, haze, relighting))
    saturation = shared(uniform(0.6, 1.3, scenes, 1)) * factor(0.1, count, 1, 1, 1) * (kind > GREY)
    luma = _compressed(_sharpened(blurred(planes[:, :1], softness)))
    chroma = blurred(planes[:, 1:], 1.7 * softness)
    size = pictures.shape[2], pictures.shape[3]
    chroma = chroma + smooth_noise(count, 2, 7, size) * uniform(0, 0.008, count, 1, 1, 1)
    return (255 * _bgr(luma, chroma * saturation)).clamp(0, 255).round()


def ycrcb(bgr: Tensor) -> Tensor:
    """With no offset on the chroma."""
    blue, green, red = bgr.unbind(1)
    luma = 0.114 * blue + 0.587 * green + 0.299 * red
    return torch.stack((luma, 0.713 * (red - luma), 0.564 * (blue - luma)), dim=1)


def blurred(pictures: Tensor, deviations: Tensor) -> Tensor:
    """By Gaussians; `deviations` is count x 2, along x and y."""

    def matrix(length: int, deviation: Tensor) -> Tensor:
        at = torch.arange(length)
        distance = (at[:, None] - at) / deviation[:, None, None, None]
        return torch.softmax(-0.5 * distance**2, dim=-1)

    rows, columns = pictures.shape[2:]
    return matrix(rows, deviations[:, 1]) @ pictures @ matrix(columns, deviations[:, 0]).mT


def _bgr(luma: Tensor, chroma: Tensor) -> Tensor:
    cr, cb = chroma[:, :1], chroma[:, 1:]
    return luma + torch.cat((1.773 * cb, -0.714 * cr - 0.344 * cb, 1.403 * cr), dim=1)


def _relit(pictures: Tensor, gain: Tensor, gamma: Tensor, haze: Tensor, amount: float) -> Tensor:
    count, size = len(pictures), (pictures.shape[2], pictures.shape[3])
    amounts = amount * factor(0.5, count, 1, 1, 1)  # mostly slight, and now and then strong
    cast = normal(0.13, count, 1, 1, 1) + normal(0.02, count, 3, 1, 1)
    cast = cast + normal(0.025, count, 1, 1, 1) * torch.arange(-1, 2)[:, None, None]  # warm or cold
    shadows = (0.08 * amounts * smooth_noise(count, 1, 3, size)).exp()
    lit = (pictures * (gain * (amounts * cast).exp()) * shadows).clamp(1e-3, 1)
    lit = lit ** (gamma * (amounts * normal(0.05, count, 1, 1, 1)).exp())
    haze = haze + amounts * (normal(0.012, count, 1, 1, 1) + normal(0.003, count, 3, 1, 1))
    # Glare: a dark coat is paler before a bright wall.
    haze = haze + lit.mean(dim=(2, 3), keepdim=True) * normal(0.04, count, 1, 1, 1).abs()
    return torch.addcmul(haze, lit, 1 - haze)


def _sharpened(luma: Tensor) -> Tensor:
    count = len(luma)
    halo = luma - torch.nn.functional.avg_pool2d(luma, 3, 1, 1, count_include_pad=False)
    strength = chance(0.3, count, 1, 1, 1) * uniform(0, 1.5, count, 1, 1, 1)
    return luma + strength * halo + torch.randn_like(luma) * 0.006 * factor(0.7, count, 1, 1, 1)


def _compressed(luma: Tensor) -> Tensor:
    """Quantise the cosine transform of each block, as JPEG does."""
    count, _, rows, columns = luma.shape
    at = torch.arange(_BLOCK)
    basis = torch.cos(torch.pi / _BLOCK * at[:, None] * (at + 0.5))
    basis = torch.nn.functional.normalize(basis, dim=1)
    high, wide = math.ceil(rows / _BLOCK), math.ceil(columns / _BLOCK)
    down = torch.kron(torch.eye(high), basis)[:, :rows]
    across = torch.kron(torch.eye(wide), basis)[:, :columns]
    coarseness = (1 + 0.4 * (at[:, None] + at)).repeat(high, wide)
    step = coarseness * 0.008 * factor(1, count, 1, 1, 1)
    return down.T @ ((down @ luma @ across.T / step).round() * step) @ across
