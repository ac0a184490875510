"""Subscriptions that suit whatever publishes, and survive whatever it sends."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from ..wiring import Complaint, every

_WATCH_SECONDS = 0.5


class Inlet:
    """A subscription to the newest message. Call `match` now and then, to follow the publishers.

    `raw` gives the callback the serialised bytes. `latched` also takes a message from before.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callable[..., None],
        *,
        depth: int = 1,
        raw: bool = False,
        latched: bool = False,
    ) -> None:
        self._node, self._kind, self._topic, self._callback = node, kind, topic, callback
        self._depth, self._raw, self._latched = depth, raw, latched
        self._subscription: Any = None
        self._policies: tuple[bool, bool] | None = None
        self.reliable, self.publishers = True, 0

    def match(self) -> bool:
        """Subscribe as the publishers need it. Says whether that took a new subscription."""
        offers = [each.qos_profile for each in self._node.get_publishers_info_by_topic(self._topic)]
        self.publishers = len(offers)
        # Best effort loses most large images, but reliable hears no best-effort publisher at all.
        self.reliable = all(qos.reliability != ReliabilityPolicy.BEST_EFFORT for qos in offers)
        kept = {qos.durability for qos in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
        latched = self._latched and kept
        if self._policies == (self.reliable, latched):
            return False
        self.close()
        self._policies = self.reliable, latched
        qos = QoSProfile(depth=self._depth)
        if not self.reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        # rclpy's default would warn of the very mismatch that the next `match` mends.
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscription = self._node.create_subscription(
            self._kind, self._topic, self._callback, qos, event_callbacks=events, raw=self._raw
        )
        return True

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._policies = None


class Inlets:
    """A node's optional inputs. A callback may refuse a message with a ValueError."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._inlets: list[Inlet] = []
        every(node, _WATCH_SECONDS, self._match)

    def add(self, kind: type, name: str, take: Callable[[Any], None], **options: Any) -> None:
        topic = self._node.resolve_topic_name(name)
        complain = Complaint(f"ignoring a message on {topic}")

        def guarded(message: Any) -> None:
            try:
                take(message)
            except ValueError as error:
                complain(error)

        self._inlets.append(Inlet(self._node, kind, topic, guarded, **options))
        self._inlets[-1].match()

    def _match(self) -> None:
        for inlet in self._inlets:
            inlet.match()
