"""The ways to choose a target: services, clicks in a viewer, and a detector's boxes."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Mapping
from typing import Any

from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2DArray

from circulant_tracker_ros.srv import SetTarget

from ..box import Box, as_box
from ..guidance.outline import grow_box
from .history import History, StampedFrame
from .inlet import Inlets
from .messages import box_of, nanoseconds
from .target import Target

log = logging.getLogger(__name__)

# rqt_image_view publishes beside the topic that it shows.
_CLICK_TOPICS = "~/click", "~/debug_image_mouse_left", "~/debug_image/compressed_mouse_left"
_CORNER_SECONDS = 10.0  # a stray click must not become a corner of some later box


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
        self._corner: tuple[float, float, float] | None = None  # x, y, and when it lapses
        self._hints = 0
        for name in _CLICK_TOPICS:
            inlets.add(Point, name, self._on_click, depth=2)
        inlets.add(PointStamped, "~/click_stamped", self._on_stamped_click, depth=2)
        inlets.add(Detection2DArray, "~/seed", self._on_seed)
        node.create_service(SetTarget, "~/set_target", self._on_set_target)
        node.create_service(Trigger, "~/clear_target", self._on_clear_target)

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
        corner, self._corner = self._corner, None
        if self._options()["click_mode"] == "grow":
            self._target.set(grow_box(frame.decoded(None), x, y), "", frames)
        elif corner is None or time.monotonic() > corner[2]:
            self._corner = x, y, time.monotonic() + _CORNER_SECONDS
            log.info("one corner is at %g,%g; click the opposite one", x, y)
        else:
            (left, right), (top, bottom) = sorted((x, corner[0])), sorted((y, corner[1]))
            self._target.set(as_box(Box.between(left, top, right, bottom)), "", frames)

    def _on_seed(self, array: Any) -> None:
        if self._target.identity.id and not self._target.lost:
            return
        if not (found := self._wanted(array.detections)):
            return
        if self._target.lost:
            # The search examines one box at a time, so they take turns.
            self._hints += 1
            self._target.suggest(box_of(found[self._hints % len(found)][1]))
        else:
            label, detection = found[0]
            stamp = nanoseconds(array.header.stamp) or nanoseconds(detection.header.stamp)
            self._target.set(as_box(box_of(detection)), label, self._history.since(stamp))

    def _wanted(self, detections: list[Any]) -> list[tuple[str, Any]]:
        """The detections of a wanted class, each with that class, the best first."""
        options = self._options()
        classes = {name.strip().casefold() for name in options["seed_class"].split(",")} - {""}
        found = []
        for detection in detections:
            guesses = [
                (each.hypothesis.score, each.hypothesis.class_id) for each in detection.results
            ]
            score, label = max(guesses, default=(1.0, ""))
            if score >= options["seed_score"] and (not classes or label.casefold() in classes):
                found.append((score, label, detection))
        return [each[1:] for each in sorted(found, key=lambda each: -each[0])]
