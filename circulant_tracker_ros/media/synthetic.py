"""Generated footage with exact truth, for tests and the demo."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import TypeVar

import cv2
import numpy as np

from ..arrays import Pixels
from ..box import Box

CROWD_GRID = 2, 4  # the rows and columns of the benchmarks' crowd
CROWD = math.prod(CROWD_GRID)

Picture = TypeVar("Picture")


def texture(width: int, height: int, seed: int = 0, grain: float = 8.0) -> Pixels:
    """A BGR picture of random blotches, the finest about `grain` pixels wide."""
    random = np.random.default_rng(seed)
    total = np.full((height, width, 3), 128, np.float32)
    for blotch in (grain, 3 * grain):
        shape = math.ceil(height / blotch) + 1, math.ceil(width / blotch) + 1
        noise = random.normal(0, 28, (*shape, 1)) + random.normal(0, 14, (*shape, 3))
        total += cv2.resize(noise.astype(np.float32), (width, height), None, 0, 0, cv2.INTER_CUBIC)
    return total.clip(0, 255).astype(np.uint8)


def paste(image: Pixels, sprite: Pixels, box: Box) -> None:
    """Draw `sprite` over `box`, to a fraction of a pixel. The box may lie outside the image."""
    scale_x, scale_y = box.width / sprite.shape[1], box.height / sprite.shape[0]
    place = np.array(
        ((scale_x, 0, box.x + scale_x / 2 - 0.5), (0, scale_y, box.y + scale_y / 2 - 0.5))
    )
    size = image.shape[1], image.shape[0]
    cv2.warpAffine(sprite, place, size, image, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)


def footage(
    frames: int = 100,
    size: tuple[int, int] = (640, 480),
    target: tuple[int, int] = (64, 80),
    speed: float = 3.0,
    seed: int = 0,
) -> Iterator[tuple[Pixels, Box]]:
    """BGR frames and their true boxes: a target that draws a figure of eight over a still scene.

    `speed` is its top speed in pixels a frame. The same arguments give the same footage.
    """
    background = texture(*size, seed) // 2 + 48
    sprite = texture(*target, seed + 1, grain=max(min(target) / 10, 2))
    reach_x, reach_y = 0.35 * (size[0] - target[0]), 0.3 * (size[1] - target[1])
    rate = speed / max(math.hypot(reach_x, 2 * reach_y), 1)
    for index in range(frames):
        x = size[0] / 2 + reach_x * math.sin(rate * index)
        y = size[1] / 2 + reach_y * math.sin(2 * rate * index)
        image, box = background.copy(), Box.around(x, y, *map(float, target))
        paste(image, sprite, box)
        yield image, box


def side_by_side(
    frames: int, size: tuple[int, int], grid: tuple[int, int], side: int = 60, seed: int = 0
) -> tuple[list[Box], Pixels]:
    """The first boxes and the pictures, for a scene in each cell of rows x columns."""
    rows, columns = grid
    width, height = size[0] // columns, size[1] // rows
    pictures, boxes = np.zeros((frames, size[1], size[0], 3), np.uint8), []
    for index in range(rows * columns):
        x, y = width * (index % columns), height * (index // columns)
        speed = min(3, side / 8)
        shots = list(footage(frames, (width, height), (side, side), speed, seed + 2 * index))
        pictures[:, y : y + height, x : x + width] = [picture for picture, _ in shots]
        boxes.append(shots[0][1].moved(x, y))
    return boxes, pictures


def to_and_fro(pictures: Iterable[Picture]) -> Iterator[Picture]:
    """A short clip as endless footage without a cut."""
    forth = list(pictures)
    return cycle(forth + forth[-2:0:-1])
