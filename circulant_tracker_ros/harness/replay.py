"""Feeding images to the real node in lock step: each is sent once the last is answered."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ament_index_python import get_package_share_directory
from rclpy.serialization import deserialize_message
from vision_msgs.msg import Detection2DArray

from circulant_tracker_ros.msg import TrackStatus

from ..box import Box
from ..ros.messages import type_name
from ..ros.tracker.outputs import TRACK_TOPICS
from .client import Client, node_command, running


class Reply(NamedTuple):
    status: TrackStatus
    serialized: dict[str, bytes]  # by the names of `TRACK_TOPICS`

    @property
    def tracked(self) -> int:
        """How many targets are reported."""
        return len(deserialize_message(self.serialized["detections"], Detection2DArray).detections)


class Player:
    def __init__(self, client: Client, compressed: bool) -> None:
        self.client = client
        self._received: dict[str, bytes] = {}
        for name, kind in TRACK_TOPICS.items():
            keep = partial(self._keep, name)
            client.node.create_subscription(kind, f"tracker/{name}", keep, 10, raw=True)
        client.plug(compressed=compressed)
        client.greet_tracker()
        client.wait("the tracker's subscription", client.camera.get_subscription_count)

    def _keep(self, name: str, serialized: bytes) -> None:
        self._received[name] = serialized

    def set_target(self, box: Box, label: str = "", service: str = "set_target") -> None:
        """Set the target on the last image played, or on the first if there has been none."""
        response = self.client.set_target(box, service, label=label)
        if not response.success:
            raise ValueError(response.message)

    def play(self, image: bytes) -> Reply:
        """Send one good image's CDR bytes, and wait for all that the tracker says of it."""
        received = self._received = {}
        self.client.camera.publish(bytes(image))
        self.client.wait("its status", lambda: "status" in received and "detections" in received)
        status = deserialize_message(received["status"], TrackStatus)
        if status.state == TrackStatus.TRACKING:
            self.client.wait("its detection", lambda: "detection" in received)
        return Reply(status, received)


@contextmanager
def start_player(
    namespace: str, compressed: bool, parameters: Mapping[str, Any], params_file: Path | None
) -> Iterator[Player]:
    """Start the installed node, and a player that is connected to it."""
    parameters = {**parameters, "transport": "compressed" if compressed else "raw"}
    command = [*node_command("tracker", namespace, parameters, params_file), "--log-level", "warn"]
    with running(command) as process, closing(Client(process, namespace)) as client:
        yield Player(client, compressed)


def definitions() -> dict[str, str]:
    """The .msg text of the recorded types that are not among ROS's common ones."""
    found: dict[str, str] = {}
    waiting = [type_name(kind) for kind in TRACK_TOPICS.values()]
    for name in waiting:
        package, _, kind = name.split("/")
        folder = Path(get_package_share_directory(package), "msg")
        found[name] = (folder / f"{kind}.msg").read_text(encoding="utf-8")
        for line in found[name].splitlines():
            field = line.strip().partition(" ")[0].removesuffix("[]").removeprefix(f"{package}/")
            if field.isalnum() and (folder / f"{field}.msg").exists():
                waiting.append(f"{package}/msg/{field}")
    return found
