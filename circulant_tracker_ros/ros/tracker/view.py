"""The tracker's topic `~/view`: what a node that moves a robot must know besides the target."""

from __future__ import annotations

import math
import time

from rclpy.node import Node

from circulant_tracker_ros.msg import ViewStatus

from ...guidance.feed import Feed
from ...media.cdr import ImageMessage
from ...media.frame import Frame
from ..wiring import quiet_publisher
from .camera import CameraInput
from .locator import TargetLocator
from .results import Finding, fill_header


class ViewOutput:
    """It costs nothing while nobody subscribes."""

    def __init__(self, node: Node) -> None:
        self._publisher = quiet_publisher(node, ViewStatus, "~/view", 10)
        self._feed, self._target = Feed(), ""

    def publish(
        self,
        image: ImageMessage,
        frame: Frame,
        primary: Finding | None,
        camera: CameraInput,
        locator: TargetLocator,
    ) -> None:
        if not self._publisher.get_subscription_count():
            return
        target, place = (primary.identity.id, primary.place) if primary else ("", None)
        if target != self._target:  # the robot may have been lifted meanwhile
            self._target = target
            locator.forget_floor()
        feed = self._feed
        feed.add_pixels(image.content)
        sender = image.frame_id, frame.width, frame.height
        feed.add_sender(sender, camera.sequence, camera.publishers, time.monotonic())
        view = ViewStatus(repeated=feed.repeated, mixed=feed.mixed, feet=math.nan)
        fill_header(view.header, image)
        view.expects_depth = locator.expects_depth
        if place is not None:
            view.range_from_height, view.feet = place.from_height, place.feet.y
        if (obstacles := locator.obstacles(image, frame)) is not None:
            view.has_depth = True
            columns = view.obstacle_ahead, view.obstacle_left, view.obstacle_sight
            for column, values in zip(columns, obstacles.T.tolist(), strict=True):
                column.extend(values)
        self._publisher.publish(view)
