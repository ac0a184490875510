"""A picture of a run: the camera's view beside a map."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ..arrays import Array, Pixels
from ..media.drawing import annotate
from ..media.frame import ArrayFrame
from .camera import FOCAL, HEIGHT, WIDTH, RenderedShot
from .run import Answer
from .world import Pose, World

_SCALE = 34  # map pixels a metre
_ROBOT, _WALKER = (180, 110, 30), (40, 130, 240)


class Film:
    def __init__(self, world: World) -> None:
        self._world = world
        self._trails: dict[tuple[int, int, int], list[Pose]] = {_ROBOT: [], _WALKER: []}

    def picture(self, shot: RenderedShot, answer: Answer) -> Pixels:
        view = annotate(ArrayFrame(shot.colour), answer.box, answer.confidence, answer.state)
        return np.hstack((view, self._map()))

    def _map(self) -> Pixels:
        robot, walker = self._world.robot, self._world.walker
        middle = (robot.x + walker.x) / 2, (robot.y + walker.y) / 2

        def pixels(*poses: Pose) -> Array:
            # In sixteenths of a pixel, with x up the page.
            places = HEIGHT / 2 - (np.array(poses)[:, 1::-1] - middle[::-1]) * _SCALE
            fixed: Array = (16 * places).astype(np.int32)
            return fixed

        def disc(pose: Pose, radius: float, colour: tuple[int, int, int]) -> None:
            centre, size = pixels(pose)[0].tolist(), round(16 * radius * _SCALE)
            cv2.circle(picture, centre, size, colour, cv2.FILLED, cv2.LINE_AA, 4)

        picture = np.full((HEIGHT, HEIGHT, 3), 245, np.uint8)
        half = math.atan(WIDTH / 2 / FOCAL)
        edges = (
            Pose(robot.x + 12 * math.cos(angle), robot.y + 12 * math.sin(angle))
            for angle in (robot.heading - half, robot.heading + half)
        )
        cv2.fillConvexPoly(picture, pixels(robot, *edges), (245, 230, 215), cv2.LINE_AA, 4)
        for thing in self._world.others:
            disc(thing.at(self._world.step)[0], thing.size[0] / 2, (130, 130, 130))
        for colour, pose in ((_ROBOT, robot), (_WALKER, walker)):
            self._trails[colour].append(pose)
            cv2.polylines(
                picture, [pixels(*self._trails[colour])], False, colour, 1, cv2.LINE_AA, 4
            )
            disc(pose, 0.2, colour)
        return picture
