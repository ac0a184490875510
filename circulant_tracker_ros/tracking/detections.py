"""Sharing a detector's boxes out among the targets."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ..box import Box, as_box
from ..media.frame import Frame
from .camera_motion import Shift
from .target import Target
from .testimony import SAME_THING, agreement, within_reach

MAX_DETECTIONS = 1000  # in one image
NEAREST = 32  # of them, that one target looks at
UNDATED = 0.7  # s by which a box without its image's stamp may be late
HIDDEN = 0.4  # the share of a detection that may lie in a passing target's box
_FAR = 1e6  # px
OLDEST = 0.5  # s of age that count, since by then a thing may be anywhere in a window


class Detection(NamedTuple):
    box: Box
    kind: str = ""  # its class


class StampedFrame(NamedTuple):
    frame: Frame
    stamp: float  # s


class DetectorFrame(NamedTuple):
    """What a detector saw in one image, the surest first."""

    detections: Sequence[Detection]
    kinds: Collection[str] = ("",)  # the classes that it looks for
    # If it comes late:
    stamp: float | None = None  # its image's
    dated: bool = True  # if not, that is only the newest image that it can be of
    since: Sequence[StampedFrame] = ()  # that image and those after it, as far as they are kept


def as_detected(value: Any) -> Box:
    """A detector's box, or a ValueError."""
    box = as_box(value)
    if min(box[2:]) < 1 or max(map(abs, box)) > _FAR:
        raise ValueError(f"detection {box} is under a pixel in size, or far beyond any image")
    return box


def as_report(boxes: Iterable[Any] | None) -> DetectorFrame | None:
    """A user's detections, which are all of the targets' class."""
    if boxes is None:
        return None
    if isinstance(boxes, str) or not isinstance(boxes, Iterable):
        raise ValueError(f"detections are a list of boxes, or None; got {boxes!r}")
    detections = [Detection(as_detected(each)) for each in islice(boxes, MAX_DETECTIONS + 1)]
    if len(detections) > MAX_DETECTIONS:
        raise ValueError(f"there are over {MAX_DETECTIONS} detections in one image, the limit")
    return DetectorFrame(detections)


class Allotment:
    """Each tracked target gets the detection that was on it, and the rest are free."""

    def __init__(self, report: DetectorFrame, targets: Sequence[Target], camera: Shift) -> None:
        """`camera` is the picture's shift since the report's image."""
        self._report = report
        # Each maps a detection to its box in the present frame.
        self._free = {each: each.box.moved(*camera) for each in report.detections}
        self._own: dict[Target, tuple[Detection, Box]] = {}
        self._then = {each: self._box_then(each) for each in targets if each.loop.tracking}
        placed = [(each, box) for each, box in self._then.items() if box]
        detections, kinds = list(self._free), {}
        for row, column in _pairs([box for _, box in placed], detections):
            (target, then), detection = placed[row], detections[column]
            self._own[target] = detection, detection.box.carried(then, target.loop.box)
            del self._free[detection]
            if then.iou(detection.box) > SAME_THING:
                kinds[target] = detection.kind
        for target, _ in placed:
            if target.kind not in report.kinds:
                target.match(kinds.get(target))
        for target in targets:
            target.detectable = target.kind in report.kinds

    def age(self, stamp: float | None) -> float:
        """Of the report, in seconds."""
        report = self._report
        if stamp is None or report.stamp is None:
            return 0.0
        return min(max(stamp - report.stamp, 0.0), OLDEST) if report.dated else OLDEST

    def of(self, target: Target, rivals: Iterable[Target]) -> list[Box] | None:
        """The boxes that may be this target's, which its `rivals`' may. None if nothing is said."""
        if not target.detectable or self._then.get(target, True) is None:
            return None
        held = (self._own[each] for each in rivals if each in self._own)
        boxes = [box for each, box in (*self._free.items(), *held) if each.kind == target.kind]
        boxes = nsmallest(NEAREST, boxes, key=target.loop.track.motion.box.distance)
        return [self._own[target][1], *boxes] if target in self._own else boxes

    def settle(self, target: Target, age: float) -> None:
        """Give back the detection of a target that has left it, and take the one that it is on."""
        tracking, box = target.loop.tracking, target.loop.box
        if own := self._own.get(target):
            if tracking and agreement(box, own[1]):
                return
            self._free[own[0]] = own[1]
        if tracking and self._free:
            nearest = min(self._free, key=lambda each: self._free[each].distance(box))
            if within_reach(self._free[nearest], box, age):
                del self._free[nearest]

    def hints(self, target: Target) -> list[Box]:
        """For a target of no known class, any box is worth a look."""
        return [] if target.detectable else list(self._free.values())

    def unclaimed(self) -> Iterator[Detection]:
        """Those that are on no target, are no second box on one thing, and can be seen.

        A track that began behind a passer-by would learn that one's looks, and go with it.
        """
        free = [each for each in self._report.detections if each in self._free]
        taken, passing = [], []
        for target, box in self._then.items():
            if box and target.loop.tracking:
                taken.append(box)
                front = Detection(box, target.kind or "")
                if target.is_passing(any(_covers(front, each) for each in free)):
                    passing.append(front)
        for detection in free:
            if not (
                any(detection.box.iou(box) > SAME_THING for box in taken)
                or any(_covers(front, detection) for front in passing)
            ):
                taken.append(detection.box)
                passing.append(detection)
                yield detection

    def _box_then(self, target: Target) -> Box | None:
        """None for a target that has been found only since."""
        detections, _, stamp, dated, _ = self._report
        if stamp is None:
            return target.loop.box
        if dated:
            return target.box_at(stamp)
        near = nsmallest(NEAREST, (each.box for each in detections), key=target.loop.box.distance)
        boxes = target.boxes_since(UNDATED)
        return max(boxes, key=lambda box: max(map(box.iou, near), default=0.0), default=None)


def _covers(front: Detection, other: Detection) -> bool:
    shared = front.box.shared_area(other.box)
    return front.kind == other.kind and shared > HIDDEN * other.box.side**2


def _pairs(boxes: Sequence[Box], detections: Sequence[Detection]) -> list[tuple[int, int]]:
    """The indices of the pairs that agree the most in all."""
    # Imported here, since SciPy's optimisers take 20 MB.
    from scipy.optimize import linear_sum_assignment

    table = np.reshape(
        [agreement(box, each.box) for box in boxes for each in detections],
        (len(boxes), len(detections)),
    )
    pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return [pair for pair in pairs if table[pair]]
