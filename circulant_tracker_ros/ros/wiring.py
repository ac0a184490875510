"""Timers, publishers, queues and warnings, as both nodes want them."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.publisher import Publisher, PublisherEventCallbacks
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from rclpy.timer import Timer

log = logging.getLogger(__name__)

REPEAT_SECONDS = 10.0


def every(node: Node, seconds: float, callback: Callable[[], None]) -> Timer:
    """A timer on a steady clock: the node's stands still under use_sim_time without /clock."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def quiet_publisher(node: Node, kind: type, name: str, qos: QoSProfile | int) -> Publisher:
    """Without event handlers, which the executor would poll before each frame."""
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, name, qos, event_callbacks=events)


def waiting(subscription: Subscription) -> list[tuple[Any, dict[str, Any]]]:
    """Take the queued messages, each with its info. The executor takes only one in a round."""
    taken = []
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            message = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if message is None:
            break
        taken.append(message)
    return taken


class Complaint:
    """A warning that is logged at most once in ten seconds."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._due = 0.0

    def __call__(self, cause: object) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + REPEAT_SECONDS
            log.warning("%s: %s", self._subject, cause)
