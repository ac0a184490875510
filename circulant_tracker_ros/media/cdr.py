"""Serialised Image and CompressedImage messages, read in place and written."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from ..arrays import Array, Pixels
from .encodings import compressed_frame, raw_frame, raw_pixels
from .frame import Frame, Levels

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
SECOND = 10**9  # stamps are whole nanoseconds


@cache
def typestore() -> Typestore:
    """ROS's common message types. The image messages are the same in every ROS 2 release."""
    return get_typestore(Stores.ROS2_HUMBLE)


class ImageMessage(NamedTuple):
    """An Image or CompressedImage whose `data` is a view of the serialised bytes."""

    fields: Any  # the message, with its fields under ROS's names

    @property
    def stamp(self) -> int:
        """The header's stamp, in nanoseconds."""
        return int(self.fields.header.stamp.sec * SECOND + self.fields.header.stamp.nanosec)

    @property
    def frame_id(self) -> str:
        return str(self.fields.header.frame_id)

    def frame(self, levels: Levels | None = None) -> Frame:
        """The image to track. Raises ValueError if it is bad."""
        if hasattr(self.fields, "format"):
            return compressed_frame(self.fields.data, self.fields.format, levels)
        return raw_frame(*self._layout(), levels)

    def values(self) -> Array:
        """A raw Image's own values, such as depths."""
        return raw_pixels(*self._layout())

    def _layout(self) -> tuple[Any, int, int, int, str, bool]:
        image = self.fields
        return image.data, image.width, image.height, image.step, image.encoding, image.is_bigendian


def parse_image(serialized: Any, compressed: bool = False) -> ImageMessage:
    """Read a message from CDR bytes, without copying. Raises ValueError if they are damaged."""
    try:
        # rosbags slices what it is given, which would copy bytes.
        view = memoryview(serialized)
        return ImageMessage(typestore().deserialize_cdr(view, image_type(compressed)))
    except SerdeError as error:
        raise ValueError(f"the image message is damaged: {error}") from None


def serialize_image(
    pixels: Pixels, stamp: int, frame_id: str = "camera", compressed: bool = False
) -> bytes:
    """BGR or grey pixels as the CDR bytes of an Image, or of a CompressedImage with a JPEG."""
    encoding = "mono8" if pixels.ndim == 2 else "bgr8"
    if not compressed:
        return pack_image(pixels, encoding, stamp, frame_id)
    jpeg, named = cv2.imencode(".jpg", pixels)[1], f"{encoding}; jpeg compressed {encoding}"
    return pack_image(jpeg, "jpeg", stamp, frame_id, format=named)


def pack_image(
    data: Array, encoding: str, stamp: int, /, frame_id: str = "optical", **overrides: Any
) -> bytes:
    """The CDR bytes of an Image of these values, or with `jpeg`, of a CompressedImage."""
    types, compressed = typestore().types, encoding == "jpeg"
    time = types["builtin_interfaces/msg/Time"](*divmod(stamp, SECOND))
    data = np.ascontiguousarray(data)
    fields: dict[str, Any] = {
        "header": types["std_msgs/msg/Header"](time, frame_id),
        "data": data.reshape(-1).view(np.uint8),
    }
    if compressed:
        fields |= {"format": encoding}
    else:
        height = len(data) * 2 // 3 if encoding == "nv12" else len(data)
        fields |= {"height": height, "width": data.shape[1], "step": data.strides[0]}
        fields |= {"encoding": encoding, "is_bigendian": 0}
    kind = image_type(compressed)
    return bytes(typestore().serialize_cdr(types[kind](**(fields | overrides)), kind))


def image_type(compressed: bool) -> str:
    return COMPRESSED_IMAGE if compressed else IMAGE
