"""What a frame costs on generated footage, as one thing at a time is changed."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from ..box import Box
from ..media.levels import Levels
from ..media.synthetic import CROWD, CROWD_GRID, side_by_side, to_and_fro
from ..tracking.estimate import State
from ..tracking.tracker import create_multi_tracker
from .cameras import ENCODINGS, Unpack, pack
from .contenders import parse_tracker
from .metrics import mean

IMAGES = ((320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160))
TARGETS = (8, 20, 60, 200, 600, 1000)
PICTURES = 6  # played to and fro: at 3840x2160 they take 150 MB
WARM_UP_FRAMES = 5
TIMED_FRAMES = 30


class Case(NamedTuple):
    image: tuple[int, int] = (1920, 1080)
    target: int = 60
    encoding: str = "bgr8"
    lost: bool = False
    recover: bool | None = None  # None: as the tracker is named
    tracked: int = 0  # how many of a crowd of `CROWD`; 0: the picture has one target

    def __str__(self) -> str:
        notes = " lost" * self.lost + {None: "", True: " recover", False: " bare"}[self.recover]
        notes += f" {self.tracked} targets" * (self.tracked > 0)
        return f"{self.image[0]}x{self.image[1]} {self.target} px {self.encoding}{notes}"


class Comparison(NamedTuple):
    against: str  # what the ratios are to
    pairs: list[tuple[Case, Case]]  # each case, and its reference


class Cost(NamedTuple):
    ms: float  # NaN if the tracker was never in the state that the case is about
    ratio: float


def _encodings(target: int) -> list[tuple[Case, Case]]:
    return [(Case(target=target, encoding=name), Case(target=target)) for name in ENCODINGS]


GROUPS = {
    "image": Comparison("640x480", [(Case(image), Case((640, 480))) for image in IMAGES]),
    "target": Comparison("60 px", [(Case(target=target), Case()) for target in TARGETS]),
    "encoding": Comparison("bgr8", _encodings(60) + _encodings(600)),
    "lost": Comparison(
        "tracking",
        [(Case(image, lost=True), Case(image)) for image in IMAGES]
        + [(Case(target=side, lost=True), Case(target=side)) for side in (20, 600)],
    ),
    "targets": Comparison(
        "one",
        [
            (Case(image, 60, encoding, tracked=CROWD), Case(image, 60, encoding, tracked=1))
            for image, encoding in (((640, 480), "bgr8"), ((1920, 1080), "jpeg"))
        ],
    ),
    "recover": Comparison(
        "recover=false",
        [(Case(target=s, recover=True), Case(target=s, recover=False)) for s in (20, 60, 600)],
    ),
}


def measure(
    trackers: list[str], rounds: int, clock: Callable[[], float], pair: tuple[Case, Case]
) -> list[Cost]:
    """Each tracker's cost in a case. The case and its reference alternate, and medians are kept."""
    costs = []
    for tracker in trackers:
        times = np.array([[_time(tracker, case, clock) for case in pair] for _ in range(rounds)])
        ratio = 1.0 if pair[0] == pair[1] else np.median(times[:, 0] / times[:, 1])
        costs.append(Cost(float(np.median(times[:, 0])), float(ratio)))
    return costs


def _time(tracker_name: str, case: Case, clock: Callable[[], float]) -> float:
    """The mean milliseconds from a message's data to an estimate, on a new track."""
    backend, settings = parse_tracker(tracker_name)
    if case.recover is not None:
        settings["recover"] = case.recover
    tracker, levels = create_multi_tracker(backend, **settings), Levels()
    boxes, pictures = _scene(case.image, case.target, case.encoding, crowd=case.tracked > 0)
    for box in boxes[: case.tracked or 1]:
        tracker.add(pictures[0](levels), box)
    messages = to_and_fro(pictures)
    for unpack in islice(messages, 1, 1 + WARM_UP_FRAMES):
        tracker.update(unpack(levels))
    if case.lost:
        messages = cycle(_scene(case.image, 2, case.encoding, seed=7)[1])  # it looks elsewhere
    times = []
    for unpack in islice(messages, TIMED_FRAMES):
        began = clock()
        estimates = tracker.update(unpack(levels))
        spent, states = clock() - began, {each.state for each in estimates.values()}
        times.append(1e3 * spent if (State.LOST in states) == case.lost else math.nan)
    return mean(times)


@lru_cache(maxsize=2)
def _scene(
    image: tuple[int, int], target: int, encoding: str, seed: int = 0, crowd: bool = False
) -> tuple[list[Box], list[Unpack]]:
    """The first boxes, and the pictures."""
    grid = CROWD_GRID if crowd else (1, 1)
    boxes, pictures = side_by_side(PICTURES, image, grid, target, seed)
    return boxes, [pack(picture, encoding) for picture in pictures]
