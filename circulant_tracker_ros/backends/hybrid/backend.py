"""The filter, the colour model, the spotter and the refiner, working together."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import cv2

from ...box import Box
from ...correlation.colour import histograms, target_chance
from ...correlation.odds import chance
from ...media.frame import Frame
from ...networks.embedder import Embedder
from ...settings import user_path
from ..calibrations import onnx_calibration
from ..interface import Candidate
from .locator import Locator, Window
from .refiner import SHIPPED, Opinion, Refiner
from .settings import HybridSettings
from .spotter import SHIPPED as SHIPPED_SPOTTER
from .spotter import Spotter
from .view import CONTEXT, MIDDLE, SIZE, RefinerView

FIRST_COLOURS = 0.3  # the share of the colour model that stays as it was in the first frame

TRUSTED_IOU = 0.6  # the refiner's correction fades when it expects less overlap than this
MIN_CENTRE_TRUST = 0.5  # so that a guess stays with a target whose looks have changed

# The refiner rests on every second frame, unless its last quality, the share of the peak that is
# kept or the overlap with the last box is below these.
STEADY_QUALITY = 0.5
STEADY_PEAK = 0.8
STEADY_IOU = 0.65

_CORE = slice(20, 44), slice(20, 44)  # the pixels of a view that are well inside the box


class _Seen(NamedTuple):
    window: Window
    view: RefinerView | None  # None if the refiner rested
    found: Box  # by the filter


class Hybrid:
    """The filter finds the target on every frame, and learns on every second one."""

    cues = "quality", "sharpness", "agreement", "colour", "colour_contrast"
    follows_size = True

    def __init__(self, settings: HybridSettings) -> None:
        self._settings, self.embedder = settings, Embedder(settings.embedder)
        weights = user_path(settings.refiner or SHIPPED)
        self._refiner = Refiner(weights)
        self._spotter = Spotter(user_path(settings.spotter or SHIPPED_SPOTTER))
        self.calibration = onnx_calibration(weights) or onnx_calibration(SHIPPED)

    def another(self) -> Hybrid:
        return copy.copy(self)

    def fork(self) -> Hybrid:
        shared = self.embedder, self._refiner, self._spotter, self.calibration
        return copy.deepcopy(self, {id(each): each for each in shared})

    def start(self, frame: Frame, box: Box) -> None:
        self._locator = Locator(frame, box, self._settings, self._spotter)
        view = RefinerView(frame.crop(box.scaled(CONTEXT), (SIZE, SIZE)))
        self._first_colours = histograms(view.bins, MIDDLE)
        self._colours = self._first_colours.copy()
        self._chance = target_chance(self._colours)
        self._template = self._refiner.template(view, self._chance.take(view.bins))
        self._lessons = 0  # since the filter last learnt

    def locate(
        self, frame: Frame, guesses: Sequence[Box], crowded: bool = False
    ) -> list[Iterator[Candidate]]:
        due = self._lessons > 0
        return [self._locator.search(frame, each, self._chance, due, crowded) for each in guesses]

    def refine(self, frame: Frame, candidate: Candidate, last: Candidate | None) -> Candidate:
        found = candidate.box
        if last and last.sample.view and _is_steady(last, candidate):
            box, cues, view = found, last.cues, None
        else:
            box, cues, view = self._outline(frame, found)
        return Candidate(box, candidate.peak, _Seen(candidate.sample, view, found), cues)

    def learn(self, frame: Frame, candidate: Candidate, steady: bool = False) -> None:
        window, view, found = candidate.sample
        self._lessons += 1
        if view and self._lessons >= 2:
            self._lessons = 0
            self._locator.learn(window, candidate.box)
            seen = histograms(view.bins, candidate.box.within(found.scaled(CONTEXT), SIZE))
            self._colours += self._settings.colour_rate * (seen - self._colours)
            anchored = self._colours + FIRST_COLOURS * (self._first_colours - self._colours)
            self._chance = target_chance(anchored)

    def _outline(self, frame: Frame, box: Box) -> tuple[Box, Mapping[str, float], RefinerView]:
        """The box as the refiner corrects it, the cues, and the view."""
        region = box.scaled(CONTEXT)
        view = RefinerView(frame.crop(region, (SIZE, SIZE)))
        colours = self._chance.take(view.bins)
        opinion = self._refiner.judge(view, colours, self._template, region)
        inside = cv2.mean(colours[_CORE])[0]
        cues = {
            "quality": opinion.quality,
            "sharpness": -math.log(opinion.errors[0] * opinion.errors[1]),
            "agreement": opinion.box.iou(box),
            "colour": inside,
            "colour_contrast": inside - cv2.mean(colours)[0],
        }
        return _corrected(box, opinion, self._settings), cues, view


def _is_steady(last: Candidate, candidate: Candidate) -> bool:
    """Whether so little has changed that the refiner would say what it said a frame ago."""
    return (
        last.cues["quality"] > STEADY_QUALITY
        and candidate.peak > STEADY_PEAK * last.peak
        and candidate.box.iou(last.box) > STEADY_IOU
    )


def _corrected(box: Box, opinion: Opinion, settings: HybridSettings) -> Box:
    """The filter's box, moved toward the refiner's as far as the refiner is sure of it."""
    expected_iou = chance(opinion.quality)
    trust = min(expected_iou / TRUSTED_IOU, 1) ** 2
    centre, size = list(box.center), list(box[2:])
    for axis, error in enumerate(opinion.errors):
        shift, growth = opinion.box.center[axis] - centre[axis], opinion.box[2 + axis] / size[axis]
        centre[axis] += (
            shift * max(trust, MIN_CENTRE_TRUST) / (1 + (error / settings.centre_doubt) ** 2)
        )
        size[axis] *= growth ** (trust / (1 + (error / settings.size_doubt) ** 2))
    return Box.around(*centre, *size)
