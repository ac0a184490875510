"""The ways to choose a target: services, clicks in a viewer, and a detector's boxes."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2DArray

from circulant_tracker_ros.srv import SetTarget

from ...arrays import Pixels
from ...box import Box, as_box
from ...media.cdr import SECOND
from ...media.drawing import draw_picking
from ..messages import box_of, nanoseconds
from ..wiring import Complaint
from .history import History, StampedFrame
from .inlet import Inlets
from .offers import FRESH, DetectorReport, DetectorReports, Offer, clicked
from .target import Target

log = logging.getLogger(__name__)

# rqt_image_view publishes beside the topic that it shows.
_CLICK_TOPICS = "~/click", "~/debug_image_mouse_left", "~/debug_image/compressed_mouse_left"
_CORNER_SECONDS = 10.0  # a stray click must not become a corner of some later box
_DOUBLE_CLICK = 4.0  # pixels; two clicks this near are one corner


class _Corner(NamedTuple):
    point: tuple[float, float]
    image_size: tuple[float, float]
    lapses: float  # by time.monotonic


class Picker:
    """`options` gives the node's parameters as they are now."""

    def __init__(
        self,
        node: Node,
        inlets: Inlets,
        target: Target,
        history: History,
        options: Callable[[], Mapping[str, Any]],
    ) -> None:
        self._target, self._history, self._options = target, history, options
        self._corner: _Corner | None = None
        self._reports = DetectorReports()
        self._complain = Complaint("ignoring a detector's box")
        self._hints = 0
        for name in _CLICK_TOPICS:
            inlets.add(Point, name, self._on_click, depth=2)
        inlets.add(PointStamped, "~/click_stamped", self._on_stamped_click, depth=2)
        inlets.add(Detection2DArray, "~/seed", self._on_seed)
        node.create_service(SetTarget, "~/set_target", self._on_set_target)
        node.create_service(Trigger, "~/clear_target", self._on_clear_target)

    def on_image(self, stamp: int) -> None:
        self._reports.on_image(stamp, time.monotonic())

    def draw(self, picture: Pixels) -> None:
        """Show what the next click would do."""
        reports = self._clickable(self._reports.newest_image)
        boxes = [offer.box for report in reports[:1] for offer in report.offers]
        draw_picking(picture, self._first_corner((picture.shape[1], picture.shape[0])), boxes)

    def _on_set_target(self, request: Any, response: Any) -> Any:
        try:
            box = as_box(box_of(request))
            frames = self._history.since(nanoseconds(request.stamp))
            self._target.set(box, request.label, frames)
        except ValueError as error:
            log.warning("target refused: %s", error)
            response.message = str(error)
            return response
        response.success, response.id = True, self._target.identity.id
        response.message = f"tracking {box}" + ("" if frames else " from the first image")
        return response

    def _on_clear_target(self, _request: Any, response: Any) -> Any:
        cleared = self._target.identity.id
        self._target.clear()
        self._corner = None
        response.success = True
        response.message = f"target {cleared} is cleared" if cleared else "there was no target"
        return response

    def _on_click(self, point: Any) -> None:
        self._click(point.x, point.y, self._history.since(0))

    def _on_stamped_click(self, click: Any) -> None:
        try:
            frames = self._history.since(nanoseconds(click.header.stamp))
        except ValueError:  # a viewer may stamp a click by its own clock
            frames = self._history.since(0)
        self._click(click.point.x, click.point.y, frames)

    def _click(self, x: float, y: float, frames: list[StampedFrame]) -> None:
        if not frames:
            raise ValueError("no image has come yet")
        frame = frames[0].frame
        if not (0 <= x <= frame.width and 0 <= y <= frame.height):
            raise ValueError(f"{x:g},{y:g} lies outside the {frame.width}x{frame.height} image")
        size = frame.width, frame.height
        corner, self._corner = self._first_corner(size), None
        # Even after a first corner: a click that just missed must not spoil the one that hits.
        for report in self._clickable(round(frames[0].stamp * SECOND)):
            if offer := clicked(report.offers, x, y):
                self._take(offer, report.stamp)
                return
        if corner is None or math.dist(corner, (x, y)) < _DOUBLE_CLICK:
            self._corner = _Corner((x, y), size, time.monotonic() + _CORNER_SECONDS)
            log.info("one corner is at %g,%g; click the opposite one", x, y)
        else:
            (left, right), (top, bottom) = sorted((x, corner[0])), sorted((y, corner[1]))
            self._target.set(as_box(Box.between(left, top, right, bottom)), "", frames)

    def _first_corner(self, size: tuple[float, float]) -> tuple[float, float] | None:
        corner = self._corner
        if corner is None or corner.image_size != size or time.monotonic() > corner.lapses:
            return None
        return corner.point

    def _clickable(self, stamp: int) -> list[DetectorReport]:
        return self._reports.near(stamp) if self._options()["click_mode"] == "auto" else []

    def _on_seed(self, array: Any) -> None:
        offers = self._wanted(array.detections)
        stamps = (nanoseconds(each.header.stamp) for each in (array, *array.detections))
        stamp = self._reports.add(offers, next(filter(None, stamps), 0), time.monotonic())
        if not offers:
            return
        if self._target.lost:
            # The search examines one box at a time, so they take turns.
            self._hints += 1
            self._target.suggest(offers[self._hints % len(offers)].box)
        elif not self._target.identity.id and self._options()["auto_seed"]:
            self._take(offers[0], stamp)

    def _take(self, offer: Offer, stamp: int) -> None:
        try:
            frames = self._history.since(stamp)
        except ValueError:
            if abs(self._reports.newest_image - stamp) > FRESH:
                raise
            frames = self._history.since(0)  # the buffer is small, and the box is still good
        self._target.set(offer.box, offer.label, frames)

    def _wanted(self, detections: list[Any]) -> list[Offer]:
        """The detections of a wanted class, the best first."""
        options = self._options()
        classes = {name.strip().casefold() for name in options["seed_class"].split(",")} - {""}
        offers = []
        for detection in detections:
            guesses = [
                (each.hypothesis.score, each.hypothesis.class_id) for each in detection.results
            ]
            score, label = max(guesses, default=(1.0, ""))
            if score >= options["seed_score"] and (not classes or label.casefold() in classes):
                try:
                    offers.append(Offer(as_box(box_of(detection)), label, score))
                except ValueError as error:  # the other boxes are still good
                    self._complain(error)
        return sorted(offers, key=lambda each: -each.score)
