"""The time from publishing an image to receiving its detection, between two processes."""

from __future__ import annotations

import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2D

from ..arrays import Pixels
from ..media.cdr import SECOND, serialize_image
from ..media.synthetic import footage, to_and_fro
from ..ros.messages import nanoseconds
from .client import Client, node_command, running

_NAMESPACE = "/latency"
_CLIP_FRAMES = 30  # played to and fro, so that making footage takes no time from the nodes


class Timing(NamedTuple):
    answered: float  # share of the frames
    median_ms: float
    p99_ms: float
    resident_mb: float  # with frames and library code, but without DDS's shared memory
    private_mb: float  # the same without library code, which processes share


def measure(
    size: tuple[int, int], frames: int, rate: float, parameters: Mapping[str, Any]
) -> dict[str, Timing]:
    """Time an empty echo node, then the tracker with these parameters, on the same bgr8 frames."""
    pictures, boxes = zip(*footage(_CLIP_FRAMES, size), strict=True)
    quiet = ["--log-level", "warn"]
    echo = [sys.executable, "-m", f"{__package__}.echo", "--ros-args", "-r", f"__ns:={_NAMESPACE}"]
    tracker = node_command("tracker", _NAMESPACE, {**parameters, "box": str(boxes[0])})
    return {
        name: _time(name, command + quiet, pictures, frames, rate)
        for name, command in (("echo", echo), ("tracker", tracker))
    }


def _time(
    name: str, command: list[str], pictures: Sequence[Pixels], frames: int, rate: float
) -> Timing:
    sent: dict[int, float] = {}
    received: dict[int, float] = {}
    step = round(SECOND / rate)  # true stamps, since they set how often a track is checked

    def on_detection(detection: Detection2D) -> None:
        received[round(nanoseconds(detection.header.stamp) / step)] = time.perf_counter()

    with running(command) as process, closing(Client(process, _NAMESPACE)) as client:
        client.node.create_subscription(Detection2D, f"{name}/detection", on_detection, 10)
        camera = client.node.create_publisher(Image, "image", 1)

        def warmed_up() -> bool:
            if not received:
                camera.publish(serialize_image(pictures[0], 0))
            return client.spin(0.2, lambda: received)

        client.wait("a first detection", warmed_up)
        start = time.monotonic()
        clip = to_and_fro(pictures)
        for index in range(1, frames + 1):
            message = serialize_image(next(clip), index * step)
            client.spin(start + index / rate - time.monotonic())
            sent[index] = time.perf_counter()
            camera.publish(message)
            # The next message is made only once this one is answered, so as not to delay that.
            client.spin(
                start + (index + 1) / rate - time.monotonic(), lambda: len(sent) in received
            )
        client.spin(1.0, lambda: frames in received)
        private_mb, code_mb = map(client.memory_mb, ("RssAnon", "RssFile"))
    delays = [1e3 * (received[index] - sent[index]) for index in sent if index in received]
    median, p99 = np.percentile(delays or [np.nan], (50, 99))
    return Timing(len(delays) / frames, float(median), float(p99), private_mb + code_mb, private_mb)
