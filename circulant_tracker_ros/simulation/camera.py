"""The robot's pinhole camera, with noisy depth. It is level, unless a head tilts it."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Array, Pixels
from ..box import Box
from .scenery import houses, paving
from .sprites import SIMILAR, solid, strides
from .world import RATE, Pose, Thing, World

WIDTH, HEIGHT = 320, 240
FOCAL = 170.0  # px; 87 degrees across
MATRIX = FOCAL, 0.0, WIDTH / 2 - 0.5, 0.0, FOCAL, HEIGHT / 2 - 0.5, 0.0, 0.0, 1.0
_MOUNT = 0.8  # metres above the floor
_FAR = 10.0  # metres to a painted backdrop, which never comes nearer
_SKYLINE = round(HEIGHT / 2 + FOCAL * _MOUNT / _FAR)
_BACKDROP_WIDTH, _FLOOR_PIXELS = 1200, 30.0  # in a full circle, and in a metre
_DEPTH_NOISE, _HOLES = 0.015, 0.15  # shares of the depth, and of the image
_LIGHT, _WARMTH = 0.25, 0.06  # by these shares the light swells, and goes from blue to red
_NOISES = 7  # made ahead, since noise costs more than all the rest


class RenderedShot(NamedTuple):
    """An image, and the truth about it."""

    colour: Pixels
    depth: Array  # uint16 millimetres; 0 is a hole
    box: Box
    visible: float  # the share of the walker that is in view and not hidden
    bearing: float
    range: float
    off_centre: float  # radians between the walker and the optical axis
    strangers: list[Box]  # of the walkers in other clothes


class Camera:
    def __init__(self, world: World) -> None:
        self._world = world
        seed = 10 * world.seed
        outfits = {thing.outfit for thing in (world.target, *world.others)}
        self._strides = {outfit: strides(seed, outfit) for outfit in outfits}
        self._solid = solid(seed + 2)
        self._backdrop = houses(_BACKDROP_WIDTH, _SKYLINE, seed + 3)
        self._floor = paving(seed + 4)
        right, down = np.meshgrid(
            (np.arange(WIDTH, dtype=np.float32) + 0.5 - WIDTH / 2) / FOCAL,
            (np.arange(HEIGHT, dtype=np.float32) + 0.5 - HEIGHT / 2) / FOCAL,
        )
        self._angles = np.arctan(right[:_SKYLINE])
        self._rows = HEIGHT / 2 + FOCAL * down[:_SKYLINE] * np.cos(self._angles)
        self._ahead = _MOUNT / down[_SKYLINE:]
        self._left = -right[_SKYLINE:] * self._ahead
        self._empty = np.vstack((np.full_like(self._angles, _FAR), self._ahead))
        random = np.random.default_rng(seed)
        self._noises = [_noises(random) for _ in range(_NOISES)]
        self._phases = random.uniform(0, math.tau, 2)

    def shoot(self) -> RenderedShot:
        world = self._world
        colour, depth = self._scenery(world.robot), self._empty.copy()
        boxes = [self._stand(colour, depth, thing)[0] for thing in world.others]
        strangers = [
            box
            for box, thing in zip(boxes, world.others, strict=True)
            if thing.kind == "walker" and thing.outfit != SIMILAR
        ]
        box, visible = self._stand(colour, depth, world.target)
        if world.tilt:
            colour, box = _tilted(colour, box, world.tilt)
        (ahead, left), (x, y) = world.robot.sees(world.walker), box.center
        up = world.target.size[1] * world.target.at(world.step)[1] / 2 - _MOUNT
        grain, gain = self._noises[world.step % _NOISES]
        return RenderedShot(
            cv2.add(cv2.transform(colour, self._light()), grain),
            (depth * gain).astype(np.uint16),
            box,
            visible,
            math.atan2(left, ahead),
            math.hypot(ahead, left, up),
            math.atan2(math.hypot(x - WIDTH / 2, y - HEIGHT / 2), FOCAL),
            strangers,
        )

    def _light(self) -> Array:
        swell, warmth = np.sin(self._world.step / RATE * np.array((0.7, 0.45)) + self._phases)
        return np.diag((1 + _LIGHT * swell) * (1 + _WARMTH * warmth * np.array((-1, 0, 1))))

    def _stand(self, colour: Pixels, depth: Array, thing: Thing) -> tuple[Box, float]:
        (pose, stature), robot = thing.at(self._world.step), self._world.robot
        if thing.kind != "walker":
            return self._draw(colour, depth, self._solid, pose, thing.size)
        # A figure is narrower from the side, and its legs swing with the way that it has come.
        ahead, left = robot.sees(pose)
        turned = math.sin(pose.heading - robot.heading - math.atan2(left, ahead))
        size = thing.size[0] * (1 - 0.25 * turned**2), thing.size[1] * stature
        sprites = self._strides[thing.outfit]
        stride = round(9 * (pose.x + pose.y)) % len(sprites)
        return self._draw(colour, depth, sprites[stride], pose, size)

    def _scenery(self, robot: Pose) -> Pixels:
        def look_up(picture: Pixels, x: Array, y: Array) -> Pixels:
            maps = x.astype(np.float32), y.astype(np.float32)
            return cv2.remap(picture, *maps, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)

        columns = (self._angles - robot.heading) * (_BACKDROP_WIDTH / math.tau)
        cosine, sine = math.cos(robot.heading), math.sin(robot.heading)
        x = (robot.x + self._ahead * cosine - self._left * sine) * _FLOOR_PIXELS
        y = (robot.y + self._ahead * sine + self._left * cosine) * _FLOOR_PIXELS
        return np.vstack((look_up(self._backdrop, columns, self._rows), look_up(self._floor, x, y)))

    def _draw(
        self, colour: Pixels, depth: Array, sprite: Pixels, pose: Pose, size: tuple[float, float]
    ) -> tuple[Box, float]:
        """Stand a sprite on the floor, facing the camera. Gives its box and its share in sight."""
        ahead, left = self._world.robot.sees(pose)
        scale = FOCAL / max(ahead, 0.1)
        x, y = WIDTH / 2 - left * scale, HEIGHT / 2 + (_MOUNT - size[1] / 2) * scale
        box = Box.around(x, y, size[0] * scale, size[1] * scale)
        x0, y0, x1, y1 = map(round, box.clipped(Box(0, 0, WIDTH, HEIGHT)).edges)
        if ahead < 0.1 or x1 <= x0 or y1 <= y0:
            return box, 0.0
        zoom_x, zoom_y = box.width / sprite.shape[1], box.height / sprite.shape[0]
        shift_x, shift_y = box.x - x0 + (zoom_x - 1) / 2, box.y - y0 + (zoom_y - 1) / 2
        place = np.array(((zoom_x, 0, shift_x), (0, zoom_y, shift_y)))
        patch = cv2.warpAffine(sprite, place, (x1 - x0, y1 - y0), borderMode=cv2.BORDER_REPLICATE)
        opaque = patch[..., 3] > 127
        shown = opaque & (depth[y0:y1, x0:x1] > ahead)
        np.copyto(colour[y0:y1, x0:x1], patch[..., :3], where=shown[..., np.newaxis])
        np.copyto(depth[y0:y1, x0:x1], ahead, where=shown)
        in_view = min(opaque.size / box.side**2, 1)
        return box, in_view * int(shown.sum()) / max(int(opaque.sum()), 1)


def _tilted(colour: Pixels, box: Box, tilt: float) -> tuple[Pixels, Box]:
    """The picture and the box, as a camera that looks up by this angle has them."""
    matrix = np.reshape(MATRIX, (3, 3))
    turn = matrix @ cv2.Rodrigues(np.array((-tilt, 0.0, 0.0)))[0] @ np.linalg.inv(matrix)
    x, y = box.center
    sides = np.array([[(box.x, y), (x, box.y), (box.x + box.width, y), (x, box.y + box.height)]])
    (left, _), (_, top), (right, _), (_, bottom) = cv2.perspectiveTransform(sides, turn)[0].tolist()
    picture = cv2.warpPerspective(colour, turn, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    return picture, Box.between(left, top, right, bottom)


def _noises(random: np.random.Generator) -> tuple[Pixels, Array]:
    """Grain to add to a picture, and the factor from metres to a sensor's millimetres."""
    gain = random.normal(1000, 1000 * _DEPTH_NOISE, (HEIGHT, WIDTH)).astype(np.float32)
    holes = random.random((HEIGHT // 8, WIDTH // 8)) < _HOLES
    gain[holes.repeat(8, axis=0).repeat(8, axis=1)] = 0
    return random.integers(0, 8, (HEIGHT, WIDTH, 3), np.uint8), gain
