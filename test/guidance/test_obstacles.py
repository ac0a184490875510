"""Depth images that are computed here, of a floor with things on it."""

import math

import numpy as np
import pytest

from circulant_tracker_ros import Box
from circulant_tracker_ros.guidance.lens import Lens
from circulant_tracker_ros.guidance.obstacles import Scanner, free_way

SIZE, FOCAL = (320, 240), 200.0
LENS = Lens([FOCAL, 0, 159.5, 0, FOCAL, 119.5, 0, 0, 1], Box(0, 0, *SIZE))
MOUNTS = [(0.15, 0), (0.3, -0.2), (0.8, 0), (0.8, 0.3), (1.4, 0.5)]  # height, and pitch downwards


def depths(height, pitch, *boards):
    """Each board is upright: metres ahead, its left and right edge, and its bottom and top."""
    x, y = np.meshgrid(*((np.arange(n) + 0.5 - n / 2) / FOCAL for n in SIZE))
    ahead, down = math.cos(pitch) - y * math.sin(pitch), math.sin(pitch) + y * math.cos(pitch)
    depth = np.where(down > 0, height / np.maximum(down, 1e-9), np.inf)
    for distance, left, right, bottom, top in boards:
        z = distance / ahead
        up = height - z * down
        hit = (-x * z < left) & (-x * z > right) & (up > bottom) & (up < top)
        depth = np.where(hit, np.minimum(depth, z), depth)
    random = np.random.default_rng(0)
    depth = depth * random.normal(1, 0.015, depth.shape)
    return np.where(random.random(depth.shape) < 0.1, np.nan, depth).astype(np.float32)


def nearest(scanner, image):
    ahead, left, _ = scanner.scan(image, 1.0).T
    return ahead[abs(left) < 0.35].min(initial=math.inf)


@pytest.mark.parametrize("mount", MOUNTS)
def test_the_floor_is_no_obstacle_and_neither_is_a_door_frame(mount):
    frame = (2.5, 3, 0.5, 0, 3), (2.5, -0.5, -3, 0, 3), (2.5, 1, -1, 2.0, 3)
    assert nearest(Scanner(LENS, SIZE), depths(*mount, *frame)) == math.inf


@pytest.mark.parametrize("mount", MOUNTS)
@pytest.mark.parametrize(
    "board",
    [
        (1.6, 0.2, -0.1, 0, 0.12),
        (1.6, 0.12, 0.08, 0, 1),
        (1.6, 1, -1, 0.6, 0.7),
        (1.6, 5, -5, 0, 3),
    ],
    ids=["a low box", "a pole", "a table's edge", "a wall"],
)
def test_anything_else_in_the_corridor_is_one(mount, board):
    assert nearest(Scanner(LENS, SIZE), depths(*mount, board)) == pytest.approx(1.6, rel=0.07)


@pytest.mark.parametrize("floor_was_seen", [False, True])
def test_a_wall_that_fills_the_view_leaves_no_way(floor_was_seen):
    scanner = Scanner(LENS, SIZE)
    if floor_was_seen:
        scanner.scan(depths(0.8, 0), 1.0)
    assert free_way(scanner.scan(depths(0.8, 0, (0.5, 5, -5, 0, 3)), 1.0), 0.5, 0.55) <= 0


def test_the_way_ends_before_a_low_box_passes_under_the_view():
    way = free_way(Scanner(LENS, SIZE).scan(depths(0.8, 0, (2, 0.2, -0.2, 0, 0.2)), 1.0), 0.5, 0.55)
    assert nearest(Scanner(LENS, SIZE), depths(0.8, 0, (2 - way, 0.2, -0.2, 0, 0.2))) < 1.4


@pytest.mark.parametrize("value", [0, math.nan, -math.inf])
def test_an_empty_image_is_no_free_way(value):
    assert Scanner(LENS, SIZE).scan(np.full(SIZE[::-1], value, np.float32), 1.0) is None
