"""The image subscription: it suits whatever publishes, and says why when nothing comes."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.subscription import Subscription

from ...media.cdr import (
    COMPRESSED_TYPES,
    IMAGE,
    IMAGE_TYPES,
    ImageMessage,
    base_topic,
    parse_image,
    typestore,
)
from ...media.packets import PacketDecoder, codec_of
from ..dds import loss_advice
from ..wiring import REPEAT_SECONDS, Complaint, every
from .inlet import SILENCE_SECONDS, Form, Inlet

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.1
_CALM_SECONDS = 1.0  # for which images put the watch off: each turn of the executor is dear
_QUEUE = 60  # compressed messages: video needs every one, also those that come during a slow frame


class CameraInput:
    """Hands the newest image to `on_image`, which may refuse it with a ValueError."""

    def __init__(
        self, node: Node, compressed: bool, on_image: Callable[[ImageMessage], None]
    ) -> None:
        typestore()  # refuses an old rosbags now, and not with each image
        self.compressed = compressed
        self.taken = self.dropped = self.bad = 0
        self.fault = ""  # of the last bad image
        self._node = node
        self._on_image = on_image
        self._name: str = node.resolve_topic_name("image")
        self.sequence: int | None = None  # the last image's number, by its publisher
        self._heard, self._warning_due = time.monotonic(), 0.0
        self._decoder = PacketDecoder()
        self._packet_heard = -math.inf
        self._complain = Complaint(f"skipping a bad image on {self._name}")
        self._complain_of_gap = Complaint(f"waiting for a key frame on {self._name}")
        self._open()
        self._watch()
        self._timer = every(node, _WATCH_SECONDS, self._watch)

    @property
    def silence(self) -> float:
        """Seconds since the last image."""
        return time.monotonic() - self._heard

    @property
    def is_silent(self) -> bool:
        return self.silence > SILENCE_SECONDS

    @property
    def publishers(self) -> int:
        return self._inlet.publishers

    @property
    def topic(self) -> str:
        return self._inlet.form.topic

    def _forms(self) -> list[Form]:
        """The usual form for the transport, and then whatever else the named topic can mean."""
        name = self._name
        named = [Form(name, kind, _QUEUE) for kind in COMPRESSED_TYPES.values()]
        if base_topic(name) != name:
            own = Form(name, COMPRESSED_TYPES[name.rpartition("/")[2]], _QUEUE)
            return [own, *named, Form(name, IMAGE)]
        if not self.compressed:
            return [Form(name, IMAGE), *named]
        return [
            Form(f"{name}/{end}", kind, _QUEUE) for end, kind in COMPRESSED_TYPES.items()
        ] + named

    def _open(self) -> None:
        # Humble passes no message info.
        take = self._take if hasattr(Subscription, "CallbackType") else lambda x: self._take(x, {})
        # Raw: the pixels are read where they lie, not copied into a message.
        self._inlet = Inlet(self._node, self._forms(), take, raw=True)
        self._opened_compressed = self.compressed

    def _watch(self) -> None:
        self._watched = time.monotonic()
        if self._opened_compressed != self.compressed:
            self._inlet.close()
            self._open()
        if self._inlet.match():
            self.sequence, self._decoder = None, PacketDecoder()
            policy = "reliable" if self._inlet.reliable else "best effort"
            log.info("listening on %s, %s", self.topic, policy)
        if self.is_silent and time.monotonic() > self._warning_due:
            self._warning_due = time.monotonic() + REPEAT_SECONDS
            log.warning("no images on %s: %s", self.topic, self.likely_fix())

    def _take(self, serialized: bytes, info: dict[str, Any]) -> None:
        if self._opened_compressed != self.compressed:
            return  # the transport has just been changed
        newest, bad, lost = None, self.bad, self._decoder.lost
        for data, about in [(serialized, info), *self._inlet.queued()]:
            self._count(about.get("publication_sequence_number"))
            try:
                for image in self._images(parse_image(data, self._inlet.form.type)):
                    self.dropped += newest is not None
                    newest = image
            except ValueError as error:
                self._refuse(error)
        self.dropped += self._decoder.lost - lost
        if newest is not None:
            try:
                self._on_image(newest)
                self.taken += 1
            except ValueError as error:
                self._refuse(error)
        if newest is not None or self.bad > bad:
            self._heard, self._warning_due = time.monotonic(), 0.0
            if self._heard - self._watched < _CALM_SECONDS:
                self._timer.reset()

    def _count(self, sequence: int | None) -> None:
        previous, self.sequence = self.sequence, sequence
        if previous is not None and sequence is not None and sequence != previous + 1:
            self.dropped += max(sequence - previous - 1, 0)  # a new publisher counts anew
            if self._decoder.restart():
                self._complain_of_gap("packets were lost, or came faster than they are decoded")

    def _images(self, message: ImageMessage) -> list[ImageMessage]:
        if (codec := codec_of(message)) is None:
            return [message]
        self._packet_heard = time.monotonic()
        return self._decoder.decode(message, codec)

    def _refuse(self, error: ValueError) -> None:
        self.bad, self.fault = self.bad + 1, str(error)
        self._complain(error)

    def likely_fix(self) -> str:
        """What to do about silence."""
        if time.monotonic() - self._packet_heard < SILENCE_SECONDS:
            return (
                "packets come, but no key frame that can be decoded; have the encoder send one "
                "every second, with its parameter sets"
            )
        if self.publishers:
            return f"it has a publisher, so the camera has stopped, or {loss_advice()}"
        if form := self._inlet.unreadable:
            package = form.type.partition("/")[0]
            return f"{form.topic} has {form.type}; install the ROS package {package}, and restart"
        published = {
            topic: {info.topic_type for info in self._node.get_publishers_info_by_topic(topic)}
            for topic, _ in self._node.get_topic_names_and_types()
        }
        if IMAGE in published.get(self._name, ()):
            return f"{self._name} has raw images; set transport:=raw"
        for ending, kind in COMPRESSED_TYPES.items():
            if kind in published.get(topic := f"{self._name}/{ending}", ()):
                return f"{topic} has compressed images; set transport:=compressed"
        if kinds := published.get(self._name):
            return f"{self._name} has {min(kinds)}, which is unsupported"
        own = f"{self._node.get_fully_qualified_name()}/"
        cameras = [name for name, kinds in published.items() if kinds.intersection(IMAGE_TYPES)]
        if others := [name for name in cameras if not name.startswith(own)]:
            return f"set image:= to one of {', '.join(sorted(others))}"
        return "no camera is publishing; start one, and check that ROS_DOMAIN_ID is the same"
