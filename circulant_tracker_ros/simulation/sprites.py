"""What stands in the world, as BGRA pictures."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..arrays import Array, Pixels
from ..media.synthetic import texture

OUTFITS = 4  # the target's is 0, and the others are told from it by their colours
SIMILAR = OUTFITS  # the target's colours, in another weave
_WIDTH, _HEIGHT = 50, 160
_WAIST = 88


def cloth(colour: Array, seed: int) -> Pixels:
    """A figure's worth of mottled, striped or checked cloth."""
    random = np.random.default_rng(seed)
    mottle = (texture(_WIDTH, _HEIGHT, seed, random.uniform(3, 8)) - 128.0) * random.uniform(
        0.1, 0.5
    )
    across, along = (
        np.sign(np.sin(np.arange(length) / random.uniform(1.5, 4))) * random.choice((0, 18))
        for length in (_HEIGHT, _WIDTH)
    )
    pixels: Pixels = mottle + np.add.outer(across, along)[..., np.newaxis] + colour
    return pixels.clip(0, 255).astype(np.uint8)


def solid(seed: int) -> Pixels:
    """A pillar, a screen or a box."""
    shading = 0.55 + 0.45 * np.sin(np.linspace(0.2, 2.6, 48))[:, np.newaxis]
    grey = cv2.cvtColor(texture(48, 260, seed, 6), cv2.COLOR_BGR2GRAY) * 0.4 + 130
    stone: Array = grey[..., np.newaxis] * shading * (0.92, 0.97, 1.0)
    return cv2.cvtColor(stone.astype(np.uint8), cv2.COLOR_BGR2BGRA)


def strides(seed: int, outfit: int, count: int = 12) -> list[Pixels]:
    """A figure through one cycle of its walk. It fills about two thirds of its box."""
    hue = np.random.default_rng(seed).uniform(0, 180) + 180 * outfit / OUTFITS
    random = np.random.default_rng((seed, outfit % OUTFITS))
    hsv = np.array([[(hue % 180, random.uniform(60, 200), random.uniform(90, 220))]], np.uint8)
    colours = cloth(cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR), seed + 1000 * outfit)
    trousers = random.uniform(30, 110) + random.uniform(-20, 20, 3)
    colours[_WAIST:] = cloth(trousers, seed + 1000 * outfit + 1)[_WAIST:]
    colours[:26], colours[:15] = (130, 160, 215), (30, 45, 70)
    sprites = []
    for index in range(count):
        swing = math.sin(2 * math.pi * index / count)
        shape = np.zeros((_HEIGHT, _WIDTH), np.uint8)
        cv2.ellipse(shape, (25, 13), (10, 13), 0, 0, 360, 255, cv2.FILLED)
        cv2.rectangle(shape, (10, 28), (39, 90), 255, cv2.FILLED)
        for side in (-1, 1):
            hand = 25 + 21 * side, round(82 - 8 * side * swing)
            foot = 25 + round(side * (9 + 3 * swing)), round(153 - 10 * max(side * swing, 0))
            cv2.line(shape, (25 + 16 * side, 31), hand, 255, 8)
            cv2.line(shape, (25 + 8 * side, 90), foot, 255, 13)
        sprites.append(np.dstack((colours, shape)))
    return sprites
