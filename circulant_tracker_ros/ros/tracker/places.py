"""The targets in space: TF frames, the primary's odometry, and markers."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from ...guidance.frames import FrameTree, Transform
from ...guidance.kinematics import Kinematics, sighting_covariance
from ...media.cdr import SECOND
from ..messages import nanoseconds
from ..wiring import every, quiet_publisher, waiting
from .locator import Place
from .markers import markers_of
from .results import Finding, pose_of

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.5
_UNKNOWN = 1e6  # the variance of what is not measured: how the target is turned


class PlaceOutputs:
    """Each costs nothing while nobody subscribes. `options` gives the node's parameters."""

    def __init__(self, node: Node, options: Callable[[], Mapping[str, Any]]) -> None:
        self._node, self._options = node, options
        self._tf = quiet_publisher(node, TFMessage, "/tf", 100)
        self._odometry = quiet_publisher(node, Odometry, "~/target_odometry", 10)
        self._markers = quiet_publisher(node, MarkerArray, "~/markers", 1)
        self._usual_frame = f"{node.get_namespace()}/target".lstrip("/")
        self._listeners: list[Any] = []

    def activate(self) -> None:
        self._tree, self._listeners = FrameTree(), []
        self._kinematics: tuple[tuple[str, str], Kinematics] | None = None  # by id and frame
        self._frame = ""
        every(self._node, _WATCH_SECONDS, self._listen)

    def publish(self, header: Header, findings: Sequence[Finding], primary: Finding | None) -> None:
        ranged = [each for each in findings if each.place and each.place.depth is not None]
        name = self._options()["target_frame"] or self._usual_frame
        if ranged and header.frame_id and self._tf.get_subscription_count():
            frames = [(f"{name}_{each.identity.id}", each) for each in ranged]
            frames += [(name, each) for each in ranged if each is primary]
            self._tf.publish(TFMessage(transforms=[_transform(header, *each) for each in frames]))
        if primary and primary.place and self._odometry.get_subscription_count():
            self._publish_odometry(header, primary.identity.id, primary.place)
        if self._markers.get_subscription_count():
            self._markers.publish(markers_of(header, findings, primary))

    def _listen(self) -> None:
        """Only while the odometry is wanted, since a robot's TF is costly to read in Python."""
        wanted = self._options()["fixed_frame"] and self._odometry.get_subscription_count()
        if wanted and not self._listeners:
            latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self._listeners = [
                self._node.create_subscription(TFMessage, topic, partial(self._on_tf, static), qos)
                for topic, static, qos in (("/tf", False, 100), ("/tf_static", True, latched))
            ]
        while self._listeners and not wanted:
            self._node.destroy_subscription(self._listeners.pop())

    def _on_tf(self, static: bool, message: Any) -> None:
        for each in message.transforms:
            t, q = each.transform.translation, each.transform.rotation
            stamp = nanoseconds(each.header.stamp) / SECOND
            transform = Transform(stamp, (t.x, t.y, t.z), (q.x, q.y, q.z, q.w))
            self._tree.add(each.header.frame_id, each.child_frame_id, transform, static)

    def _publish_odometry(self, header: Header, target: str, place: Place) -> None:
        """In the fixed frame if TF reaches it, and else in the camera's."""
        if place.depth is None:
            return
        for listener in self._listeners:  # a node that is never idle would fall behind TF
            for message, _ in waiting(listener):
                listener.callback(message)
        point = place.depth * np.array((*place.ray, 1.0))
        error = sighting_covariance(point, place.from_height)
        stamp, frame = nanoseconds(header.stamp) / SECOND, self._options()["fixed_frame"]
        try:
            pose, how = self._tree.pose(header.frame_id, frame, stamp), "over the ground"
        except ValueError as reason:
            pose, frame, how = np.eye(4), header.frame_id, f"against the camera: {reason}"
        if frame != self._frame and self._options()["fixed_frame"]:
            log.info("the target's velocity is %s", how)
        turn, self._frame = pose[:3, :3], frame
        sighting = turn @ point + pose[:3, 3], turn @ error @ turn.T, stamp or time.monotonic()
        if self._kinematics and self._kinematics[0] == (target, frame):
            self._kinematics[1].update(*sighting)
        else:
            self._kinematics = (target, frame), Kinematics(*sighting)
        header = Header(stamp=header.stamp, frame_id=frame)
        self._odometry.publish(_odometry(header, self._kinematics[1]))


def _transform(header: Header, name: str, finding: Finding) -> TransformStamped:
    pose, message = pose_of(finding.place), TransformStamped(header=header, child_frame_id=name)
    at = pose.position
    message.transform.translation = Vector3(x=at.x, y=at.y, z=at.z)
    message.transform.rotation = pose.orientation
    return message


def _odometry(header: Header, kinematics: Kinematics) -> Odometry:
    """It is not turned, so that the velocity lies along the same axes as the position."""
    message = Odometry(header=header, child_frame_id=header.frame_id)
    x, y, z, vx, vy, vz = kinematics.state.tolist()
    message.pose.pose.position, message.pose.pose.orientation.w = Point(x=x, y=y, z=z), 1.0
    message.twist.twist.linear = Vector3(x=vx, y=vy, z=vz)
    for part, rows in ((message.pose, slice(0, 3)), (message.twist, slice(3, 6))):
        covariance = _UNKNOWN * np.eye(6)
        covariance[:3, :3] = kinematics.covariance[rows, rows]
        part.covariance = covariance.ravel()
    return message
