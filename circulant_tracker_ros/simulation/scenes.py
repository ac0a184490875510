"""The scenes. The seed chooses sides, speeds, times and all colours."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from .sprites import OUTFITS, SIMILAR
from .world import RATE, Pose, Thing, World

TOP_SPEED = 1.0
HEAD_RATE = math.radians(30)
_HEAD_START, _CORNER = 2.0, math.radians(110)
_PILLAR, _SCREEN = (0.45, 2.4), (1.1, 2.0)
_QUARTER = math.pi / 2


class _Script:
    """Every scene begins with the target at rest ahead of the robot, and ends with it at rest."""

    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, np.random.default_rng(seed)
        self.target = Thing("walker", Pose(_HEAD_START, self.random.uniform(-0.3, 0.3))).walk(0.5)
        self.side = float(self.random.choice((-1, 1)))
        self.speed = self.random.uniform(0.6, TOP_SPEED)

    def set_off_and_wait(self) -> Pose:
        """Long enough for the robot to come up. Gives where the target then stands."""
        return self.target.walk(2.5, self.speed).walk(2.0).end

    def stranger(self, start: Pose) -> Thing:
        return Thing("walker", start, outfit=int(self.random.integers(1, OUTFITS)))

    def world(self, *others: Thing, head: bool = False, clicks: bool = False) -> World:
        self.target.walk(3.0)
        return World(self.seed, self.target, others, head, clicks)


def corner(seed: int) -> World:
    """The target rounds a corner, passes behind a pillar there, and wanders on."""
    script = _Script(seed)
    random, target, side, speed = script.random, script.target, script.side, script.speed
    turned = target.walk(3 / speed, speed).walk(1.0, speed / 2, side * _CORNER).end
    # Inside the corner: between the walker's way, and the short cut that a pursuer takes.
    inwards = side * random.uniform(0.55, 0.65)
    pillars = [Pose(turned.x, turned.y, side * _CORNER).beside(0.5, inwards)]
    target.walk(4 / speed, speed)
    for pace in random.permutation([TOP_SPEED, *random.uniform(0.3, TOP_SPEED, 2)]):
        target.walk(1.5, pace, random.uniform(-1.0, 1.0)).walk(1.5, pace)
    path = [Pose(0, 0), *target.route[::10], target.end]
    places = (Pose(x, y) for x, y in random.uniform(-9, 9, (14, 2)) + turned[:2])
    pillars += [place for place in places if min(map(place.distance, path)) > 2]
    return script.world(*(Thing("pillar", place, _PILLAR) for place in pillars))


def crossing(seed: int, similar: bool = False) -> World:
    """One walker crosses just behind the target as it walks, and later another does."""
    script = _Script(seed)
    target = script.target.walk(8.0, script.speed, script.random.uniform(-0.5, 0.5))
    others = []
    for seconds, side in (3.5, script.side), (6.5, -script.side):
        pace, behind = script.random.uniform(0.7, 1.3), script.random.uniform(0.6, 0.9)
        meeting = target.route[round(seconds * RATE)]
        start = meeting.beside(-behind, side * pace * (seconds - 0.3), -side * _QUARTER)
        other = Thing("walker", start, outfit=SIMILAR) if similar else script.stranger(start)
        others.append(other.walk(seconds + 5, pace))
    return script.world(*others)


def takeover(seed: int) -> World:
    """A stranger steps in front of the target, and takes its place as it walks off."""
    script = _Script(seed)
    place, side = script.set_off_and_wait(), script.side
    other = script.stranger(place.beside(-0.4, 2.5 * side, -side * _QUARTER))
    other.walk(script.target.seconds - 1.5).walk(2.5, 1.0).walk(1.0)
    script.target.walk(2.5).face(-side * script.random.uniform(0.7, 1.3)).walk(4.0, script.speed)
    return script.world(other)


def hidden(seed: int) -> World:
    """A screen rolls in front of the target for 2 to 10 s, and the target then walks on."""
    script = _Script(seed)
    place, side, seconds = script.set_off_and_wait(), script.side, script.random.uniform(1, 9)
    screen = Thing("screen", place.beside(-0.5, 2.0 * side, -side * _QUARTER), _SCREEN)
    screen.walk(script.target.seconds - 1.0).walk(2.0, 1.0).walk(seconds).walk(3.0, 1.0)
    script.target.walk(seconds + 2.5).walk(3.0, script.speed, script.random.uniform(-0.6, 0.6))
    return script.world(screen)


def sideways(seed: int) -> World:
    """The target runs out of the side of the picture, faster than the robot can turn."""
    script = _Script(seed)
    script.set_off_and_wait()
    angle, speed = script.random.uniform((2.0, 3.5), (2.25, 4.5))
    script.target.face(script.side * angle).walk(0.9, speed).walk(4.0)
    return script.world()


def crouch(seed: int) -> World:
    script = _Script(seed)
    script.set_off_and_wait()
    script.target.crouch(0.8, script.random.uniform(0.5, 0.65)).walk(4.0).crouch(0.8, 1.0)
    script.target.walk(1.0).walk(2.0, script.speed)
    return script.world()


def box(seed: int) -> World:
    """The target steps over a box on the floor, and walks on."""
    script = _Script(seed)
    random = script.random
    place = script.target.walk(3 / script.speed, script.speed).end
    script.target.walk(1.5 / script.speed, script.speed)
    size = random.uniform(0.25, 0.5), random.uniform(0.12, 0.4)
    return script.world(Thing("box", place.beside(0, random.uniform(-0.25, 0.25)), size))


def clicks(seed: int) -> World:
    """The target is picked by two clicks, stands for a while, and walks a bend."""
    script = _Script(seed)
    script.target.walk(3.0).walk(4.0, script.speed, script.side)
    return script.world(clicks=True)


def head(seed: int) -> World:
    """The target walks round a pan-tilt head at 30 degrees a second."""
    script = _Script(seed)
    radius, side = script.random.uniform(2.2, 3.0), script.side
    script.target = Thing("walker", Pose(radius, 0, side * _QUARTER)).walk(1.5)
    script.target.walk(8.0, radius * HEAD_RATE, side * 8 * HEAD_RATE)
    world = script.world(head=True)
    world.tilt = script.random.uniform(-0.07, 0.07)
    return world


SCENES: dict[str, Callable[[int], World]] = {
    "corner": corner,
    "crossing": crossing,
    "similar": partial(crossing, similar=True),
    "takeover": takeover,
    "hidden": hidden,
    "sideways": sideways,
    "crouch": crouch,
    "box": box,
    "clicks": clicks,
    "head": head,
}
