"""Stamps, boxes and sightings, from the messages that carry them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time

from ..box import Box
from ..guidance.sighting import CameraView, Sighting
from ..media.cdr import SECOND


def type_name(kind: type) -> str:
    """Such as `vision_msgs/msg/Detection2D`."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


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


def view_of(view: Any) -> CameraView:
    columns = view.obstacle_ahead, view.obstacle_left, view.obstacle_sight
    count = min(map(len, columns))
    obstacles = np.column_stack([column[:count] for column in columns]) if view.has_depth else None
    return CameraView(
        view.repeated, view.mixed, view.range_from_height, view.feet, obstacles, view.expects_depth
    )
