"""Serialised image messages, read in place and written."""

from __future__ import annotations

import re
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import cv2
import numpy as np
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ..arrays import Array, Pixels
from .depth import decode_depth
from .encodings import compressed_frame, raw_frame, raw_pixels
from .frame import Frame, Levels
from .pyav import VideoFrame

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
COMPRESSED_VIDEO = "foxglove_msgs/msg/CompressedVideo"
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
# By image_transport's name for each, which ends its topic's.
COMPRESSED_TYPES = {
    "compressed": COMPRESSED_IMAGE,
    "ffmpeg": FFMPEG_PACKET,
    "foxglove": COMPRESSED_VIDEO,
}
IMAGE_TYPES = (IMAGE, *COMPRESSED_TYPES.values())
SECOND = 10**9  # stamps are whole nanoseconds

# The same on the wire as upstream's, but with CompressedImage's names for what they share.
_VIDEO_FIELDS = {
    COMPRESSED_VIDEO: "std_msgs/Header header, uint8[] data, string format",
    FFMPEG_PACKET: "std_msgs/Header header, int32 width, int32 height, string format, uint64 pts, "
    "uint8 flags, bool is_bigendian, uint8[] data",
}
_OLDEST_ROSBAGS = (0, 11, 9)


@cache
def typestore() -> Typestore:
    """ROS's common message types, and those for video. The images' are the same in every ROS 2."""
    # rosdep is content with any release, and an older one fails on damaged input.
    if tuple(map(int, re.findall(r"\d+", found := version("rosbags")))) < _OLDEST_ROSBAGS:
        needed = ".".join(map(str, _OLDEST_ROSBAGS))
        raise ValueError(f'rosbags {found} is too old: pip install "rosbags>={needed}"')
    types = get_typestore(Stores.ROS2_HUMBLE)
    for name, fields in _VIDEO_FIELDS.items():
        types.register(get_types_from_msg(fields.replace(", ", "\n"), name))
    return types


class ImageMessage(NamedTuple):
    """A message of one of `IMAGE_TYPES`, whose `data` is a view of the serialised bytes."""

    fields: Any  # the message, with its fields under ROS's names
    picture: VideoFrame | None = None  # what a packet of video has been decoded to

    @property
    def stamp(self) -> int:
        """The header's stamp, in nanoseconds."""
        return int(self.fields.header.stamp.sec * SECOND + self.fields.header.stamp.nanosec)

    @property
    def frame_id(self) -> str:
        return str(self.fields.header.frame_id)

    @property
    def content(self) -> Array:
        """Bytes that are the same whenever the picture is, which a packet's own are not."""
        data: Array = self.fields.data
        return data if self.picture is None else self.picture.luma[::8].ravel()

    def frame(self, levels: Levels | None = None) -> Frame:
        """The image to track. Raises ValueError if it is bad."""
        if self.picture is not None:
            return self.picture
        if hasattr(self.fields, "format"):
            return compressed_frame(self.fields.data, self.fields.format, levels)
        return raw_frame(*self._layout(), levels)

    def values(self) -> Array:
        """A raw Image's own values, such as depths."""
        return raw_pixels(*self._layout())

    def depths(self) -> tuple[Array, str]:
        """The values of a raw or compressed depth image, and their encoding."""
        if hasattr(self.fields, "format"):
            return decode_depth(self.fields.data, self.fields.format)
        return self.values(), self.fields.encoding

    def _layout(self) -> tuple[Any, int, int, int, str, bool]:
        image = self.fields
        return image.data, image.width, image.height, image.step, image.encoding, image.is_bigendian


def parse_image(serialized: Any, kind: str = IMAGE) -> ImageMessage:
    """Read a message from CDR bytes, without copying. Raises ValueError if they are damaged.

    `kind` is one of `IMAGE_TYPES`.
    """
    try:
        # rosbags slices what it is given, which would copy bytes.
        view = memoryview(serialized)
        return ImageMessage(typestore().deserialize_cdr(view, kind))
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


def base_topic(topic: str) -> str:
    """Without the ending by which image_transport names a compressed form."""
    base, _, ending = topic.rpartition("/")
    return base if base and ending in COMPRESSED_TYPES else topic


def image_type(compressed: bool) -> str:
    return COMPRESSED_IMAGE if compressed else IMAGE
