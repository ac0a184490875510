"""Generated scenes with exact truth, and a scripted backend, for tests of tracking."""

from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from circulant_tracker_ros import Box, MultiTracker, Tracker, create_tracker
from circulant_tracker_ros.backends.interface import Candidate
from circulant_tracker_ros.media.synthetic import paste, texture
from circulant_tracker_ros.tracking.calibration import Calibration
from circulant_tracker_ros.tracking.group import Group
from circulant_tracker_ros.tracking.settings import TrackSettings

TARGET = Box(140, 90, 40, 48)
SPRITE = texture(64, 64, seed=1, grain=7)


@cache
def background(width, height):
    return texture(width, height) // 2 + 48


def scene(*boxes, size=(320, 240), sprite=SPRITE):
    """The same sprite in each box, over a still background."""
    image = background(*size).copy()
    for box in boxes:
        paste(image, sprite, Box(*box))
    return image


def walk(frames, box=TARGET, step=(1.5, 0.5)):
    return [box.moved(step[0] * index, step[1] * index) for index in range(frames)]


def follow(tracker, images):
    return [tracker.update(image) for image in images]


def settled(backend, box=TARGET, others=(), size=(320, 240), **settings):
    """A tracker that has followed the target for a while, up to `box`."""
    tracker = create_tracker(backend, **settings)
    first, *path = reversed(walk(20, box, (-1, 0)))
    tracker.start(scene(first, *others, size=size), first)
    follow(tracker, (scene(place, *others, size=size) for place in path))
    return tracker


def on(estimate, box):
    return estimate.state == "tracking" and estimate.box.iou(box) > 0.5


def states(estimates):
    """The states in turn, without repeats."""
    return [state.value for state, _ in groupby(estimate.state for estimate in estimates)]


STAGE_SIZE = 480, 240
REACH = 1.5  # target sizes from a window's centre
MERGED = 0.6  # the IoU above which two things make one peak
SURE, NOTHING = 6.0, -8.0  # log odds
STRANGER = texture(64, 64, seed=7, grain=12) // np.uint8((1, 2, 3))

# The cue `odds` is the log odds of presence, as it stands.
AS_SCRIPTED = Calibration({"odds": 1.0}, {"bias": 6.0})


class Thing(NamedTuple):
    box: Box
    sprite: np.ndarray | None = SPRITE  # None: a peak on bare background
    odds: float = SURE
    peak: float = 1.0


class ScriptedBackend:
    """Gives a peak at each of `things` that a window reaches, the nearest first."""

    follows_size = True
    embedder = None

    def __init__(self, cues=("odds", "spare")):
        self.cues, self.calibration = cues, {}
        self.things, self.learnt, self.forks = [], [], []

    def another(self):
        """It is the same for every target."""
        return self

    def fork(self):
        """The copy sees the same things, and keeps a list of its own lessons."""
        self.forks.append(Fork(self))
        return self.forks[-1]

    def start(self, frame, box):
        self.learnt = []

    def locate(self, frame, guesses, crowded=False):
        return [self._peaks(guess) for guess in guesses]

    def refine(self, frame, candidate, last):
        values = {"odds": candidate.sample, "spare": -3.0}
        return candidate._replace(cues={name: values[name] for name in self.cues})

    def learn(self, frame, candidate, steady=False):
        self.learnt.append(candidate.box)

    def _peaks(self, guess):
        given = []
        for thing in sorted(self.things, key=lambda thing: guess.distance(thing.box)):
            if guess.distance(thing.box) < REACH and all(thing.box.iou(b) < MERGED for b in given):
                given.append(thing.box)
                yield Candidate(thing.box, thing.peak, thing.odds)
        yield Candidate(guess, 0.05, NOTHING)


class Fork:
    def __init__(self, backend):
        self.locate, self.refine, self.learnt = backend.locate, backend.refine, []

    def learn(self, frame, candidate, steady=False):
        self.learnt.append(candidate.box)


class Stage:
    """A tracker that follows the first of `things`, and a camera that stamps its frames."""

    def __init__(self, *things, hz=30, backend=None, calibration=AS_SCRIPTED, **settings):
        self.backend, self.hz, self.time = backend or ScriptedBackend(), hz, 100.0
        self.tracker = Tracker(self.backend, calibration, TrackSettings(**settings))
        things = things or (Thing(TARGET),)
        self.tracker.start(self.picture(things), things[0].box, stamp=self.time)

    def picture(self, things):
        """The later things are in front."""
        self.backend.things, image = things, background(*STAGE_SIZE).copy()
        for thing in things:
            if thing.sprite is not None:
                paste(image, thing.sprite, thing.box)
        return image

    def show(self, *things):
        self.time += 1 / self.hz
        return self.tracker.update(self.picture(things), stamp=self.time)

    def hold(self, seconds, *things):
        return [self.show(*things) for _ in range(round(seconds * self.hz))]

    def play(self, seconds, script):
        """Each frame's estimate and things, which `script` gives for the time since this call."""
        casts = (script((index + 1) / self.hz) for index in range(round(seconds * self.hz)))
        return [(self.show(*things), things) for things in casts]


class Cast(Stage):
    """The same, with a track on each of `things`. Each frame gives the estimates by id."""

    def __init__(self, *things, hz=30, max_targets=1, **settings):
        self.backend, self.hz, self.time = ScriptedBackend(), hz, 100.0
        self.group = Group(self.backend, AS_SCRIPTED, TrackSettings(**settings))
        self.group.max_targets, self.trackers = max_targets, MultiTracker(self.group)
        for thing in things:
            self.trackers.add(self.picture(things), thing.box, self.time)

    def show(self, *things, detections=None):
        self.time += 1 / self.hz
        return self.trackers.update(self.picture(things), self.time, detections)
