"""The least that an rclpy node can do with an image: the latency benchmark's yardstick."""

from __future__ import annotations

import sys

from rclpy.node import Node
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2D

from ..ros.process import run_node


def _build(node: Node) -> None:
    publisher = node.create_publisher(Detection2D, "~/detection", 10)
    node.create_subscription(
        Image, "image", lambda image: publisher.publish(Detection2D(header=image.header)), 1
    )


if __name__ == "__main__":
    sys.exit(run_node("echo", _build))
