"""To and from ROS messages. Their fields take Python floats only, hence the conversions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion
from std_msgs.msg import Header
from vision_msgs.msg import Detection2D, ObjectHypothesisWithPose

from circulant_tracker_ros.msg import TrackStatus

from ..box import Box
from ..guidance.lens import Ray
from ..guidance.sighting import Sighting, View
from ..media.cdr import SECOND, ImageMessage
from ..media.frame import Frame
from ..tracking.estimate import Estimate
from .locator import Place
from .target import Identity


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * SECOND + stamp.nanosec)


def time_of(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def box_of(message: Any) -> Box:
    """The box of a Detection2D, a TrackStatus or a SetTarget request."""
    if hasattr(message, "bbox"):
        center = message.bbox.center.position
        return Box.around(center.x, center.y, message.bbox.size_x, message.bbox.size_y)
    return Box(message.x, message.y, message.width, message.height)


def sighting_of(status: Any, now: int) -> Sighting:
    """`now` is in nanoseconds, by the node's clock."""
    width, height = status.image_width or math.nan, status.image_height or math.nan
    stamp = nanoseconds(status.header.stamp)
    return Sighting(
        status.state,
        status.id,
        status.confidence,
        stamp / SECOND,
        age=(now - stamp) / SECOND if stamp else 0.0,
        box=box_of(status).stretched(1 / width, 1 / height),
        shape=height / width,
        bearing=status.bearing,
        elevation=status.elevation,
        distance=status.range * math.cos(status.elevation if abs(status.elevation) < 2 else 0.0),
    )


def view_of(view: Any) -> View:
    columns = view.obstacle_ahead, view.obstacle_left, view.obstacle_sight
    count = min(map(len, columns))
    obstacles = np.column_stack([column[:count] for column in columns]) if view.has_depth else None
    return View(view.repeated, view.mixed, view.range_from_height, view.feet, obstacles)


def pose_of(ray: Ray, depth: float) -> Pose:
    """In the optical frame. It is upright and faces away from the camera, as a goal should."""
    cosine, sine = math.cos(ray.bearing / 2), math.sin(ray.bearing / 2)
    plus, minus = (cosine + sine) / 2, (cosine - sine) / 2
    return Pose(
        position=Point(x=ray.x * depth, y=ray.y * depth, z=depth),
        orientation=Quaternion(x=minus, y=-plus, z=plus, w=minus),
    )


def blank_detection() -> Detection2D:
    return Detection2D(results=[ObjectHypothesisWithPose()])


def fill_header(header: Header, image: ImageMessage) -> None:
    stamp = image.fields.header.stamp
    header.stamp.sec, header.stamp.nanosec = stamp.sec, stamp.nanosec
    header.frame_id = image.frame_id


def fill_detection(detection: Detection2D, identity: Identity, estimate: Estimate) -> None:
    hypothesis, bbox = detection.results[0].hypothesis, detection.bbox
    detection.id, hypothesis.class_id = identity
    hypothesis.score = float(estimate.confidence)
    bbox.center.position.x, bbox.center.position.y = map(float, estimate.box.center)
    bbox.size_x, bbox.size_y = float(estimate.box.width), float(estimate.box.height)


def status_of(
    header: Header, frame: Frame, identity: Identity, estimate: Estimate | None, place: Place | None
) -> TrackStatus:
    status = TrackStatus(header=header, state=TrackStatus.IDLE)
    status.image_width, status.image_height = int(frame.width), int(frame.height)
    status.bearing = status.elevation = status.range = math.nan
    if estimate is not None:
        status.id, status.label = identity
        status.state, status.confidence = estimate.state.value, float(estimate.confidence)
        status.x, status.y, status.width, status.height = map(float, estimate.box)
    if place is not None:
        status.bearing, status.elevation = place.ray.bearing, place.ray.elevation
        if place.depth is not None:
            status.range = place.depth * place.ray.length
    return status
