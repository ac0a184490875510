"""Subscriptions that suit whatever publishes, and survive whatever it sends."""

from __future__ import annotations

import importlib
import logging
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from ..messages import type_name
from ..wiring import Complaint, every, waiting

log = logging.getLogger(__name__)

SILENCE_SECONDS = 3.0
_WATCH_SECONDS = 0.5


class Form(NamedTuple):
    """One way in which an input may be published."""

    topic: str
    type: str  # such as sensor_msgs/msg/Image
    depth: int = 1  # of the queue


class Inlet:
    """A subscription to the newest message. Call `match` now and then, to follow the publishers.

    It takes the first of `forms` that is published. `raw` gives the callback the serialised bytes.
    `latched` also takes a message from before.
    """

    def __init__(
        self,
        node: Node,
        forms: Sequence[Form],
        callback: Callable[..., None],
        *,
        raw: bool = False,
        latched: bool = False,
    ) -> None:
        self._node, self._forms, self._callback = node, forms, callback
        self._raw, self._latched = raw, latched
        self._subscription: Any = None
        self._chosen: tuple[Form, bool, bool] | None = None
        self.form, self.reliable, self.publishers = forms[0], True, 0
        self.unreadable: Form | None = None  # published, but its type is not installed

    def match(self) -> bool:
        """Subscribe as the publishers need it. Says whether that took a new subscription."""
        self.form, offers = self._offers()
        self.publishers = len(offers)
        # Best effort loses most large images, but reliable hears no best-effort publisher at all.
        self.reliable = all(qos.reliability != ReliabilityPolicy.BEST_EFFORT for qos in offers)
        kept = {qos.durability for qos in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
        latched = self._latched and kept
        if self._chosen == (self.form, self.reliable, latched):
            return False
        self.close()
        self._chosen = self.form, self.reliable, latched
        qos = QoSProfile(depth=self.form.depth)
        if not self.reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        # rclpy's default would warn of the very mismatch that the next `match` mends.
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        kind = _message_class(self.form.type)
        self._subscription = self._node.create_subscription(
            kind, self.form.topic, self._callback, qos, event_callbacks=events, raw=self._raw
        )
        return True

    def queued(self) -> list[tuple[Any, dict[str, Any]]]:
        """Take the messages that wait behind the one in the callback, each with its info."""
        return waiting(self._subscription) if self.form.depth > 1 else []

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._chosen = None

    def _offers(self) -> tuple[Form, list[QoSProfile]]:
        """While nothing is published, the form stays as it is."""
        publishers = cache(self._node.get_publishers_info_by_topic)
        self.unreadable = None
        for form in self._forms:
            offers = [x.qos_profile for x in publishers(form.topic) if x.topic_type == form.type]
            if offers and _message_class(form.type):
                return form, offers
            if offers:
                self.unreadable = form
        return self.form, []


@cache
def _message_class(name: str) -> Any:
    """None if its package is not installed."""
    package, _, kind = name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), kind, None)
    except ModuleNotFoundError:
        return None


class Inlets:
    """A node's optional inputs. A callback may refuse a message with a ValueError."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._inlets: list[Inlet] = []
        self._awaited: dict[Inlet, str] = {}  # named but not yet heard, and what that costs
        self._began = time.monotonic()
        every(node, _WATCH_SECONDS, self._match)

    def add(
        self,
        kind: type,
        name: str,
        take: Callable[[Any], None],
        *,
        depth: int = 1,
        others: Sequence[tuple[str, str]] = (),
        needed_for: str = "",
        **options: bool,
    ) -> Inlet:
        """`others` are further forms, as an ending for the topic and a type.

        With `needed_for`, a topic that the user has named and that stays silent gets a warning.
        """
        topic = self._node.resolve_topic_name(name)
        complain = Complaint(f"ignoring a message on {topic}")

        def guarded(message: Any) -> None:
            self._awaited.pop(inlet, None)
            try:
                take(message)
            except ValueError as error:
                complain(error)

        forms = [Form(topic + end, each, depth) for end, each in (("", type_name(kind)), *others)]
        inlet = Inlet(self._node, forms, guarded, **options)
        if needed_for and self.is_named(name):
            self._awaited[inlet] = needed_for
        self._inlets.append(inlet)
        inlet.match()
        return inlet

    def is_named(self, name: str) -> bool:
        """Whether the user has remapped this topic."""
        resolve = self._node.resolve_topic_name
        return bool(resolve(name) != resolve(name, only_expand=True))

    def _match(self) -> None:
        for inlet in self._inlets:
            inlet.match()
        while self._awaited and time.monotonic() - self._began > SILENCE_SECONDS:
            inlet, purpose = self._awaited.popitem()
            topic, why = inlet.form.topic, self._why_silent(inlet)
            log.warning("nothing has come on %s, so there is no %s yet: %s", topic, purpose, why)

    def _why_silent(self, inlet: Inlet) -> str:
        if inlet.publishers:
            return "its publisher is silent, or DDS is losing its messages"
        if others := self._node.get_publishers_info_by_topic(inlet.form.topic):
            return f"its type, {others[0].topic_type}, is unsupported"
        return "nobody publishes it"
