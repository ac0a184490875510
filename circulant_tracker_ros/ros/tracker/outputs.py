"""The tracker's topics."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import cv2
from geometry_msgs.msg import Pose, PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image
from vision_msgs.msg import Detection2D, Detection2DArray

from circulant_tracker_ros.msg import TrackStatus

from ...arrays import Pixels
from ...media.cdr import SECOND, ImageMessage, serialize_image
from ...media.drawing import annotate
from ...media.frame import Frame
from ...tracking.estimate import Estimate, State
from ..wiring import quiet_publisher
from .locator import Place
from .results import blank_detection, fill_detection, fill_header, pose_of, status_of
from .target import TargetIdentity

# By name under the node's: what a recording of a track holds.
TRACK_TOPICS = {"detection": Detection2D, "detections": Detection2DArray, "status": TrackStatus}
_JPEG_QUALITY = 60  # enough to watch by, and small enough for Wi-Fi


class Outputs:
    """`overlay` draws on each debug image."""

    def __init__(self, node: Node, overlay: Callable[[Pixels], None]) -> None:
        self._overlay = overlay
        self.status: Any = None  # the last one
        self._clock = node.get_clock()
        self._topics = {
            name: quiet_publisher(node, kind, f"~/{name}", 10)
            for name, kind in TRACK_TOPICS.items()
        }
        self._target_pose = quiet_publisher(node, PoseStamped, "~/target_pose", 10)
        self._debug_image = quiet_publisher(node, Image, "~/debug_image", 1)
        self._debug_jpeg = quiet_publisher(node, CompressedImage, "~/debug_image/compressed", 1)
        self._no_pose = Pose()
        # Filled anew for each frame: making its dozen parts would add 0.1 ms to the latency.
        self._detection = blank_detection()

    def publish(
        self,
        image: ImageMessage,
        frame: Frame,
        identity: TargetIdentity,
        estimate: Estimate | None,
        place: Place | None,
        began: float,
        dropped: int,
    ) -> None:
        """Report on one frame, the most urgent topic first. `began` is by `time.perf_counter`."""
        header, detections = self._detection.header, []
        fill_header(header, image)
        if estimate is not None and estimate.state is State.TRACKING:
            fill_detection(self._detection, identity, estimate)
            pose = self._no_pose
            if place is not None and place.depth is not None:
                pose = pose_of(place.ray, place.depth)
                self._target_pose.publish(PoseStamped(header=header, pose=pose))
            self._detection.results[0].pose.pose = pose
            self._topics["detection"].publish(self._detection)
            detections.append(self._detection)
        self._topics["detections"].publish(Detection2DArray(header=header, detections=detections))

        status = self.status = status_of(header, frame, identity, estimate, place)
        status.dropped_frames = dropped
        status.latency = (self._clock.now().nanoseconds - image.stamp) / SECOND
        status.processing_time = time.perf_counter() - began
        self._topics["status"].publish(status)
        self._draw(image, frame, estimate)

    def _draw(self, image: ImageMessage, frame: Frame, estimate: Estimate | None) -> None:
        """At the image's own size, so that a click on it is in the camera's pixels."""
        raw, jpeg = (
            each.get_subscription_count() for each in (self._debug_image, self._debug_jpeg)
        )
        if not (raw or jpeg):
            return
        status, box = self.status, estimate and estimate.box
        picture = annotate(frame.decoded(None), box, status.confidence, status.state, status.label)
        self._overlay(picture)
        if raw:
            self._debug_image.publish(serialize_image(picture, image.stamp, image.frame_id))
        if jpeg:
            message = CompressedImage(header=status.header, format="bgr8; jpeg compressed bgr8")
            data = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1]
            message.data.frombytes(data.tobytes())  # to assign would check each byte in Python
            self._debug_jpeg.publish(message)
